import { shapeOfField } from '../../../common/frames/geometry.ts'
import { seededRandom } from '../../../common/random.ts'
import { patternOf } from '../../../instruments/simulated/pattern.ts'
import { renderFrame } from '../../../instruments/simulated/render.ts'
import { centreFeature } from '../../../main/workflows/roi-search/centre-feature.ts'

/**
 * In how many trials a pointing at the cross in a ring, 5 to 40 pixels off and with its size
 * misjudged by up to 30%, is refined to within one pixel. No model takes part.
 */
export function refinedPointings(trials) {
  return Array.from({ length: trials }, (_, index) => errorOf(index)).filter((error) => error <= 1)
    .length
}

function errorOf(index) {
  const random = seededRandom('pointing', index)
  const seed = random.bits() >>> 8
  const truth = patternOf(seed).landmark

  const near = ({ x, y }) => {
    const [error, angle] = [random.between(0.5, 4), random.between(0, 2 * Math.PI)]
    return { x: x + error * Math.cos(angle), y: y + error * Math.sin(angle) }
  }
  const grid = shapeOfField({ ...near(truth), width: 25.6, height: 25.6, step: 0.1 }, 'um')
  const frame = renderFrame({ kind: 'pattern', seed }, grid, {
    offset: { x: 0, y: 0 },
    blur: { shape: 'gaussian', sigma: 0.2 },
    detector: { litMs: 10, noise: 1, hotPixels: 1e-4, seed, frameNumber: 0 },
  })

  const centre = centreFeature(frame, { ...near(truth), size: 12 * random.between(0.7, 1.3) }, 4.6)
  return centre ? Math.hypot(centre.x - truth.x, centre.y - truth.y) / 0.1 : Infinity
}
