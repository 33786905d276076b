import { createReadStream } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import { errorCode, InputError, messageOf } from '../../../common/errors.ts'
import { type AbsorptionOptions, absorptionOf } from './absorption.ts'
import { type EnergyOptions, energiesOf, labelledEnergy } from './energies.ts'
import { type Scan, scanOf, sectionsOf } from './scans.ts'
import { type Spectrum, type SpectrumPoint, splineThrough } from './spectrum.ts'

/** What settles a file that is ambiguous. */
export type SpectrumOptions = EnergyOptions &
  AbsorptionOptions & { readonly scan?: string | undefined }

const MOST_BYTES = 4 * 2 ** 20
const MOST_LISTED = 20

/** Reads a text file of columns. `formula` says which of them make the signal. */
export async function readSpectrum(
  file: string,
  options: SpectrumOptions = {},
): Promise<Spectrum & { readonly formula: string }> {
  try {
    if (/\.prj$/i.test(file)) {
      throw new InputError('this is an Athena project. Save one of its groups as mu(E).')
    }
    const scan = chooseScan(await readText(file), options)
    const energies = energiesOf(scan, options)
    const { formula, values } = absorptionOf(scan, energies, options)

    const rows = energies.values.map((energy, row) => ({ energy, signal: values[row] ?? 0 }))
    const points = mergeRepeats(rows)
    if (points.length < 2) throw new InputError('a spectrum needs at least two energies.')
    return { ...splineThrough(points), formula }
  } catch (error) {
    const isMissing = errorCode(error) === 'ENOENT'
    throw new InputError(`${file}: ${isMissing ? 'there is no such file.' : messageOf(error)}`)
  }
}

/** Of several scans, the one that is named, or else the only one of the energy. */
function chooseScan(text: string, { scan: wanted }: SpectrumOptions): Scan {
  const sections = sectionsOf(text)
  if (sections.length === 0) throw new InputError('it has no rows of two or more numbers.')

  const [named, other] = sections.filter(({ id }) => wanted === undefined || id === wanted)
  if (named && !other) return scanOf(named)
  if (wanted) throw new InputError(`it has no scan ${wanted}. It has ${idsOf(sections)}.`)

  const ofEnergy = sections.map(scanOf).filter((scan) => labelledEnergy(scan) !== undefined)
  if (ofEnergy[0] && ofEnergy.length === 1) return ofEnergy[0]

  const ids = idsOf(ofEnergy.length > 0 ? ofEnergy : sections)
  throw new InputError(`it has several scans: ${ids}. Choose one with scan.`)
}

function idsOf(scans: readonly { readonly id?: string | undefined }[]): string {
  const ids = scans.slice(0, MOST_LISTED).map(({ id }) => id ?? 'only one, with no number')
  return `${ids.join(', ')}${scans.length > MOST_LISTED ? ' and more' : ''}`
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
