/** A numerical workflow is approved once, for all that it states up front. */
import { formatValue } from '../../common/frames/units.ts'
import type { JsonObject } from '../../common/json.ts'
import { Denied, describeDenial } from '../executor/approvals.ts'
import { allowedBy, allows } from '../executor/grants.ts'
import { matchesPattern } from '../executor/policy.ts'
import { snapshotOf } from '../executor/snapshot.ts'
import type { NewQuestion } from '../store/question-table.ts'
import type { Grant, GrantTerm, Values } from '../store/records.ts'
import type { ActiveRun } from './active-run.ts'
import type { Declaration, NewRun } from './declaration.ts'
import { describeTerm } from './grant-terms.ts'
import { takeAfterRelatives } from './relatives.ts'
import { latestCheckpoint } from './run-rows.ts'
import type { Services } from './services.ts'

const QUESTION_KEY = 'grant'

const AS_LEFT =
  'Queued: whatever it does not set, such as the stage, will be as earlier runs leave it.'

const LEFT_SAFE = 'as in the safe state, and this run does not set it.'

export type GrantQuestion = Omit<NewQuestion, 'text'>

/** A run, or one that is yet to be made. */
type Applicant = Pick<ActiveRun, 'services' | 'sponsors'> & {
  readonly workflow: Declaration
  readonly input: JsonObject
  readonly folder: string
  readonly origins?: Values
}

/** What a run would ask as it begins, if anything. It will find the answer when it does. */
export async function questionAhead(
  services: Services,
  { workflow, input, folder }: NewRun,
): Promise<GrantQuestion | undefined> {
  if (workflow.policy.approval !== 'up-front') return undefined

  const applicant = { services, workflow, input, folder, sponsors: [] }
  const terms = await stateTerms(applicant)
  refuseWhatIsDenied(applicant, terms)
  if (!(await needsApproval(applicant, terms))) return undefined
  return questionAbout(applicant, terms, [AS_LEFT])
}

/** Resolves when the run has its grant. Throws if it is refused one. */
export async function obtainGrant(run: ActiveRun, workflow: Declaration, input: JsonObject) {
  const { services, sponsors, folder, lease } = run
  const found = services.store.positions.of(run.id)
  const origins = Object.fromEntries(found.map(({ parameter, origin }) => [parameter, origin]))
  const applicant = { services, sponsors, workflow, input, folder, origins }
  const given = services.grants.of(run.id).map(({ term }) => term)
  lease.cover(given)
  if (given.length > 0) return

  // The stage may move while the run waits, first for the operator and then for its instruments.
  for (;;) {
    const terms = await agreeTerms(run, applicant)
    lease.cover(terms)
    if (run.policy.lease !== 'run') return services.grants.give(run.id, terms)

    await takeAfterRelatives(run, [])
    const isStale = lease.isDisplaced(terms, await stateTerms(applicant))
    if (!isStale) return services.grants.give(run.id, terms)
  }
}

async function agreeTerms(run: ActiveRun, applicant: Applicant): Promise<GrantTerm[]> {
  // Stated afresh even if the question is waiting, since the limits may have changed.
  const stated = await stateTerms(applicant)
  refuseWhatIsDenied(applicant, stated)

  const standing = run.services.store.questions.standing(run.id, QUESTION_KEY)
  const cautions = standing ? run.lease.withdrawIfStale(standing, stated) : []
  if (standing || (await needsApproval(applicant, stated))) {
    return ask(run, await questionAbout(applicant, stated, cautions))
  }

  // It may refuse, as when the disk has filled while the run was in the queue.
  await applicant.workflow.estimate?.(applicant.input, run.services)
  return stated
}

async function stateTerms(applicant: Applicant): Promise<GrantTerm[]> {
  const { workflow, input, services, folder, origins } = applicant
  return (await workflow.grant?.(input, services.toolbox, folder, origins)) ?? []
}

function refuseWhatIsDenied(run: Applicant, terms: readonly GrantTerm[]): void {
  const denied = [run.workflow.name, ...terms.map(({ tool }) => tool)].find((name) => {
    return run.services.approvals.ruleFor(name) === 'deny'
  })
  if (denied) throw new Denied(`The lab file denies ${denied}. Nothing was sent.`)
}

