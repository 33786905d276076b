/** Where live view looks. It goes wherever the stage is, and moves nothing. */
import type { Field, Frame, Point } from '../../../common/frames/frame.ts'
import { AXES, aim, type LabImager, limitsAlong } from '../lab-imager.ts'
import { agrees } from '../lab-parameter.ts'
import { checkLimit } from '../limits.ts'
import { snapshotOf } from '../snapshot.ts'
import { fieldSizeOf } from '../tools/acquire-image.ts'

/**
 * A scanner goes to its field's edges, so those are held to the limits. It keeps the `last` centre
 * until the stage has left that, or else the noise of each readback would walk it away.
 */
export async function aimLive(
  imager: LabImager,
  wanted: Partial<Field>,
  last?: Point,
): Promise<Field> {
  const { driver, axes } = imager
  if (driver.isCamera) {
    await snapshotOf(Object.values(axes ?? {}))
    const { x = 0, y = 0 } = lastPositionOf(imager) ?? wanted
    return { x, y, ...driver.defaultField }
  }

  const size = fieldSizeOf(imager, wanted)
  const { centre } = await aim(imager, wanted, { x: size.width, y: size.height })
  const hasStayed = axes && last && AXES.every((it) => agrees(axes[it], centre[it], last[it]))
  const { x, y } = hasStayed ? last : centre
  return { x, y, ...size }
}

/** Undefined unless both axes last gave a good reading. It asks no instrument. */
export function lastPositionOf({ axes }: LabImager): Point | undefined {
  const [x, y] = [axes?.x.last.value, axes?.y.last.value]
  return typeof x === 'number' && typeof y === 'number' ? { x, y } : undefined
}

/** Throws if the stage has taken a scanner's field past a limit. */
export function checkEdges(imager: LabImager, { x, y, width, height }: Field): void {
  if (imager.driver.isCamera) return

  for (const side of [-0.5, 0.5]) {
    checkLimit(limitsAlong(imager, 'x'), x + side * width, "the field's edge at")
    checkLimit(limitsAlong(imager, 'y'), y + side * height, "the field's edge at")
  }
}

/** A camera knows only the field at which its stream began. This follows the stage since. */
export function carriedAlong(frame: Frame, from: Point, to: Point): Frame {
  if (!frame.geometry) return frame

  const { x, y } = frame.geometry.origin
  const origin = { x: x + to.x - from.x, y: y + to.y - from.y }
  return { ...frame, geometry: { ...frame.geometry, origin } }
}
