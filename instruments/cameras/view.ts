/** How much of the sample a camera sees, which only its pictures can tell. */
import { readFile, writeFile } from 'node:fs/promises'
import { isDeepStrictEqual } from 'node:util'
import { z } from 'zod'
import type { FrameShape } from '../../common/frames/frame.ts'
import type { DriverContext } from '../contract.ts'

const Point = z.object({ x: z.number(), y: z.number() })
const Geometry = z.object({ unit: z.string(), origin: Point, perColumn: Point, perRow: Point })
const Shape = z.object({ width: z.int(), height: z.int(), geometry: Geometry.nullable() })

/** `pixelSize` is the lab file's, in um, under which the picture was taken. */
const Seen = Shape.extend({ pixelSize: z.number().optional() })

export type Seen = z.infer<typeof Seen>

/** Stands in until the first picture. */
export const USUAL_SENSOR = { width: 640, height: 480 }

/** The shape of a camera's last picture, which outlasts a restart. */
export async function rememberShape(context: Pick<DriverContext, 'stateFile' | 'reportOnline'>) {
  // A file that is missing or damaged costs nothing: the next picture replaces it.
  let last: Seen | undefined = await readFile(context.stateFile, 'utf8')
    .then((text) => Seen.parse(JSON.parse(text)))
    .catch(() => undefined)

  return {
    last: () => last,

    async note({ width, height, geometry }: FrameShape, pixelSize?: number): Promise<void> {
      const unplaced = geometry && { ...geometry, origin: { x: 0, y: 0 } }
      const shape = { width, height, geometry: unplaced, ...(pixelSize && { pixelSize }) }
      if (isDeepStrictEqual(shape, last)) return

      last = shape
      await writeFile(context.stateFile, JSON.stringify(shape))
      context.reportOnline()
    },
  }
}
