/** A run takes its instruments before it acts, and deals with whatever has changed without it. */
import { unlessAborted } from '../../common/signals.ts'
import { NotSent } from '../executor/call-request.ts'
import { agrees, isTarget } from '../executor/lab-parameter.ts'
import type { Need } from '../executor/pending-call.ts'
import type { Difference, Question, Values } from '../store/records.ts'
import type { ActiveRun } from './active-run.ts'
import { CallFailed, completeCall } from './calls.ts'
import { type Changed, describeChanges } from './lease/readbacks.ts'
import { isRestorable } from './lease/safe-state-changes.ts'
import { takeAfterRelatives } from './relatives.ts'
import { latestCheckpoint } from './run-rows.ts'

const QUESTION_KEY = 'moved'

/** Resolves when the run may act on these instruments and those of its grant. May throw NotSent. */
export async function takeInstruments(run: ActiveRun, need: Need = { instruments: [] }) {
  const { lease, policy } = run
  refuseIfInUse(run, need.instruments)

  // An interlock's safe state would otherwise be asked about, though it is about to be undone.
  const isAffected = policy.ledBy !== 'operator' && run.services.guard.hasSafeState
  if (isAffected) await run.surroundings.safety.settled(run.halted)
  if (policy.lease === 'run' && !lease.isCurrent) await run.waitOutInterlocks()

  await takeAfterRelatives(run, need.instruments)

  // A shutter that live view holds open must not be taken for how the run found things.
  const live = policy.lease === 'run' && run.services.executor.liveView
  if (live) await unlessAborted(live.endFor(run.id, lease.instruments), run.halted)
  if (!lease.isCurrent) await run.share(() => dealWithChanges(run, need))
}

/** Has the operator restore or keep what the safe state has changed. */
export async function askAboutSafeState(run: ActiveRun, instruments: readonly string[] = []) {
  // What an interlock has changed is undone, or asked about, once it has cleared.
  if (run.services.guard.interlocks.reason) return

  await run.surroundings.safety.settled(run.halted)
  const standing = run.services.store.questions.standing(run.id, QUESTION_KEY)
  if (!standing && !run.lease.mayBeInTheDark) return

  await askUntilSettled(run, instruments, async () => {
    return { differences: await run.lease.lookForDark(), labChanged: false }
  })
}

/** A single call that was made an hour after the click would be a surprise. */
function refuseIfInUse({ policy, lease }: ActiveRun, instruments: readonly string[]): void {
  const user = policy.lease === 'call' && !policy.background && lease.longUserOf(instruments)
  if (!user) return

  const advice = policy.ledBy === 'outside-agent' ? 'Wait for its end' : 'Pause or stop it first'
  throw new NotSent('refused', `Run ${user} is using ${instruments.join(' or ')}. ${advice}.`)
}

async function dealWithChanges(run: ActiveRun, need: Need): Promise<void> {
  const { lease, ledBy } = run.policy
  if (lease === 'run') {
    await askUntilSettled(run, need.instruments, () => allChanges(run))
    return run.lease.confirm()
  }

  // A set measures nothing, and may well be the one that opens the shutter.
  if (!need.isSet && ledBy === 'outside-agent') await tellOfSafeState(run)
  else if (!need.isSet && ledBy !== 'operator') await askAboutSafeState(run, need.instruments)
  if (ledBy === 'model') await skipIfOutdated(run, need)
}

/** An outside agent has an operator of its own, and may be gone by the time that ours answers. */
async function tellOfSafeState({ lease, services }: ActiveRun): Promise<void> {
  if (!lease.mayBeInTheDark || services.guard.interlocks.reason) return

  const changed = { differences: await lease.lookForDark(), labChanged: false }
  if (changed.differences.length === 0) return

  lease.keep(changed)
  throw new NotSent('skipped', describeChanges(changed))
}

