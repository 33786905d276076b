/** What a scan measures, derives and fits. */
import { InputError } from '../../../common/errors.ts'
import { suggestName } from '../../../common/nearest-name.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { choicesOf, quantityOf } from '../measure.ts'
import { type Label, type Signals, signalsOf } from '../signals/signals.ts'
import { hasOwnTimes } from './axis.ts'
import type { ScanInput } from './scan-input.ts'

export const SERIES = 'scan'

export const COUNT_TIME = { name: 'countTime', unit: 's' }

const OF_IMAGE = ['sharpness', 'mean'].map((name) => ({ name, unit: '' }))

/** A run's steps share its input, so its expressions are parsed once. */
const known = new WeakMap<ScanInput, Signals>()

export function signalsIn(scan: ScanInput, lab: Toolbox): Signals {
  const signals = known.get(scan) ?? signalsOf(lab, scan, givenIn(scan, lab))
  known.set(scan, signals)
  return signals
}

/** The signal that the scan is for: the one that it fits, if it does. Throws InputError. */
export function mainSignalOf(scan: ScanInput, lab: Toolbox): Label {
  const { measures, derived } = signalsIn(scan, lab)
  const numbers = measures.filter((measure) => !choicesOf(lab, measure))
  const all = [
    ...derived.toReversed(),
    ...numbers.map((measure) => quantityOf(lab, measure)),
    ...(scan.imager ? OF_IMAGE : []),
  ]

  const wanted = scan.fit?.signal
  const found = all.find(({ name }) => wanted === undefined || name === wanted)
  if (found) return found

  const names = all.map(({ name }) => name)
  const problem = wanted === undefined ? 'no number' : `no "${wanted}"`
  throw new InputError(`fit: the scan measures ${problem}. ${suggestName(wanted ?? '', names)}`)
}

function givenIn({ axes, imager, countTime }: ScanInput, lab: Toolbox): Label[] {
  const isTimed = countTime !== undefined || axes.some(hasOwnTimes)
  return [
    ...axes.map(({ parameter }) => ({ name: parameter, unit: lab.parameter(parameter).unit })),
    ...(isTimed ? [COUNT_TIME] : []),
    ...(imager ? OF_IMAGE : []),
  ]
}
