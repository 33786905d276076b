/** A detector's array as a spectrum. */
import { type SpectrumAxis, sumOf } from '../../common/spectrum.ts'
import type { Count } from '../contract.ts'
import type { Channel } from './channel-access/channel.ts'
import type { McaFields, ResultChannel } from './channel-access/result-channel.ts'
import type { AxisOptions } from './options.ts'
import { readArray } from './waveform.ts'

export interface SpectrumSource {
  readonly array: ResultChannel
  readonly options: AxisOptions
  /** The array that holds the axis, if the lab file names one. */
  readonly places: Channel | undefined
}

type Calibration = Pick<McaFields, 'offset' | 'slope' | 'quadratic'>

const READ_TIMEOUT_MS = 30_000

export async function readSpectrum(source: SpectrumSource): Promise<Count> {
  const { array } = source
  const [{ values: served, isValid }, mca] = await Promise.all([
    readArray(array, AbortSignal.timeout(READ_TIMEOUT_MS)),
    array.isMca ? array.getMcaFields() : undefined,
  ])

  const values = served.subarray(0, mca?.length)
  const spectrum = { values, axis: await axisFor(source, values.length, mca) }
  return { value: sumOf(values), at: Date.now(), quality: isValid ? 'good' : 'stale', spectrum }
}

/** The lab file's, or else the record's. One that was never calibrated goes by channel. */
async function axisFor({ options, places }: SpectrumSource, length: number, mca?: McaFields) {
  const { offset = 0, slope, quadratic = 0 } = options
  if (slope) return labelled(calibrated({ offset, slope, quadratic }, length), options)

  if (places) {
    const { values } = await readArray(places, AbortSignal.timeout(READ_TIMEOUT_MS))
    return labelled(new Float64Array(values.subarray(0, length)), options, places.last?.unit)
  }

  if (!mca || !isCalibrated(mca)) return undefined
  // By convention EGU is the calibration's unit, but it may be that of the values.
  return labelled(
    calibrated(mca, length),
    options,
    /^(counts?|cts)$/i.test(mca.unit) ? '' : mca.unit,
  )
}

function isCalibrated({ offset, slope, quadratic }: Calibration): boolean {
  return quadratic !== 0 || (slope !== 0 && (slope !== 1 || offset !== 0))
}

function calibrated({ offset, slope, quadratic }: Calibration, length: number): Float64Array {
  return Float64Array.from({ length }, (_, n) => offset + n * slope + n * n * quadratic)
}

function labelled(values: Float64Array, options: AxisOptions, recordUnit = ''): SpectrumAxis {
  const { unit = recordUnit, name = /^[kM]?eV$/i.test(unit) ? 'energy' : 'axis' } = options
  return { name, unit, values }
}
