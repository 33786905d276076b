/** Seeded images of objects whose places are known, and of nothing at all. */
import { normalFrom, seededRandom } from '../../common/random.ts'

const USUAL = {
  side: 384,
  count: 40,
  /** In pixels, at half the height. */
  diameter: [14, 20],
  /** The long axis over the short one. */
  aspect: [1, 1],
  height: [400, 600],
  /** `disc` has a flat top and a blurred rim, `spot` is a Gaussian, and `dome` a ball seen through. */
  profile: 'disc',
  /** The least distance between two centres, over the sum of their radii. */
  spacing: 1.3,
  /** The share of the objects that are put right against another. */
  touching: 0,
  /** By how much the brightness varies within an object. */
  texture: 0,
  /** The brightness of two specks in each object, over that of the rest of it. */
  specks: 1,
  ground: 200,
  gradient: 0,
  swell: 0,
  vignetting: 0,
  /** Counts for each photon. With 0 there is no shot noise. */
  gain: 1,
  readNoise: 3,
  hotPixels: 0,
  missing: 0,
  fieldStop: false,
  Pixels: Uint16Array,
}

const PROFILES = {
  disc: (r, radius) => 1 / (1 + Math.exp(((r - 1) * radius) / 0.55)),
  spot: (r) => 2 ** -(r * r),
  dome: (r) => Math.sqrt(Math.max(1 - 0.75 * r * r, 0)),
}

export function objectField(keys, seed) {
  const field = { ...USUAL, ...keys }
  const { side, gain, readNoise, hotPixels, missing, Pixels } = field
  const random = seededRandom('object field', seed)
  const truth = scatter(field, random)
  const light = new Float64Array(side * side)
  for (const object of truth) draw(light, field, object, random)

  const lit = lighting(field, random)
  const top = Pixels.name.startsWith('Float') ? Infinity : 2 ** (8 * Pixels.BYTES_PER_ELEMENT) - 1
  const pixels = Pixels.from(light, (own, at) => {
    const mean = lit(own, (at % side) / side - 0.5, Math.floor(at / side) / side - 0.5)
    const counted = gain ? gain * poisson(mean / gain, random) : mean
    const value = counted + readNoise * normalFrom(random)
    const luck = random.between(0, 1)
    if (luck < hotPixels) return Math.min(60_000, top)
    if (luck > 1 - missing) return Number.NaN
    return top === Infinity ? value : Math.min(Math.max(Math.round(value), 0), top)
  })
  return { width: side, height: side, pixels, truth, diameter: field.diameter }
}

function scatter({ side, count, diameter, aspect, height, spacing, touching }, { between }) {
  const objects = []
  for (let tries = 0; objects.length < count && tries < 60 * count; tries++) {
    const radius = between(...diameter) / 2
    const long = radius * between(...aspect)
    const partner = between(0, 1) < touching && objects[Math.floor(between(0, objects.length))]
    const [angle, apart] = [between(0, 2 * Math.PI), spacing * (long + (partner?.long ?? 0)) + 0.01]
    const x = partner ? partner.x + apart * Math.cos(angle) : between(0, side)
    const y = partner ? partner.y + apart * Math.sin(angle) : between(0, side)

    const isInside = Math.min(x, y, side - x, side - y) > long + 2
    const isClear = (other) => Math.hypot(other.x - x, other.y - y) >= spacing * (long + other.long)
    if (!isInside || !objects.every(isClear)) continue

    const bright = Math.exp(between(...height.map(Math.log)))
    objects.push({ x, y, radius, long, angle: between(0, Math.PI), height: bright })
  }
  return objects
}

function draw(
  light,
  { side, profile, texture, specks },
  { x, y, radius, long, angle, height },
  random,
) {
  const waves = Array.from({ length: 6 }, () => {
    return [random.between(-6, 6) / radius, random.between(-6, 6) / radius, random.between(0, 7)]
  })
  const places = [0, 1].map(() => [long, radius].map((axis) => axis * random.between(-0.45, 0.45)))
  const reach = Math.ceil(profile === 'spot' ? 4 * long : 1.2 * long + 5)
  const within = (middle) => [Math.max(middle - reach, 0), Math.min(middle + reach, side - 1)]
  const [[left, right], [top, bottom]] = [within(Math.round(x)), within(Math.round(y))]

  for (let row = top; row <= bottom; row++) {
    for (let column = left; column <= right; column++) {
      const u = (column - x) * Math.cos(angle) + (row - y) * Math.sin(angle)
      const v = (row - y) * Math.cos(angle) - (column - x) * Math.sin(angle)
      const grain =
        texture && waves.reduce((sum, [a, b, c]) => sum + Math.sin(a * u + b * v + c), 0)
      const shape = PROFILES[profile](Math.hypot(u / long, v / radius), radius)
      const speck = Math.max(
        ...places.map(([a, b]) => 2 ** -((Math.hypot(u - a, v - b) / (radius / 6)) ** 2)),
      )
      const own =
        height *
        shape *
        (1 + (specks - 1) * speck) *
        Math.max(1 + (texture * grain) / Math.sqrt(3), 0)

      // Cells lie side by side, whereas the light of spots adds up.
      const before = light[row * side + column]
      light[row * side + column] =
        profile === 'spot' ? before + own : (before ** 3 + own ** 3) ** (1 / 3)
    }
  }
}

