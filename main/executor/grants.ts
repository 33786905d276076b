import { offsetBy } from '../../common/frames/units.ts'
import type { Range, Value } from '../../instruments/contract.ts'
import type { Call, Grant, GrantTerm, Move } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import { NotSent, type Sponsor } from './call-request.ts'
import { agrees } from './lab-parameter.ts'
import { isWithin } from './limits.ts'
import { matchesPattern } from './policy.ts'
import type { Plan } from './tool.ts'
import type { Toolbox } from './toolbox.ts'

const UNUSED = { used: 0, retaken: 0, lapsed: false }

export type Allowed = Range | readonly string[]

export function isRange(allowed: Allowed): allowed is Range {
  return typeof allowed[0] === 'number'
}

export function allows(allowed: Allowed | undefined, value: Value): boolean {
  if (!allowed) return false
  if (isRange(allowed)) return typeof value === 'number' && isWithin(value, allowed)
  return typeof value === 'string' && allowed.includes(value)
}

/** Where a term lets a parameter go, in a run that found it at `origin`. */
export function allowedBy({ ranges, offsets }: GrantTerm, id: string, origin?: Value) {
  const distances = offsets?.[id]
  if (!distances) return ranges[id]
  if (typeof origin !== 'number') return undefined
  return [offsetBy(origin, distances[0]), offsetBy(origin, distances[1])] as const
}

/** Each frame of a series uses a grant once. */
export function usesOf({ series }: Plan): number {
  return series?.count ?? 1
}

/** What runs have been granted, and how much of it they have used. */
export class Grants {
  readonly #store: Store
  readonly #toolbox: Toolbox

  constructor(store: Store, toolbox: Toolbox) {
    this.#store = store
    this.#toolbox = toolbox
  }

  of(run: number): Grant[] {
    return this.#store.grants.where('run = ? AND NOT lapsed ORDER BY id', run)
  }

  give(run: number, terms: readonly GrantTerm[]): void {
    this.#store.commit(() => {
      for (const term of terms) this.#store.grants.insert({ run, term, ...UNUSED })
    })
  }

  /** Ends those of a run's grants that reach one of these instruments. */
  lapse(run: number, instruments: readonly string[]): void {
    const tools = this.#toolbox.tools.filter((tool) => {
      return tool.instruments.some((name) => instruments.includes(name))
    })

    for (const { id, term } of this.of(run)) {
      const isReached = tools.some(({ name }) => matchesPattern(term.tool, name))
      if (isReached) this.#store.grants.update(id, { lapsed: true })
    }
  }

  /** The grants that a call would use. Refuses a call outside those of a run that is confined. */
  covering(sponsors: readonly Sponsor[], tool: string, plan: Plan): Grant[] {
    const isSet = this.#toolbox.tool(tool).kind === 'set'

    return sponsors.flatMap(({ run, confined }) => {
      const grants = this.of(run)
      const whole = this.#termFor(grants, tool, plan)
      if (whole) return [whole]
      if (!confined) return []

      // A workflow may set in one call what it was granted to set in several.
      const parts = isSet ? plan.moves.map((move) => ({ ...plan, moves: [move] })) : []
      const terms = parts.flatMap((part) => this.#termFor(grants, tool, part) ?? [])
      if (terms.length > 0 && terms.length === parts.length) return [...new Set(terms)]
      throw new NotSent('refused', `"${plan.summary}" is outside what run ${run} was granted.`)
    })
  }

  use(grants: readonly Grant[], plan: Plan): void {
    for (const { id, used } of grants) this.#store.grants.update(id, { used: used + usesOf(plan) })
  }

  /** Spends a retake on an acquisition in doubt, if a grant has one left. */
  useRetake(sponsors: readonly Sponsor[], call: Call): boolean {
    const grant = sponsors
      .flatMap(({ run }) => this.of(run))
      .find(({ term, retaken }) => {
        return matchesPattern(term.tool, call.tool) && retaken < (term.retakes ?? 0)
      })

    if (grant) this.#store.grants.update(grant.id, { retaken: grant.retaken + 1 })
    return grant !== undefined
  }

  #termFor(grants: readonly Grant[], tool: string, plan: Plan): Grant | undefined {
    const fitting = grants.filter((each) => this.#covers(each, tool, plan))

    // A move that goes nowhere fits any term for its tool, and must not use up another's.
    // A set is sent even so, and needs a term that names what it sets.
    const namesAll = ({ term }: Grant) => plan.moves.every((move) => move.parameter in term.ranges)
    const isSet = this.#toolbox.tool(tool).kind === 'set'
    return fitting.find(namesAll) ?? (isSet ? undefined : fitting[0])
  }

  #covers(grant: Grant, tool: string, plan: Plan): boolean {
    const { term, used } = grant
    const hasUsesLeft = used + usesOf(plan) <= (term.times ?? Number.POSITIVE_INFINITY)
    if (!hasUsesLeft || !matchesPattern(term.tool, tool)) return false

    return plan.moves.every((move) => this.#permits(grant, move))
  }

  #permits({ run, term }: Grant, { parameter: id, from, to }: Move): boolean {
    const origin = () => this.#store.positions.find(run, id)?.origin
    const allowed = allowedBy(term, id, term.offsets ? origin() : undefined)
    if (allows(allowed, to)) return true

    // The end of a range may be rounded outward as it is sent.
    const { driver } = this.#toolbox.parameter(id)
    if (driver.kind === 'number' && allowed?.some((end) => driver.asSent?.(Number(end)) === to)) {
      return true
    }

    // An image taken where the stage already is lists a move that goes nowhere.
    if (from === to) return true

    const start = allowed && term.returns ? origin() : undefined
    return start !== undefined && agrees(this.#toolbox.parameter(id), to, start)
  }
}
