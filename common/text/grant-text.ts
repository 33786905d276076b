/** Grants, as every view puts them. */
import { formatValue } from '../frames/units.ts'

type Allowed = readonly (number | string)[]

type Term = {
  readonly tool: string
  readonly ranges: Readonly<Record<string, Allowed>>
  readonly follows?: readonly string[]
  readonly offsets?: Readonly<Record<string, readonly number[]>>
  readonly returns?: boolean
  readonly times?: number
  readonly retakes?: number
}

type Grant = { readonly term: Term; readonly used: number; readonly lapsed: boolean }

type Holder = {
  readonly status: string
  readonly parent: number | null
  readonly policy: { readonly approval: string; readonly ledBy: string }
}

type Lab = {
  readonly instruments: readonly {
    readonly parameters: readonly { readonly id: string; readonly unit?: string }[]
  }[]
}

/** Whether it was given beside a call's approval, and could still let a call go unasked. */
export function isInForce({ term, used, lapsed }: Grant, run: Holder | undefined): boolean {
  if (lapsed || used >= (term.times ?? Infinity) || run?.policy.approval !== 'each-call') {
    return false
  }

  const canReopen = run.policy.ledBy === 'model' && run.parent === null
  return run.status === 'completed' ? canReopen : run.status !== 'cancelled'
}

/** "Set scope.z within 0 to 5 um, up to 10 times. 7 left." */
export function grantInWords({ term, used }: Pick<Grant, 'term' | 'used'>, lab: Lab): string {
  const parameters = lab.instruments.flatMap((instrument) => instrument.parameters)
  const sentence = termInWords(term, (id) => parameters.find((each) => each.id === id)?.unit ?? '')
  if (used === 0) return sentence
  return `${sentence} ${term.times === undefined ? `${used} used` : `${term.times - used} left`}.`
}

/** "Set scope.z within -5 to 5 um, up to 11 times, and back to where it began." */
export function termInWords(term: Term, unitOf: (parameter: string) => string): string {
  const { tool, ranges, times, retakes, returns, follows, offsets } = term
  const bounds = Object.entries(ranges).map(([id, allowed]) => {
    const [low, high] = allowed
    if (typeof low !== 'number' || typeof high !== 'number') {
      return `${id} to ${allowed.map((value) => formatValue(value)).join(' or ')}`
    }

    if (follows?.includes(id)) return `${id} wherever it then is`

    const [below, above] = offsets?.[id] ?? []
    const absolute = spanInWords(low, high, unitOf(id))
    if (below === undefined || above === undefined) return `${id} ${absolute}`
    return `${id} ${spanInWords(below, above, unitOf(id))} from where it begins (now ${absolute})`
  })

  const followsAll = bounds.length > 1 && follows?.length === bounds.length
  const where = followsAll
    ? `${follows.join(' and ')} wherever they then are`
    : bounds.join(' and ')
  const clauses = [
    describeAction(tool, where),
    times === undefined ? '' : describeTimes(tool, times),
    retakes ? `retaking up to ${retakes} if in doubt` : '',
    returns ? 'and back to where it began' : '',
  ]
  return `${clauses.filter(Boolean).join(', ')}.`
}

function spanInWords(low: number, high: number, unit: string): string {
  if (low === high) return `at ${formatValue(low, unit)}`
  return `within ${formatValue(low)} to ${formatValue(high, unit)}`
}

function describeTimes(tool: string, times: number): string {
  if (tool.endsWith('.acquire_series'))
    return `up to ${times} frame${times === 1 ? '' : 's'} in all`
  return times === 1 ? 'once' : `up to ${times} times`
}

function describeAction(tool: string, where: string): string {
  if (tool.endsWith('.set') && where) return `Set ${where}`

  const action = tool
    .replace(/^(.+)\.acquire_image$/, 'Acquire with $1')
    .replace(/^(.+)\.acquire_series$/, 'Acquire series with $1')
    .replace(/^(.+)\.count$/, 'Count with $1')
    .replace(/^(.+)\.line_scan$/, 'Scan a line with $1')
  const sentence = action === tool ? `Call ${tool}` : action
  return where ? `${sentence}, with ${where}` : sentence
}