/** Skips a call that a model chose before its instruments changed. Approval excuses only a move. */
async function skipIfOutdated({ lease, services }: ActiveRun, { instruments, isApproved }: Need) {
  const [other] = lease.redefined(instruments)
  if (other) throw new NotSent('skipped', `The lab file has changed ${other} since this was asked.`)

  const changed = await lease.look()
  if (describeChanges(changed) === '') lease.confirm()

  const differences = changed.differences.filter(({ parameter }) => {
    return instruments.includes(services.toolbox.parameter(parameter).instrument)
  })
  const news = describeChanges({ ...changed, differences })
  if (news && !isApproved) throw new NotSent('skipped', news)
}

async function allChanges({ lease }: ActiveRun): Promise<Changed> {
  const dark = await lease.lookForDark()
  const { differences, labChanged } = await lease.look()

  const isListed = ({ parameter }: Difference) => dark.some((each) => each.parameter === parameter)
  return { differences: [...differences.filter((each) => !isListed(each)), ...dark], labChanged }
}

/** Asks whether to restore or keep what `look` finds, until it finds nothing. */
async function askUntilSettled(
  run: ActiveRun,
  instruments: readonly string[],
  look: () => Promise<Changed>,
): Promise<void> {
  const { store } = run.services
  const hadInstruments = run.policy.lease === 'run' || instruments.length > 0
  const takeAgain = async () => (hadInstruments ? run.lease.take(instruments) : undefined)

  for (;;) {
    const question = questionAbout(run, await look())
    if (question?.body.kind !== 'moved') return

    const answer = await run.waitFor(question)
    const body = lastShown(run, question) ?? question.body
    await run.surroundings.safety.settled(run.halted)
    await takeAgain()
    if (answer.kind === 'restore') await restore(run, question, body.differences, takeAgain)

    store.commit(() => {
      run.lease.keep(answer.kind === 'keep' ? body : { ...body, differences: [] })
      store.questions.spend(question.id)
    })
  }
}

/** Its card has followed the instruments while it waited. */
function lastShown({ services }: ActiveRun, { id }: Question): Changed | undefined {
  const { body } = services.store.questions.get(id)
  return body.kind === 'moved' ? body : undefined
}

/** An answer already given stands. An open question stands only while it is still true. */
function questionAbout(run: ActiveRun, changed: Changed): Question | undefined {
  const { store } = run.services
  const text = describeChanges(changed)
  const standing = store.questions.standing(run.id, QUESTION_KEY)
  if (standing?.status === 'answered' || (standing && isAbout(run, standing, changed))) {
    return standing
  }

  if (standing) store.questions.withdraw(standing.id)
  if (!text) return undefined

  const body = { kind: 'moved', ...changed } as const
  return store.questions.ask(latestCheckpoint(store, run.id), { key: QUESTION_KEY, text, body })
}

function isAbout(run: ActiveRun, { body }: Question, changed: Changed): boolean {
  if (body.kind !== 'moved' || body.labChanged !== changed.labChanged) return false

  const isListed = ({ parameter, now }: Difference) =>
    body.differences.some(
      (listed) =>
        listed.parameter === parameter &&
        agrees(run.services.toolbox.parameter(parameter), listed.now, now),
    )
  return (
    body.differences.length === changed.differences.length && changed.differences.every(isListed)
  )
}

/** Moves come before choices, so that a shutter opens only once the sample is back in place. */
async function restore(
  run: ActiveRun,
  question: Question,
  differences: readonly Difference[],
  takeAgain: () => Promise<void>,
): Promise<void> {
  const isChoice = ({ was }: Difference) => Number(typeof was === 'string')
  const known = differences.filter(isRestorable).filter(({ parameter, was }) => {
    return isTarget(run.services.toolbox.parameter(parameter), was)
  })

  for (const { parameter, was } of known.toSorted((a, b) => isChoice(a) - isChoice(b))) {
    const { instrument, name } = run.services.toolbox.parameter(parameter)
    const place = { run: run.id, step: question.step, key: `restore:${question.id}:${parameter}` }
    const input: Values = { [name]: was }
    const request = { ...place, tool: `${instrument}.set`, input, askedBy: 'operator' } as const

    const call = await completeCall(run, request, takeAgain)
    if (call.status === 'succeeded') continue

    // What was refused would be refused again, so resuming must offer the choice afresh.
    if (call.startedAt === null) run.services.store.questions.spend(question.id)
    throw new CallFailed(call)
  }
}
