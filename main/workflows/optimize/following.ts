/** Keeps a feature in view while tuning moves the image, by running `track` after each move. */
import { z } from 'zod'
import { AXES } from '../../executor/lab-imager.ts'
import { CallFailed } from '../../tasks/calls.ts'
import { centredOn, exposureOf } from '../image-measure.ts'
import { isImageMeasure, type Measure } from '../measure.ts'
import { clampTo, planSearch } from '../track/search-plan.ts'
import type { TrackInput } from '../track/track-input.ts'
import type { OptimizeRun } from './knobs.ts'
import type { Tracking } from './optimize-input.ts'

const Point = z.object({ x: z.number(), y: z.number() })

export const Feature = z.object({
  /** The frame that was taken at `home`, before anything was tuned. */
  reference: z.int(),
  home: Point,
  /** Where it was last seen. */
  at: Point,
  /** Why the latest search missed it, if it did. */
  lost: z.string().nullable(),
})

export type Feature = z.infer<typeof Feature>

const Tracked = z.discriminatedUnion('found', [
  Point.extend({ found: z.literal(true) }),
  z.object({ found: z.literal(false), reason: z.string() }),
])

export async function takeReference(run: OptimizeRun, tracking: Tracking): Promise<Feature> {
  const { imager, field = {} } = tracking
  const tags = { role: 'aid', labels: { purpose: 'reference' } } as const
  const { frames, result } = await run.call(`${imager}.acquire_image`, field, tags)
  const home = z.object({ field: Point }).parse(result).field
  return { reference: Number(frames[0]), home, at: home, lost: null }
}

/** Each search begins within a radius of home, so that none looks further than two. */
export async function findAgain(
  run: OptimizeRun,
  feature: Feature | null,
): Promise<Feature | null> {
  const { track } = run.input
  if (!track || !feature) return null

  const input = { ...track, reference: feature.reference }
  const { centres } = planSearch(input, run.lab.imager(track.imager), feature.home)
  const field = { ...track.field, ...clampTo(centres, feature.at) }

  const tracked = await runTrack(run, { ...input, field })
  if (!tracked.found) return { ...feature, lost: `The feature was lost. ${tracked.reason}` }
  return { ...feature, at: { x: tracked.x, y: tracked.y }, lost: null }
}

/** An exposure by the tracking imager keeps its place on the sample. */
export function measureFollowing({ input }: OptimizeRun, feature: Feature | null): Measure {
  const { measure, track } = input
  if (!feature || !isImageMeasure(measure)) return measure

  const { imager, input: given } = exposureOf(measure)
  if (imager !== track?.imager) return measure

  const centre = { ...feature.at }
  for (const axis of AXES) centre[axis] += (given[axis] ?? feature.home[axis]) - feature.home[axis]
  return centredOn(measure, centre)
}

/** Failing on the child's own call lets Resume try that call again. */
async function runTrack(run: OptimizeRun, input: TrackInput) {
  const child = await run.child('track', input)
  if (child.status === 'completed') return Tracked.parse(child.result)

  const call = run.failedCallOf(child)
  throw call ? new CallFailed(call) : new Error(child.error ?? `Tracking was ${child.status}.`)
}
