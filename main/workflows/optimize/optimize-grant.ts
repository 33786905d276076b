import { InputError } from '../../../common/errors.ts'
import { formatValue } from '../../../common/frames/units.ts'
import type { Range } from '../../../instruments/contract.ts'
import { type LabParameter, read } from '../../executor/lab-parameter.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import type { GrantTerm } from '../../store/records.ts'
import { sets } from '../../tasks/grant-terms.ts'
import { choicesOf, grantToMeasure } from '../measure.ts'
import { signalOf } from '../signals/signals.ts'
import { followingGrant } from './following-grant.ts'
import type { OptimizeInput } from './optimize-input.ts'

/** Where a parameter may go, and the most moves that it takes to cross that. */
type Travel = { readonly parameter: LabParameter; readonly range: Range; readonly moves: number }

export async function optimizeGrant(
  input: OptimizeInput,
  lab: Toolbox,
  folder: string,
): Promise<GrantTerm[]> {
  const { parameters, measure, countTime, budget, maxStep, track } = input
  if (choicesOf(lab, measure)) {
    throw new InputError(`${measure} is a choice, so it can't be optimised.`)
  }

  const travels = await Promise.all(
    Object.entries(parameters).map(([id, range]) =>
      travelOf(lab.parameter(id), range, maxStep[id]),
    ),
  )

  // One crossing leads to the best point, and another into a range from outside it.
  const crossing = Math.max(...travels.map(({ moves }) => moves))
  const times = budget + crossing + (crossing - 1)
  const moving = travels.map(({ parameter, range }) =>
    sets(parameter, range, { times, returns: true }),
  )
  const terms = { folder, times: budget, countTime, swept: parameters }
  const all = await grantToMeasure(lab, signalOf(lab, input).measures, terms)
  const [measuring, ...others] = all
  if (!track || !measuring) return [...moving, ...all]

  const following = await followingGrant(input, lab, { track, searches: times, measuring })
  return [...following, ...others, ...moving]
}

/** With a cap, the stops on the way in from outside the range are part of the grant. */
async function travelOf(parameter: LabParameter, range: Range, cap?: number): Promise<Travel> {
  if (cap === undefined || parameter.driver.kind !== 'number') return { parameter, range, moves: 1 }

  const { id, unit, tolerance } = parameter
  if (cap <= 2 * tolerance) {
    const least = formatValue(2 * tolerance, unit)
    throw new InputError(`${id}: maxStep must be more than ${least}, which is twice its tolerance.`)
  }

  const present = Number((await read(parameter)).value)
  const [low, high] = [Math.min(range[0], present), Math.max(range[1], present)]
  return { parameter, range: [low, high], moves: Math.ceil((high - low) / (cap - tolerance)) + 1 }
}
