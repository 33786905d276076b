/** A camera over an endless slide of cells, whose every tile has a known place and a known light. */
import { z } from 'zod'
import { geometryAround } from '../../common/frames/matrix.ts'
import { normalFrom, seededRandom } from '../../common/random.ts'

const CELL = 48
const DARK = 100
const UNIT_PIXELS = { perColumn: { x: 1, y: 0 }, perRow: { x: 0, y: 1 } }

/** What the camera would read at these pixels of the slide under even light, less its offset. */
export function paintSlide(left, top, width, height) {
  const light = new Float32Array(width * height).fill(1500)
  const first = (start) => Math.floor(start / CELL) - 1

  for (let row = first(top); row * CELL < top + height + CELL; row++) {
    for (let column = first(left); column * CELL < left + width + CELL; column++) {
      const share = (salt) => shareOf(column, row, salt)
      const [x, y] = [(column + share(1)) * CELL - left, (row + share(2)) * CELL - top]
      addCell(light, width, { x, y, radius: 4 + 10 * share(3), peak: 6000 * share(4) })
    }
  }
  return light
}

function shareOf(column, row, salt) {
  let bits =
    Math.imul(column, 0x9e3779b1) ^ Math.imul(row, 0x85ebca6b) ^ Math.imul(salt, 0xc2b2ae35)
  bits = Math.imul(bits ^ (bits >>> 16), 0x7feb352d)
  bits = Math.imul(bits ^ (bits >>> 15), 0x846ca68b)
  return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32
}

function addCell(light, width, { x, y, radius, peak }) {
  const height = light.length / width
  for (let row = Math.max(Math.ceil(y - radius), 0); row < Math.min(y + radius, height); row++) {
    for (let at = Math.max(Math.ceil(x - radius), 0); at < Math.min(x + radius, width); at++) {
      const inside = 1 - ((at - x) ** 2 + (row - y) ** 2) / radius ** 2
      if (inside > 0) light[row * width + at] += peak * inside * inside
    }
  }
}

/** `falloff` is about how much dimmer the corners are. The stage misses by up to `error` pixels. */
export function slideCamera({ side, falloff = 0, error = 0, noise = 0, round = Math.round }) {
  const random = seededRandom('slide')
  const grain = Float32Array.from({ length: 65_537 }, () => noise * normalFrom(random))
  const shading = Float32Array.from({ length: side * side }, (_, at) => {
    const [x, y] = [(at % side) / side - 0.45, at / side / side - 0.52]
    return (1 - falloff) ** (2 * (x * x + y * y))
  })
  const tiles = []

  async function acquire(centre) {
    const geometry = geometryAround(centre, { width: side, height: side }, UNIT_PIXELS, 'um')
    const missed = (place) => round(place + random.between(-error, error))
    const [left, top] = [missed(geometry.origin.x), missed(geometry.origin.y)]

    const light = paintSlide(left, top, side, side)
    const pixels = new Uint16Array(light.length)
    const start = random.bits() >>> 16
    for (let at = 0; at < pixels.length; at++) {
      pixels[at] = DARK + 0.5 + light[at] * shading[at] + grain[(start + at) % grain.length]
    }

    tiles.push({ left, top, origin: geometry.origin, at: Date.now() })
    return {
      width: side,
      height: side,
      dtype: 'uint16',
      geometry,
      channels: [{ name: 'grey', pixels }],
    }
  }

  const imager = { unit: 'um', defaultField: { width: side, height: side, step: 1 }, acquire }
  const instrument = { description: 'A slide', parameters: {}, imager, stop: async () => {} }
  return { tiles, dark: DARK, driver: { options: z.object({}), connect: async () => instrument } }
}

/** The input of a survey of so many tiles a side, whose centres lie a whole number of pixels apart. */
export function surveyOfSlide(side, count, overlap = 0.125) {
  const extent = [-0.5, side * (1 + (count - 1) * (1 - overlap)) - 0.5]
  return { imager: 'slide', area: { x: extent, y: extent }, overlap, stitch: true }
}
