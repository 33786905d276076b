import type { Plane } from '../../fft.ts'

const TILES_TRIED = 512

/** A place in the tile is filtered if this share of its departure from the tile's mean is steady. */
const STEADY = 0.1

/**
 * Gives the four places in a raw colour frame's 2 x 2 tile the same mean and spread, in place. A
 * frame with no such mosaic is left alone.
 */
export function evenOutMosaic(plane: Plane): void {
  if (!hasMosaic(plane)) return

  const places = [0, 1, 2, 3].map((place) => statisticsAt(plane, place))
  const common = places.reduce((sum, { spread }) => sum + spread, 0) / places.length
  const { values } = plane

  for (const [place, { mean, spread }] of places.entries()) {
    const gain = spread > 1e-6 ? common / spread : 0
    visit(plane, place, (at) => {
      values[at] = ((values[at] ?? 0) - mean) * gain
    })
  }
}

function hasMosaic({ width, height, values }: Plane): boolean {
  const corners = Array.from({ length: TILES_TRIED }, (_, n) => {
    // Two irrational steps cover the frame evenly.
    const x = Math.floor(((n * 0.7548776662) % 1) * ((width - 2) >> 1))
    const y = Math.floor(((n * 0.569840291) % 1) * ((height - 2) >> 1))
    return 2 * (y * width + x)
  })

  // Second differences, since a slope makes first ones steady too.
  return [1, width].some((step) =>
    [0, 1 + width - step].some((line) => {
      const value = (corner: number, steps: number) => values[corner + line + steps * step] ?? 0
      const bends = corners.map((at) => value(at, 0) - 2 * value(at, 1) + value(at, 2) || 0)
      const sum = bends.reduce((total, bend) => total + bend, 0)
      const squares = bends.reduce((total, bend) => total + bend ** 2, 0)
      return sum ** 2 > STEADY * TILES_TRIED * squares && squares > TILES_TRIED / 100
    }),
  )
}

function statisticsAt(plane: Plane, place: number) {
  let [count, sum, squares] = [0, 0, 0]
  visit(plane, place, (at) => {
    const value = plane.values[at] ?? 0
    if (Number.isNaN(value)) return
    count++
    sum += value
    squares += value ** 2
  })
  const mean = sum / count
  return { mean, spread: Math.sqrt(Math.max(0, squares / count - mean ** 2)) }
}

function visit({ width, height }: Plane, place: number, act: (at: number) => void): void {
  for (let y = place >> 1; y < height; y += 2) {
    for (let x = place & 1; x < width; x += 2) act(y * width + x)
  }
}
