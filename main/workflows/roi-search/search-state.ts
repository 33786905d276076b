import { z } from 'zod'

const Point = z.object({ x: z.number(), y: z.number() })
const Size = z.object({ width: z.number(), height: z.number() })

/** Where the target seems to be. Another sighting within `radius` of it is of the same thing. */
const Sighting = Point.extend({ score: z.number(), radius: z.number(), frame: z.int() })

export type Sighting = z.infer<typeof Sighting>

/** One sweep over the area. Its tiles are planned afresh at each step, and so aren't stored. */
const Pass = z.object({
  /** How many times wider than the user's field its fields are. */
  zoom: z.number(),
  /** What one image covers. Null until an image has shown it. */
  view: Size.nullable(),
  /** How many of its tiles have been searched. */
  searched: z.int(),
})

export type Pass = z.infer<typeof Pass>

export const SearchState = z.object({
  /** The target's image: its frame, its size on the sample, and how many details it has. */
  example: Size.extend({ frame: z.int(), details: z.number() }).nullable(),
  start: Point,
  pass: Pass,
  /** Sightings that await a second look, best first. */
  leads: z.array(Sighting),
  /** The latest leads that came to nothing. */
  dismissed: z.array(Sighting),
  acquisitions: z.int(),
  /** The centre of the latest image. */
  latest: Point.nullable(),
  /** The frames of the latest few tiles, which tell what belongs to the camera. */
  tiles: z.array(z.int()).optional(),
})

export type SearchState = z.infer<typeof SearchState>

/** There may be many hits, so they are read back from the run's measurements at each step. */
export type Search = SearchState & { readonly hits: readonly Sighting[] }

export type Example = NonNullable<Search['example']>