/** `x` and `y` go from -0.5 to 0.5 across the image. */
function lighting({ ground, gradient, swell, vignetting, fieldStop }, { between }) {
  const [atX, atY] = [between(-0.3, 0.3), between(-0.3, 0.3)]
  return (own, x, y) => {
    if (fieldStop && Math.hypot(x, y) > 0.52) return ground / 20
    const haze = swell * Math.exp(-((x - atX) ** 2 + (y - atY) ** 2) / (2 * 0.22 ** 2))
    const level = own + ground + gradient * (0.5 + 0.7 * x + 0.3 * y) + haze
    return level * (1 - vignetting) ** (2 * (x * x + y * y))
  }
}

function poisson(mean, random) {
  if (mean > 30) return Math.round(mean + Math.sqrt(mean) * normalFrom(random))

  let count = -1
  for (let product = 1; product > Math.exp(-mean); count++) product *= random.between(0, 1)
  return Math.max(count, 0)
}

/** Pairs each true object with the nearest found one within its radius, and counts the rest. */
export function score(truth, found) {
  const free = new Set(found)
  const errors = []
  for (const object of truth) {
    let [nearest, least] = [undefined, Math.max(0.6 * object.radius, 1.5)]
    for (const each of free) {
      const apart = Math.hypot(each.x - object.x, each.y - object.y)
      if (apart < least) [nearest, least] = [each, apart]
    }
    if (free.delete(nearest)) errors.push(least)
  }
  return {
    matched: errors.length,
    missed: truth.length - errors.length,
    spurious: free.size,
    errors,
  }
}

/** The fields with which the method was worked out. */
export const FIELDS = {
  'sparse cells': {},
  'particles of 3 px': { diameter: [3, 3], profile: 'spot', count: 150, spacing: 2.5 },
  'crowded particles': { diameter: [3, 4], profile: 'spot', count: 2500, spacing: 1.7 },
  'cells of 100 px': { side: 512, diameter: [90, 110], count: 9, touching: 0.4, spacing: 0.9 },
  'soft blobs': { diameter: [30, 50], profile: 'spot', count: 10, spacing: 1.6 },
  'touching cells': { count: 100, touching: 0.7, spacing: 0.85 },
  'overlapping cells': { count: 40, touching: 0.4, spacing: 0.7, side: 512 },
  'touching spots': { diameter: [6, 7], profile: 'spot', count: 60, touching: 0.4, spacing: 1.45 },
  'crowded cells': { count: 330, touching: 0.8, spacing: 0.95, profile: 'dome' },
  'bright and dim': { height: [100, 3000], count: 60 },
  'bright against dim': { height: [200, 1000], count: 60, touching: 0.6, spacing: 0.95 },
  elongated: { diameter: [6, 12], aspect: [2, 5], count: 35, spacing: 1.05 },
  textured: { diameter: [30, 44], aspect: [1, 1.6], texture: 0.2, count: 20, spacing: 1.05 },
  'dim rods': { diameter: [4, 9], aspect: [3, 6], height: [50, 120], count: 35, spacing: 1.05 },
  nucleoli: { diameter: [24, 44], aspect: [1, 1.6], specks: 0.3, count: 25, spacing: 1.05 },
  foci: { diameter: [24, 44], aspect: [1, 1.6], specks: 4, count: 25, spacing: 1.05 },
  'small and large': { diameter: [4, 70], count: 30 },
  faint: { height: [18, 25], diameter: [16, 30], count: 25 },
  'uneven ground': { gradient: 1500, swell: 1000, vignetting: 0.5, count: 60, hotPixels: 0.001 },
  'no noise': { gain: 0, readNoise: 0, swell: 500, Pixels: Float32Array, missing: 0.002 },
}

export const BLANKS = Object.fromEntries(
  Object.entries({
    constant: { gain: 0, readNoise: 0 },
    'read noise': { gain: 0, readNoise: 30 },
    'single photons': { ground: 0.05, readNoise: 0 },
    'a few photons': { ground: 2, readNoise: 0 },
    'amplified photons': { ground: 15, gain: 100, readNoise: 4, Pixels: Float32Array },
    'half a count of noise': { ground: 20.3, gain: 0, readNoise: 0.3, Pixels: Uint8Array },
    'a gradient in steps': { ground: 5, gradient: 20, gain: 0, readNoise: 0, Pixels: Uint8Array },
    'a steep gradient': { ground: 5, gradient: 30_000 },
    vignetting: { ground: 20_000, vignetting: 0.8 },
    'vignetting of a small frame': { side: 96, ground: 5000, vignetting: 0.7 },
    'a swell with no noise': {
      swell: 900,
      vignetting: 0.4,
      gain: 0,
      readNoise: 0,
      Pixels: Float32Array,
    },
    'hot pixels': { hotPixels: 0.003 },
    'missing pixels': { missing: 0.2, gradient: 300, Pixels: Float32Array },
    'a field stop': { ground: 2000, fieldStop: true },
  }).map(([name, keys]) => [name, { ...keys, count: 0 }]),
)
