/** The objects of an image of any size, at their places on the sample. */
import type { Geometry, Point } from '../../../common/frames/frame.ts'
import { distance, PIXEL_GEOMETRY, pixelToStage } from '../../../common/frames/geometry.ts'
import { determinantOf, transform } from '../../../common/frames/matrix.ts'
import { rangeOf } from '../../../common/numbers.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import { type Piece, piecesOf, type Readable } from '../pieces.ts'
import type { Box } from '../registration/plane.ts'
import { type Found, findObjectsOffThread, widestIn } from './find-objects.ts'

/** Areas are in the square of the image's unit. */
export type Wanted = {
  readonly minArea?: number
  readonly maxArea?: number
  readonly dark?: boolean
  readonly isMosaic?: boolean
}

/** In stage units, or in pixels for an image with no scale. */
export type ImageObject = Point & {
  readonly area: number
  /** Of its stored values. */
  readonly mean: number
  /** The axes of the ellipse that it is most like, and the long one's degrees from +x toward +y. */
  readonly length: number
  readonly width: number
  readonly angle: number
  /** Whether the image's edge cuts it. */
  readonly edge: boolean
}

/** Two pieces may place an object this many pixels apart, and so on either side of their seam. */
const SEAM = 16

const placeOffThread = offThread(import.meta.url, placeObjects)

/** They come in an order that makes a short path for the stage. */
export async function locateObjects(image: Readable, wanted: Wanted, signal: AbortSignal) {
  const geometry = image.geometry ?? PIXEL_GEOMETRY
  const leastPixels = (wanted.minArea ?? 0) / Math.abs(determinantOf(geometry))
  const sought = {
    isDark: wanted.dark ?? false,
    isMosaic: wanted.isMosaic,
    widest: widestIn(image, leastPixels),
  }

  const pieces: Sighted[] = []
  for (const piece of piecesOf(image, Math.min(Math.ceil(0.75 * sought.widest), 1024))) {
    signal.throwIfAborted()
    const found = await findObjectsOffThread(await image.read(piece.box), piece.box, sought)
    pieces.push({ ...piece, found })
  }
  return placeOffThread(pieces, geometry, wanted)
}

type Sighted = Piece & { readonly found: readonly Found[] }

export function placeObjects(pieces: readonly Sighted[], geometry: Geometry, wanted: Wanted) {
  const { minArea = 0, maxArea = Infinity } = wanted
  const objects = eachOnce(pieces).map((found) => onStage(found, geometry))
  return inVisitingOrder(objects.filter(({ area }) => area >= minArea && area <= maxArea))
}

/** A piece has the objects of its own share. One on a seam belongs to the first piece to see it. */
function eachOnce(pieces: readonly Sighted[]): Found[] {
  const onSeams: Found[] = []

  return pieces.flatMap(({ own, box, found }) => {
    const taken = onSeams.filter((each) => isWithin(each, own, 2 * SEAM))
    const isTaken = (object: Found) => {
      return taken.some(
        (each) => distance(each, object) < Math.sqrt(Math.max(each.area, object.area)) / 2,
      )
    }

    const kept = found
      .map((each) => ({ ...each, x: each.x + box.left, y: each.y + box.top }))
      .filter(
        (each) => isWithin(each, own, -2 * SEAM) || (isWithin(each, own, SEAM) && !isTaken(each)),
      )
    for (const each of kept) if (!isWithin(each, own, -2 * SEAM)) onSeams.push(each)
    return kept
  })
}

function isWithin({ x, y }: Point, { left, top, width, height }: Box, margin: number): boolean {
  const isAcross = x >= left - margin && x < left + width + margin
  return isAcross && y >= top - margin && y < top + height + margin
}

function onStage(found: Found, geometry: Geometry): ImageObject {
  const pixelArea = Math.abs(determinantOf(geometry))
  const decimals = Math.min(Math.max(2 - Math.floor(Math.log10(pixelArea) / 2), 0), 20)
  const toHundredthOfPixel = (length: number) => Number(length.toFixed(decimals)) + 0
  const { x, y } = pixelToStage(geometry, found)
  const { length, width, angle } = ellipseOf(found, geometry)

  return {
    x: toHundredthOfPixel(x),
    y: toHundredthOfPixel(y),
    area: Number((found.area * pixelArea).toPrecision(6)),
    mean: Number(found.mean.toPrecision(7)),
    length: toHundredthOfPixel(length),
    width: toHundredthOfPixel(width),
    angle: Math.round(angle) + 0,
    edge: found.isCut,
  }
}

/** The ellipse with the same second moments. */
function ellipseOf({ spread }: Found, geometry: Geometry) {
  const first = transform(geometry, { x: spread.xx, y: spread.xy })
  const second = transform(geometry, { x: spread.xy, y: spread.yy })
  const { x: xx, y: xy } = transform(geometry, { x: first.x, y: second.x })
  const { y: yy } = transform(geometry, { x: first.y, y: second.y })

  const [middle, reach] = [(xx + yy) / 2, Math.hypot((xx - yy) / 2, xy)]
  return {
    length: 4 * Math.sqrt(middle + reach),
    width: 4 * Math.sqrt(Math.max(middle - reach, 0)),
    angle: (Math.atan2(2 * xy, xx - yy) * 90) / Math.PI,
  }
}

/** To and fro along strips, of the height that makes the path shortest for scattered points. */
function inVisitingOrder(objects: readonly ImageObject[]): ImageObject[] {
  if (objects.length < 2) return [...objects]

  const [[left, right], [top, bottom]] = [
    rangeOf(objects.map(({ x }) => x)),
    rangeOf(objects.map(({ y }) => y)),
  ]
  const height = Math.sqrt((3 * (right - left) * (bottom - top)) / objects.length) || Infinity
  const stripOf = ({ y }: Point) => Math.floor((y - top) / height)
  return objects.toSorted((a, b) => {
    return stripOf(a) - stripOf(b) || (stripOf(a) % 2 === 0 ? a.x - b.x : b.x - a.x) || a.y - b.y
  })
}
