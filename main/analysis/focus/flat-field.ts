/**
 * A transparent sample may show in every frame, so none of them can serve as a backdrop. What the
 * camera adds is told by its form instead: a profile along the rows and one down the columns, which
 * take in vignetting and stripes, and pixels that are always far off, as under dust or a field stop.
 */
import type { Frame } from '../../../common/frames/frame.ts'
import { medianOf } from '../../../common/numbers.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Plane } from '../fft.ts'
import { clean, meanOf, planeOf } from './blemishes.ts'
import { frameOf, middleOf } from './crop.ts'

/** Below this share of the usual brightness, a pixel is behind a stop. */
const DARK = 0.5

/** A pixel is the camera's if it is never nearer the profiles than this many times the sample's changes. */
const FAR_OFF = 1.5

/** The camera is left in unless it adds this share of the variance that is left without it. */
const WORTH_REMOVING = 0.5

const ROUNDS = 4

/** Each pixel's share of the light, or NaN where it is to be left out. Null if the camera adds little. */
export const flatFieldOf = offThread(import.meta.url, estimateFlatField)

export function estimateFlatField(frames: readonly Frame[]): Plane | null {
  const planes = frames.map((frame) => normalised(clean(middleOf(planeOf(frame)))))
  const [first] = planes
  if (!first || planes.length < 3) return null

  const overFrames = (of: (values: number[]) => number) => {
    const pixel = (index: number) => planes.map(({ values }) => Number(values[index]))
    return { ...first, values: first.values.map((_, index) => of(pixel(index))) }
  }
  const mean = overFrames((values) => values.reduce((sum, value) => sum + value) / values.length)
  const lowest = overFrames((values) => Math.min(...values)).values
  const highest = overFrames((values) => Math.max(...values)).values
  const change = Math.sqrt(spreadAbout(mean, planes))

  const dark = DARK * (medianOf(Array.from(mean.values)) ?? 0)
  let flat = leavingOut(mean, (i) => Number(highest[i]) < dark)
  for (let round = 0; round < ROUNDS; round++) {
    const { values } = profilesOf(mean, flat)
    flat = leavingOut({ ...mean, values }, (i) => {
      const gap = Math.max(
        Number(lowest[i]) - Number(values[i]),
        Number(values[i]) - Number(highest[i]),
      )
      return Number(highest[i]) < dark || gap > FAR_OFF * change
    })
  }

  const even = { ...mean, values: mean.values.map(() => 1) }
  return spreadAbout(even, planes) > (1 + WORTH_REMOVING) * spreadAbout(flat, planes) ? flat : null
}

/**
 * The frame about a mean of 1, which also stands for the pixels that `flat` leaves out. It loses its
 * own profiles, since those of other frames would bring their sample with them.
 */
export const flattened = offThread(import.meta.url, flattenHere)

export function flattenHere(frame: Frame, flat: Plane): Frame {
  const plane = normalised(clean(middleOf(planeOf(frame))))
  const profiles = profilesOf(plane, flat).values
  const values = plane.values.map((value, i) => {
    return Number.isNaN(flat.values[i]) ? 1 : 1 + value - Number(profiles[i])
  })
  return frameOf({ ...plane, values })
}

function normalised(plane: Plane): Plane {
  const mean = meanOf(plane)
  return { ...plane, values: plane.values.map((value) => value / mean) }
}

/** The planes' variance about `centre`, where that is known. Rows share the sample but not their noise. */
function spreadAbout(centre: Plane, planes: readonly Plane[]): number {
  const spreads = planes.map(({ width, values }) => {
    const deviations = values.map((value, i) => value - Number(centre.values[i]))
    const products = deviations.map((value, i) => value * Number(deviations[i + width]))
    return meanOf({ values: products.filter(Number.isFinite) })
  })
  return Math.max(meanOf({ values: Float32Array.from(spreads) }), 0)
}

/** With NaN at each such pixel, and at its neighbours, which hold the rim. */
function leavingOut(plane: Plane, isOut: (index: number) => boolean): Plane {
  const { width } = plane
  const out = plane.values.map((_, index) => Number(isOut(index)))
  const around = [0, 1, -1, width, -width]
  const values = plane.values.map((value, i) =>
    around.some((by) => out[i + by]) ? Number.NaN : value,
  )
  return { ...plane, values }
}

/** The product of a row's gain and a column's that fits best, over the pixels that `known` has. */
function profilesOf({ width, height, values }: Plane, known: Plane): Plane {
  const [rows, columns] = [new Float32Array(height).fill(1), new Float32Array(width).fill(1)]
  const rowOf = (index: number) => Math.floor(index / width)
  const columnOf = (index: number) => index % width
  const fitAt = (index: number) => Number(rows[rowOf(index)]) * Number(columns[columnOf(index)])

  function adjust(gains: Float32Array, lineOf: (index: number) => number) {
    const [seen, fitted] = [new Float64Array(gains.length), new Float64Array(gains.length)]
    values.forEach((value, index) => {
      if (Number.isNaN(known.values[index])) return
      const line = lineOf(index)
      seen[line] = Number(seen[line]) + value
      fitted[line] = Number(fitted[line]) + fitAt(index)
    })
    gains.set(gains.map((gain, line) => gain * (Number(seen[line]) / Number(fitted[line]) || 1)))
  }

  for (let round = 0; round < 3; round++) {
    adjust(rows, rowOf)
    adjust(columns, columnOf)
  }
  return { width, height, values: values.map((_, index) => fitAt(index)) }
}
