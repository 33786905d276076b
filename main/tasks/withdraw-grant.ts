import { InputError } from '../../common/errors.ts'
import { matchesPattern } from '../executor/policy.ts'
import type { Grant, Run } from '../store/records.ts'
import type { ActiveRuns } from './active-runs.ts'
import { describeTerm } from './grant-terms.ts'
import type { Halting } from './halting.ts'
import { latestCheckpoint } from './run-rows.ts'
import type { Services } from './services.ts'

/**
 * Takes back a grant that the operator gave beside a call's approval. A workflow that began unasked
 * on the strength of it is paused, and asks for its own approval when it is resumed.
 */
export function withdrawGrant(active: ActiveRuns, halting: Halting, id: number): Grant {
  const { services } = active
  const { store, toolbox } = services
  const grant = store.grants.get(id)
  if (grant.lapsed) throw new InputError(`Grant ${id} has already ended.`)
  if (store.runs.get(grant.run).policy.approval === 'up-front') {
    throw new InputError(`Grant ${id} is the approval of run ${grant.run}. Pause or cancel that.`)
  }

  const dependants = runsRestingOn(services, grant, grant.run)
  for (const run of dependants) if (active.get(run.id)) halting.pause(run.id)

  return store.commit(() => {
    const note = (run: number, text: string) => {
      const body = { role: 'notice', text, forOperator: true } as const
      store.messages.append(latestCheckpoint(store, run), { body })
    }

    note(grant.run, `You withdrew the grant: ${describeTerm(toolbox, grant.term)}`)
    for (const run of dependants) {
      note(run.id, 'The grant under which this run began was withdrawn. Resuming it will ask you.')
      for (const own of services.grants.of(run.id)) store.grants.update(own.id, { lapsed: true })
    }
    return store.grants.update(id, { lapsed: true })
  })
}

function runsRestingOn(services: Services, grant: Grant, parent: number): Run[] {
  const mayGoOn = `parent = ? AND status NOT IN ('completed', 'cancelled')`

  return services.store.runs.where(mayGoOn, parent).flatMap((child) => {
    if (child.policy.approval !== 'up-front') return runsRestingOn(services, grant, child.id)
    return restsOn(services, grant, child) ? [child] : []
  })
}

/** Neither the operator nor the lab file gave it leave to use the grant's tool. */
function restsOn({ store, grants, approvals }: Services, grant: Grant, run: Run): boolean {
  const approved = `run = ? AND body ->> 'kind' = 'grant' AND answer ->> 'kind' = 'approve'`
  const ruling = approvals.ruleFor(run.workflow)
  if (ruling === 'allow' || store.questions.first(approved, run.id)) return false

  return grants.of(run.id).some(({ term: { tool } }) => {
    const isAllowed = ruling !== 'ask' && approvals.ruleFor(tool) === 'allow'
    return matchesPattern(grant.term.tool, tool) && !isAllowed
  })
}
