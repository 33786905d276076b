/** The operator changes what a halted run has yet to do, within what it was granted. */
import { InputError } from '../../common/errors.ts'
import { formatValue } from '../../common/frames/units.ts'
import type { Json } from '../../common/json.ts'
import type { Range } from '../../common/numbers.ts'
import { allowedBy, allows, isRange } from '../executor/grants.ts'
import { formatRange } from '../executor/limits.ts'
import { parseInput } from '../executor/parse-input.ts'
import { IN_SEGMENT, lineageOf } from '../store/lineage.ts'
import type { Message } from '../store/message-records.ts'
import type { RunStatus } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import type { Declaration } from './declaration.ts'
import { latestCheckpoint, statusOf } from './run-rows.ts'
import type { Services } from './services.ts'

const AT_A_STANDSTILL: readonly RunStatus[] = [
  'paused',
  'waiting',
  'stopped',
  'interrupted',
  'failed',
]

/** Returns the notice that records it. */
export async function amend(services: Services, workflow: Declaration, id: number, asked: unknown) {
  const { store, toolbox } = services
  if (!workflow.amend)
    throw new InputError(`Run ${id} is a ${workflow.name}, which can't be changed.`)
  checkStandstill(services, id)

  const input = parseInput(workflow.name, workflow.input, store.runs.get(id).input)
  const { text, change, setsAnew } = await workflow.amend(input, asked, {
    toolbox,
    checkGranted: (tool, parameter, range) => checkGranted(services, id, tool, parameter, range),
  })

  checkStandstill(services, id)
  return store.commit((): Message => {
    store.positions.forget([id], setsAnew)
    const body = { role: 'notice', text, forOperator: true, amendment: change } as const
    return store.messages.append(latestCheckpoint(store, id), { body })
  })
}

/** Oldest first, with those that a branch inherits. */
export function amendmentsOf(store: Store, run: number): Json[] {
  const condition = `${IN_SEGMENT} AND body -> 'amendment' IS NOT NULL ORDER BY id`
  return lineageOf(store, run)
    .flatMap((segment) => store.messages.where(condition, segment))
    .flatMap(({ body }) => (body.role === 'notice' && body.amendment ? [body.amendment] : []))
}

function checkStandstill({ store, grants }: Services, id: number): void {
  const status = statusOf(store, id)
  if (!AT_A_STANDSTILL.includes(status)) {
    const advice = status === 'running' ? 'Pause it first.' : 'Only a paused run can be changed.'
    throw new InputError(`Run ${id} is ${status}. ${advice}`)
  }
  if (grants.of(id).length === 0) throw new InputError(`Run ${id} has yet to be approved.`)
}

function checkGranted(services: Services, run: number, tool: string, id: string, wanted: Range) {
  const { store, grants, toolbox } = services
  const origin = store.positions.find(run, id)?.origin
  const granted = grants.of(run).flatMap(({ term }) => {
    const allowed = term.tool === tool ? allowedBy(term, id, origin) : undefined
    return allowed && isRange(allowed) ? [allowed] : []
  })
  if (granted.some((range) => wanted.every((value) => allows(range, value)))) return

  const { unit } = toolbox.parameter(id)
  const ranges = granted.map((range) => formatRange(range, unit)).join(' or ') || 'no move'
  const needed =
    wanted[0] === wanted[1]
      ? `at ${formatValue(wanted[0], unit)}`
      : `from ${formatRange(wanted, unit)}`
  throw new InputError(`That needs ${id} ${needed}, and run ${run} was granted ${ranges}.`)
}
