/** Measurements as curves and maps. */
import { isJsonObject } from '../../instruments/json.ts'
import { clamp } from '../../instruments/numbers.ts'
import type { Measurement, Quantity, Run } from '../../main/store/records.ts'
import type { Axis as ScanAxis } from '../../main/workflows/scan/scan-input.ts'

export type Grid = {
  readonly x: ScanAxis
  readonly y: ScanAxis
  /** Row by row from the low end of each axis, with NaN where nothing has been measured. */
  readonly values: Float64Array
}

/** A value against the one axis in rising order, or with several against the order of measuring. */
export function curveOf(measurements: readonly Measurement[], name: string) {
  return measurements
    .map((point, index) => {
      const x = point.position.length === 1 ? numberOf(point.position[0]) : index + 1
      const y = valueIn(point, name)
      return { x, y: Number.isFinite(y) ? y : null, point }
    })
    .filter(({ x }) => Number.isFinite(x))
    .sort((a, b) => a.x - b.x)
}

/** The grid that a scan set out to cover, slowest axis first. The engine has checked its shape. */
export function scanAxesOf({ workflow, input }: Run): readonly ScanAxis[] {
  return workflow === 'scan' && isJsonObject(input) ? (input.axes as readonly ScanAxis[]) : []
}

/** A level that readings are held to. */
export type Threshold = { readonly name: string; readonly value: number }

export function thresholdsOf({ workflow, input }: Run): Threshold[] {
  if (workflow !== 'monitor' || !isJsonObject(input)) return []

  return ['min', 'max'].flatMap((name) => {
    const value = input[name]
    return typeof value === 'number' ? [{ name, value }] : []
  })
}

/** A value over a scan's two fastest axes. Of a third, the slice in hand is shown. */
export function gridOf(
  measurements: readonly Measurement[],
  name: string,
  axes: readonly ScanAxis[],
): Grid | undefined {
  const [fast, slow, held] = axes.toReversed()
  const latest = measurements.at(-1)
  if (!fast || !slow || !latest) return undefined

  // A map of the stage lies the same way up as an image.
  const isTurned = fast.parameter.endsWith('.y') || slow.parameter.endsWith('.x')
  const [x, y] = isTurned ? [slow, fast] : [fast, slow]

  const values = new Float64Array(x.points * y.points).fill(Number.NaN)
  for (const point of measurements) {
    if (held && cellOf(point, held) !== cellOf(latest, held)) continue
    values[cellOf(point, y) * x.points + cellOf(point, x)] = valueIn(point, name)
  }
  return { x, y, values }
}

/** A position is a readback, so it lies near its point of the grid and seldom on it. */
function cellOf({ position }: Measurement, { parameter, from, to, points }: ScanAxis): number {
  const place = numberOf(position.find(({ name }) => name === parameter))
  const share = (place - Math.min(from, to)) / Math.abs(to - from) || 0
  return Math.round(clamp(share, 0, 1) * (points - 1))
}

/** A measurement that is marked as bad is left out. */
export function valueIn({ values, mark }: Measurement, name: string): number {
  return mark === null ? numberOf(values.find((value) => value.name === name)) : Number.NaN
}

export function numberOf(quantity: Quantity | undefined): number {
  return typeof quantity?.value === 'number' ? quantity.value : Number.NaN
}
