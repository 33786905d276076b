/** A camera's flaws, to lay over scenes. They are written apart from the simulator's. */
import { normalFrom } from '../../common/random.ts'
import { mapped, sceneOf } from './scenes.ts'

const softStep = (inside, softness) => 1 / (1 + Math.exp(-inside / softness))

/** Each draws one camera, of any strength from slight to gross: the gain of the pixel at (x, y). */
export const FLAWS = {
  dust({ width, height }, random) {
    const largest = random.between(2, Math.min(width, height) / 20)
    const specks = Array.from({ length: random.between(4, 20) }, () => ({
      x: random.between(0, width),
      y: random.between(0, height),
      radius: largest * random.between(0.5, 1),
      depth: random.between(0.15, 0.8),
    }))
    return (x, y) =>
      specks.reduce((gain, speck) => {
        const inside = speck.radius - Math.sqrt((x - speck.x) ** 2 + (y - speck.y) ** 2)
        return inside < -12 ? gain : gain * (1 - speck.depth * softStep(inside, 0.8))
      }, 1)
  },

  'field stop'({ width, height }, random) {
    const radius = Math.min(width, height) * random.between(0.4, 0.6)
    const [left, top] = [width, height].map((side) => side * random.between(0.45, 0.55))
    const softness = random.between(0.3, 2)
    return (x, y) => softStep(radius - Math.hypot(x - left, y - top), softness)
  },

  vignetting({ width, height }, random) {
    const fall = random.between(0.1, 1) / (width ** 2 + height ** 2)
    return (x, y) => 1 / (1 + fall * ((2 * x - width) ** 2 + (2 * y - height) ** 2)) ** 2
  },

  'pixel pattern'(_size, random) {
    const spread = random.between(0.01, 0.12)
    return () => 1 + spread * normalFrom(random)
  },

  'line pattern'({ width, height }, random) {
    const spread = random.between(0.01, 0.1)
    const draw = (length) => Array.from({ length }, () => spread * normalFrom(random))
    const [columns, rows] = [draw(width), draw(height)]
    return (x, y) => 1 + columns[x] + rows[y]
  },

  'Bayer mosaic'(_size, random) {
    const tile = [random.between(0.3, 0.8), 1, 1, random.between(0.2, 0.7)]
    return (x, y) => tile[2 * (y % 2) + (x % 2)]
  },
}

/** What one camera with the named flaws does to any scene of that size. */
export function flawedCamera(names, size, random) {
  const gains = names.map((name) => FLAWS[name](size, random))
  const { values } = sceneOf(size.width, size.height, (x, y) => {
    return gains.reduce((gain, gainAt) => gain * gainAt(x, y), 1)
  })
  return (scene) => mapped(scene, (value, at) => value * values[at])
}
