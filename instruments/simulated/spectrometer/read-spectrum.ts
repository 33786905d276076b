import { createReadStream } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import { errorCode, InputError, messageOf } from '../../../common/errors.ts'
import { type Detection, pointsOf } from './columns.ts'
import { type Spectrum, type SpectrumPoint, splineThrough } from './spectrum.ts'
import { parseTable } from './table.ts'

const MOST_BYTES = 4 * 2 ** 20

/** Reads a two-column text file or an XDI file. */
export async function readSpectrum(file: string, detection?: Detection): Promise<Spectrum> {
  try {
    const points = mergeRepeats(pointsOf(parseTable(await readText(file)), detection))
    if (points.length < 2) throw new InputError('a spectrum needs at least two energies.')
    return splineThrough(points)
  } catch (error) {
    const isMissing = errorCode(error) === 'ENOENT'
    throw new InputError(`${file}: ${isMissing ? 'there is no such file.' : messageOf(error)}`)
  }
}

/** Comments may be in any encoding, so bytes that aren't UTF-8 are let through. */
async function readText(file: string): Promise<string> {
  const bytes = await buffer(createReadStream(file, { end: MOST_BYTES }))
  if (bytes.length > MOST_BYTES) throw new InputError('it is over the limit of 4 MB.')
  if (bytes.includes(0)) throw new InputError("it isn't UTF-8 text. Save it as UTF-8.")
  return new TextDecoder().decode(bytes)
}

/** Sorts by energy, and averages the readings of an energy that is repeated. */
function mergeRepeats(points: readonly SpectrumPoint[]): SpectrumPoint[] {
  const sorted = points.toSorted((a, b) => a.energy - b.energy)

  return [...Map.groupBy(sorted, ({ energy }) => energy)].map(([energy, repeats]) => ({
    energy,
    signal: repeats.reduce((sum, { signal }) => sum + signal, 0) / repeats.length,
  }))
}
