/** Flawed cameras for testing autofocus. They share no code with the simulator's. */
import { normalFrom, seededRandom } from '../../../../common/random.ts'

/** Each draws a flaw of random strength, as the gain of the pixel at (x, y). */
const FLAWS = {
  dust(random, { width, height }) {
    const specks = Array.from({ length: Math.round(random.between(2, 15)) }, () => ({
      x: random.between(0, width),
      y: random.between(0, height),
      radius: random.between(1, 5),
      softness: random.between(0.2, 1.5),
      depth: random.between(0.2, 0.8),
    }))
    const shade = (speck, x, y) =>
      speck.depth * step((speck.radius - Math.hypot(x - speck.x, y - speck.y)) / speck.softness)
    return (x, y) => specks.reduce((gain, speck) => gain * (1 - shade(speck, x, y)), 1)
  },

  'field stop'(random, shape) {
    const [from, radius] = [fromAxis(random, shape), random.between(0.6, 0.9)]
    const softness = random.between(0.3, 1.5) / (Math.hypot(shape.width, shape.height) / 2)
    return (x, y) => step((radius - from(x, y)) / softness)
  },

  vignetting(random, shape) {
    const [from, angle] = [fromAxis(random, shape), random.between(0.4, 0.8)]
    return (x, y) => Math.cos(angle * from(x, y)) ** 4
  },

  'pixel pattern'(random) {
    const spread = random.between(0.01, 0.1)
    return () => 1 + spread * normalFrom(random)
  },

  'line pattern'(random, { width, height }) {
    const [columns, rows] = [width, height].map((length) => {
      const spread = random.between(0.005, 0.05)
      return Array.from({ length }, () => 1 + spread * normalFrom(random))
    })
    return (x, y) => columns[x] * rows[y]
  },

  bayer(random) {
    const [red, blue] = [random.between(0.3, 0.9), random.between(0.2, 0.8)]
    const tile = random.between(0, 1) < 0.5 ? [red, 1, 1, blue] : [1, blue, red, 1]
    return (x, y) => tile[2 * (y % 2) + (x % 2)]
  },
}

export const FLAW_NAMES = Object.keys(FLAWS)

/** The gain of each pixel, row by row. */
export function gainsOf(flaws, seed, shape) {
  const gains = flaws.map((name) => FLAWS[name](seededRandom(name, seed), shape))
  return Float32Array.from({ length: shape.width * shape.height }, (_, index) => {
    const [x, y] = [index % shape.width, Math.floor(index / shape.width)]
    return gains.reduce((product, gainAt) => product * gainAt(x, y), 1)
  })
}

/** The distance from an optical axis that is a little off centre, as a share of a corner's. */
function fromAxis(random, { width, height }) {
  const [axisX, axisY] = [width, height].map((side) => side * random.between(0.45, 0.55))
  return (x, y) => Math.hypot(x - axisX, y - axisY) / (Math.hypot(width, height) / 2)
}

const step = (x) => 1 / (1 + Math.exp(-2 * x))
