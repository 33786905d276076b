import { normalFrom, type Random, seededRandom } from '../../common/random.ts'

/** What is fixed to the camera, so stays put and sharp whatever the stage does. 0 is none. */
export type CameraFlaws = {
  /** How many specks cast a shadow. */
  readonly dust: number
  /** The lit circle's diameter, as a share of the frame's diagonal. */
  readonly fieldStop: number
  /** The share of the light that the corners lose. */
  readonly vignetting: number
  /** The standard deviation of each pixel's gain. */
  readonly pixelPattern: number
  /** The standard deviation of each row's gain, and of each column's. */
  readonly linePattern: number
  readonly bayer: boolean
}

/** For each pixel, the share of the light that it counts, and the counts that it adds. */
export type FlatField = { readonly gain: Float32Array; readonly dark: Float32Array }

type Size = { readonly width: number; readonly height: number }

/** Red and green in even rows, green and blue in odd ones. */
const BAYER_GAINS = [0.6, 1, 1, 0.4]
/** A pattern's spread of dark levels, in counts, for a spread of gains of 1. */
const DARK_COUNTS = 100

/** Null for a camera with no flaw. */
export function flatFieldOf(shape: Size, flaws: CameraFlaws, seed: number): FlatField | null {
  if (!Object.values(flaws).some(Boolean)) return null

  const { width, height } = shape
  const draws = (name: string, count: number, spread: number) => {
    const random = seededRandom(seed, name)
    return new Float32Array(count).map(() => spread && spread * normalFrom(random))
  }
  const pixels = draws('pixel pattern', width * height, flaws.pixelPattern)
  const rows = draws('row pattern', height, flaws.linePattern)
  const columns = draws('column pattern', width, flaws.linePattern)
  const pedestal = 4 * (flaws.pixelPattern + flaws.linePattern)

  const gain = new Float32Array(width * height)
  const dark = new Float32Array(width * height)
  for (let y = 0, i = 0; y < height; y++) {
    for (let x = 0; x < width; x++, i++) {
      const pattern = (pixels[i] ?? 0) + (rows[y] ?? 0) + (columns[x] ?? 0)
      const filter = flaws.bayer ? (BAYER_GAINS[2 * (y % 2) + (x % 2)] ?? 1) : 1
      gain[i] = Math.max(1 + pattern, 0) * filter * illuminationAt(x, y, shape, flaws)
      dark[i] = DARK_COUNTS * Math.max(pedestal + pattern, 0)
    }
  }

  const random = seededRandom(seed, 'dust')
  for (let left = flaws.dust; left > 0; left--) castShadow(gain, shape, random)
  return { gain, dark }
}

function illuminationAt(x: number, y: number, shape: Size, flaws: CameraFlaws): number {
  const corner = Math.sqrt(shape.width ** 2 + shape.height ** 2) / 2
  const radius = Math.sqrt((x - (shape.width - 1) / 2) ** 2 + (y - (shape.height - 1) / 2) ** 2)
  const lit = flaws.fieldStop ? inside(flaws.fieldStop * corner - radius) : 1
  return lit * (1 - flaws.vignetting * (radius / corner) ** 2)
}

/** Specks are strewn over a square as wide as the frame's longer side. */
function castShadow(gain: Float32Array, { width, height }: Size, random: Random): void {
  const side = Math.max(width, height)
  const centreX = width / 2 + side * random.between(-0.5, 0.5)
  const centreY = height / 2 + side * random.between(-0.5, 0.5)
  const radius = side * random.between(0.008, 0.03)
  const depth = random.between(0.3, 0.8)

  const reach = radius + 1
  for (
    let y = Math.max(Math.ceil(centreY - reach), 0);
    y < Math.min(centreY + reach, height);
    y++
  ) {
    for (
      let x = Math.max(Math.ceil(centreX - reach), 0);
      x < Math.min(centreX + reach, width);
      x++
    ) {
      const shade = depth * inside(radius - Math.hypot(x - centreX, y - centreY))
      gain[y * width + x] = (gain[y * width + x] ?? 0) * (1 - shade)
    }
  }
}

/** From 0 to 1 across an edge that is two pixels wide, by how many pixels inside it a point lies. */
function inside(pixels: number): number {
  return Math.min(Math.max(0.5 + pixels / 2, 0), 1)
}
