/** Optics for testing autofocus. They share no code with the simulator, and blur in other ways. */
import { seededRandom } from '../../../../common/random.ts'
import { fft, inverseFft } from '../../../../main/analysis/fft.ts'

export const SCENE_SIDE = 256

/** Transfer functions of a frequency in radians a pixel, and a defocus in depths of focus. */
const BLURS = {
  gaussian: (kx, ky, d) => Math.exp((-(kx * kx + ky * ky) * d * d) / 2),
  disc: (kx, ky, d) => jinc(2 * Math.abs(d) * Math.hypot(kx, ky)),
  'long-tailed': (kx, ky, d) => 1 / (1 + ((kx * kx + ky * ky) * d * d) / 2),
  asymmetric: (kx, ky, d) => BLURS.gaussian(kx, ky, d > 0 ? d : d / 2.5),
  astigmatic: (kx, ky, d) => Math.exp(-((kx * (d - 1)) ** 2 + (ky * (d + 1)) ** 2) / 2),
  /** A sample that only shifts the light's phase. */
  transparent: (kx, ky, d) => {
    const k2 = kx * kx + ky * ky
    return k2 === 0 ? 1 : Math.tanh(k2 * d) * BLURS.gaussian(kx, ky, d / 3)
  },
}

/** Spots of many sizes, with brightness from 0 to about 1. */
export function spots(seed, count = 300) {
  const random = seededRandom('spots', seed)
  const values = new Float32Array(SCENE_SIDE ** 2)

  for (let spot = 0; spot < count; spot++) {
    const [x, y] = [random.between(12, SCENE_SIDE - 12), random.between(12, SCENE_SIDE - 12)]
    paintDisc(values, { x, y, radius: 10 ** random.between(0, 0.9) }, random.between(0.2, 0.7))
  }
  return values
}

export function paintDisc(values, { x, y, radius }, brightness) {
  for (let row = Math.ceil(y - radius); row <= y + radius; row++) {
    for (let column = Math.ceil(x - radius); column <= x + radius; column++) {
      if (Math.hypot(column - x, row - y) <= radius) values[row * SCENE_SIDE + column] += brightness
    }
  }
  return values
}

/** Gives crops from the middle of a scene, blurred by `defocus` and moved by `shift` pixels. */
export function opticsOf(scene, blur = 'gaussian', sharpest = 0.7) {
  const side = SCENE_SIDE
  const sharp = fft({ width: side, height: side, values: scene }).values

  return ({ width, height }, defocus, shift) => {
    const values = new Float32Array(sharp.length)

    for (let column = 0; column <= side / 2; column++) {
      for (let row = 0; row < side; row++) {
        const kx = (2 * Math.PI * column) / side
        const ky = (2 * Math.PI * (row > side / 2 ? row - side : row)) / side
        const gain = (BLURS[blur](kx, ky, defocus) * BLURS.gaussian(kx, ky, sharpest)) / side ** 2
        if (Math.abs(gain) < 1e-12) continue

        const phase = -(kx * shift.x + ky * shift.y)
        const [cos, sin] = [gain * Math.cos(phase), gain * Math.sin(phase)]
        const at = 2 * (column * side + row)
        values[at] = sharp[at] * cos - sharp[at + 1] * sin
        values[at + 1] = sharp[at] * sin + sharp[at + 1] * cos
      }
    }

    const image = inverseFft({ width: side, height: side, values }).values
    const corner = ((side - height) >> 1) * side + ((side - width) >> 1)
    return Float32Array.from({ length: width * height }, (_, index) => {
      return image[corner + Math.floor(index / width) * side + (index % width)]
    })
  }
}

/** 2 J1(x) / x, by its series and then its asymptote. */
function jinc(x) {
  if (x > 8)
    return (2 * Math.sqrt(2 / (Math.PI * x)) * Math.cos(x - 0.75 * Math.PI + 0.375 / x)) / x

  let [term, sum] = [1, 1]
  for (let n = 1; n < 16; n++) {
    term *= (-x * x) / (4 * n * (n + 1))
    sum += term
  }
  return sum
}
