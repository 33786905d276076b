import type { Point } from '../../common/frames/frame.ts'
import type { Range } from '../../instruments/contract.ts'
import type { Size } from '../ui/use-size.ts'
import { fitView, type View } from '../viewer/view.ts'
import { type Area, areaAround, centreOf, sizeOf, widened } from './area.ts'
import type { Stage } from './stage.ts'

/** The share of what is shown that is left free around it, at the least. */
const MARGIN = 0.08

/** An area of about the usual field, or for a bare stage a tenth of its travel. */
export function usualSizeOf({ imager, limits }: Stage): Size {
  const travel = limits.x ? limits.x[1] - limits.x[0] : 10
  return imager?.defaultField ?? { width: travel / 10, height: travel / 10 }
}

/**
 * An area that holds these points and no less than `least`. Its edges lie on a coarse grid, so that
 * the map stays still while a readback flickers or a run adds a little.
 */
export function roomyArea(points: readonly Point[], least: Size): Area {
  const tight = areaAround(points.length > 0 ? points : [{ x: 0, y: 0 }])
  const { width, height } = sizeOf(tight)
  const longest = Math.max(width, height, least.width, least.height)
  const margin = longest * MARGIN
  const grid = 2 ** Math.round(Math.log2(margin / 2))

  const { x, y } = widened(tight, {
    width: Math.max(least.width - width, margin),
    height: Math.max(least.height - height, margin),
  })
  const snap = ([low, high]: Range): Range => {
    return [Math.floor(low / grid) * grid, Math.ceil(high / grid) * grid]
  }
  return { x: snap(x), y: snap(y) }
}

export function viewOfArea(area: Area, room: Size): View {
  const { scale } = fitView({ x: area.x[0], y: area.y[0], ...sizeOf(area) }, room)
  return { centre: centreOf(area), scale }
}