async function needsApproval(run: Applicant, terms: readonly GrantTerm[]): Promise<boolean> {
  const { approvals, grants, toolbox } = run.services
  const parents = run.sponsors.slice(1)
  const ruling = approvals.ruleOnAct(run.workflow.name, run.sponsors)
  if (ruling === 'allow' || parents.some(({ confined }) => confined)) return false
  if (ruling === 'ask' && parents.length === 0) return true
  if (parents.length > 0 && run.workflow.powers?.(run.input).length) return true

  const inherited = parents.flatMap((parent) => grants.of(parent.run))
  const present = await snapshotOf(inherited.length > 0 ? toolbox.parameters : [])
  const isAllowed = (term: GrantTerm) =>
    (ruling !== 'ask' && approvals.verdictOn(toolbox.tool(term.tool), run.sponsors) === 'allow') ||
    inherited.some((grant) => encloses(grant, term, present))
  return !terms.every(isAllowed)
}

/** Whether all that `term` could do, its way back included, is within what is left of `grant`. */
function encloses({ term: outer, used }: Grant, term: GrantTerm, present: Values): boolean {
  const hasTimes = (term.times ?? Infinity) <= (outer.times ?? Infinity) - used
  const hasRetakes = (term.retakes ?? 0) <= (outer.retakes ?? 0)

  const isInside = Object.keys(term.ranges).every((id) => {
    const allowed = allowedBy(term, id, present[id]) ?? [Number.NaN]
    const wayBack = term.returns ? [present[id] ?? Number.NaN] : []
    return [...allowed, ...wayBack].every((value) => allows(outer.ranges[id], value))
  })
  return matchesPattern(outer.tool, term.tool) && hasTimes && hasRetakes && isInside
}

async function questionAbout(
  { services, workflow, input }: Applicant,
  terms: readonly GrantTerm[],
  cautions: readonly string[],
): Promise<GrantQuestion> {
  const { toolbox } = services
  const acts = terms.filter(({ tool }) => toolbox.tool(tool).effect === 'act')
  const costs = (await workflow.estimate?.(input, services)) ?? []
  const estimate = Array.isArray(costs) ? costs : costs.lines
  const powers = workflow.powers?.(input) ?? []
  const stated = [...acts.map((term) => describeTerm(toolbox, term)), ...powers, ...estimate]
  const lines = withSafeValuesLeft(services, terms, [...stated, ...cautions])
  return { key: QUESTION_KEY, body: { kind: 'grant', terms, lines } }
}

/** A run that begins behind a closed shutter would measure nothing, so its card says so. */
export function withSafeValuesLeft(
  { guard }: Services,
  terms: readonly GrantTerm[],
  lines: readonly string[],
): string[] {
  const isSet = (id: string) => terms.some(({ ranges }) => id in ranges)

  const reminders = guard.safeState.parameters
    .filter(({ id }) => guard.safeState.isSeenSafe(id) && !guard.isLeftToServo(id) && !isSet(id))
    .map(({ id, unit, last }) => {
      const value = formatValue(last.value ?? '', unit)
      return `Mind: ${id} is ${value}, ${LEFT_SAFE}`
    })
  return [...lines.filter((line) => !line.endsWith(LEFT_SAFE)), ...reminders]
}

/** Returns the terms that the operator saw, which after a wait or a restart are those first stated. */
async function ask(run: ActiveRun, asked: GrantQuestion) {
  const { store } = run.services
  run.halted.throwIfAborted()
  const text = store.runs.get(run.id).title
  const question = store.questions.ask(latestCheckpoint(store, run.id), { ...asked, text })

  const answer = await run.waitFor(question)
  if (answer.kind === 'approve' && question.body.kind === 'grant') return [...question.body.terms]

  store.questions.spend(question.id)
  const hasActed = store.calls.first(`run = ? AND effect = 'act' AND startedAt IS NOT NULL`, run.id)
  throw new Denied(`${hasActed ? 'Ended part of the way through. ' : ''}${describeDenial(answer)}`)
}
