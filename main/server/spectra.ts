/** Spectra as the API gives them. Their numbers travel as bytes, which keep every bit. */
import { setImmediate as yieldThread } from 'node:timers/promises'
import type { Pixels } from '../../common/frames/frame.ts'
import type { Range } from '../../common/numbers.ts'
import { axisOf, inColumns, type Packed } from '../../common/spectrum.ts'
import type { Spectra, SpectrumRecord, StoredSpectrum } from '../store/spectra.ts'

type RowRequest = {
  readonly ids: readonly number[]
  readonly axis: { readonly name: string; readonly unit: string }
  readonly span: Range
  readonly columns: number
}

export function packed({ values, axis, ...record }: StoredSpectrum): Packed<SpectrumRecord> {
  const packedAxis = axis && { ...axis, values: blobOf([axis.values]) }
  return { ...record, values: blobOf([values]), axis: packedAxis }
}

/** The rows of a map, as float32. A spectrum along another quantity has no place on it. */
export async function spectrumRows(spectra: Spectra, request: RowRequest): Promise<Blob> {
  const { ids, axis, span, columns } = request
  const rows: Float32Array[] = []

  for (const id of ids) {
    const spectrum = spectra.load(id)
    const { name, unit } = axisOf(spectrum)
    const fits = name === axis.name && unit === axis.unit
    rows.push(
      fits ? inColumns(spectrum, span, columns) : new Float32Array(columns).fill(Number.NaN),
    )
    await yieldThread()
  }
  return blobOf(rows)
}

function blobOf(arrays: readonly Pixels[]): Blob {
  return new Blob(arrays.map((array) => array.slice()))
}
