/** The distance transform, to a fraction of a pixel, which small objects need. */
import type { Plane } from '../fft.ts'
import { emptyPlane } from '../registration/plane.ts'

/** For those of `pixels` that are above 0, how far it is to where the plane crosses 0. */
export function depthsOf(plane: Plane, pixels: Int32Array) {
  const { width, height, values } = plane
  const depths = emptyPlane(plane)
  const nearest = new Int32Array(values.length).fill(-1)

  for (const at of pixels) {
    if ((values[at] ?? 0) <= 0) continue
    const depth = depthAtRim(plane, at)
    depths.values[at] = depth ?? width + height
    if (depth !== undefined) nearest[at] = at
  }
  for (const way of [1, -1]) sweep(depths, nearest, way)

  /** How steeply the plane crosses 0 at the point that is nearest to a pixel. */
  const steepnessNear = (at: number) => {
    const rim = nearest[at] ?? -1
    return rim < 0 ? 1 : (values[rim] ?? 0) / (depths.values[rim] ?? 1)
  }
  return { depths, steepnessNear }
}

export function distanceBetween(a: number, b: number, width: number): number {
  const down = Math.floor(a / width) - Math.floor(b / width)
  const across = a - b - down * width
  return Math.sqrt(across * across + down * down)
}

/** Undefined unless one of the pixel's four neighbours is outside. */
function depthAtRim({ width, values }: Plane, at: number): number | undefined {
  const value = values[at] ?? 0
  const x = at % width
  const across = Math.min(
    values[x > 0 ? at - 1 : at] ?? 0,
    values[x < width - 1 ? at + 1 : at] ?? 0,
  )
  const down = Math.min(values[at - width] ?? value, values[at + width] ?? value)
  if (across > 0 && down > 0) return undefined
  return value / Math.hypot(Math.max(value - across, 0), Math.max(value - down, 0))
}

/** Each pixel tries the nearest rim pixels of the four neighbours that came before it. */
function sweep({ width, values }: Plane, nearest: Int32Array, way: number): void {
  const earlier = Int32Array.of(-way, -way * width, -way * (width + 1), -way * (width - 1))

  for (let i = 0, at = way > 0 ? 0 : values.length - 1; i < values.length; i++, at += way) {
    if (values[at] === 0 || nearest[at] === at) continue

    for (let n = 0; n < earlier.length; n++) {
      const rim = nearest[at + (earlier[n] ?? 0)] ?? -1
      if (rim < 0 || rim === nearest[at]) continue

      const depth = distanceBetween(at, rim, width) + (values[rim] ?? 0)
      if (depth >= (values[at] ?? 0)) continue
      values[at] = depth
      nearest[at] = rim
    }
  }
}
