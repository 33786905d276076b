/** Someone may have moved the stage while a run wasn't holding it. */

import { type Caller, type Intent, NotSent } from '../executor/call-request.ts'
import { agrees } from '../executor/lab-parameter.ts'
import type { Difference, Question, Values } from '../store/records.ts'
import type { ActiveRun } from './active-run.ts'
import { CallFailed, seeThrough } from './calls.ts'
import { mayBeInTheDark, safeStateDifferences, UNKNOWN } from './lease/in-the-dark.ts'
import {
  acceptChanges,
  type Changed,
  describeChanges,
  lookAround,
} from './lease/outside-changes.ts'
import { redefined } from './lease/redefined.ts'
import { latestCheckpoint } from './run-rows.ts'

const QUESTION_KEY = 'moved'

/** Called with the instruments held, before a run that had let go of them acts. */
export async function comeBack(run: ActiveRun, instruments: readonly string[], intent: Intent) {
  if (run.isNumerical) {
    await reconcile(run, instruments, () => allChanges(run))
    run.hasLooked = true
    run.hasOnlySlept = false
    return
  }

  // A set measures nothing, and may well be the one that opens the shutter.
  if (!intent.isSet && run.workflow.name === 'outside-agent') await tellOfSafeState(run)
  else if (!intent.isSet) await askAboutSafeState(run, instruments)
  if (run.workflow.opening) await checkChoice(run, instruments, intent.isApproved ?? false)
}

/** Has the operator restore or keep what the safe state has changed. A model is told the rest. */
export async function askAboutSafeState(run: ActiveRun, instruments: readonly string[] = []) {
  // What an interlock has changed is undone, or asked about, once it has cleared.
  if (run.isByHand || run.services.guard.interlocks.reason) return

  await run.surroundings.safety.settled(run.halted)
  const standing = run.services.store.questions.standing(run.id, QUESTION_KEY)
  if (!standing && !mayBeInTheDark(run)) return

  await reconcile(run, instruments, async () => {
    return { differences: await safeStateDifferences(run), labChanged: false }
  })
}

/** An outside agent has an operator of its own, and may be gone by the time that ours answers. */
async function tellOfSafeState(run: ActiveRun): Promise<void> {
  if (!mayBeInTheDark(run) || run.services.guard.interlocks.reason) return

  const changed = { differences: await safeStateDifferences(run), labChanged: false }
  if (changed.differences.length === 0) return

  keep(run, changed)
  throw new NotSent('skipped', `The safe state has been sent. ${describeChanges(changed)}`)
}

async function allChanges(run: ActiveRun): Promise<Changed> {
  const dark = await safeStateDifferences(run)
  const { differences, labChanged } = await lookAround(run)

  const isListed = ({ parameter }: Difference) => dark.some((each) => each.parameter === parameter)
  return { differences: [...differences.filter((each) => !isListed(each)), ...dark], labChanged }
}

/** Skips a call that the model chose before its instruments changed. Approval excuses only a move. */
async function checkChoice(run: ActiveRun, instruments: readonly string[], isApproved: boolean) {
  const { toolbox } = run.services
  const [other] = redefined(run.services, run.id, instruments)
  if (other) throw new NotSent('skipped', `The lab file has changed ${other} since this was asked.`)

  const changed = await lookAround(run)
  run.hasLooked = describeChanges(changed) === ''

  const differences = changed.differences.filter(({ parameter }) => {
    return instruments.includes(toolbox.parameter(parameter).instrument)
  })
  const news = describeChanges({ ...changed, differences })
  if (news && !isApproved) throw new NotSent('skipped', news)
}

async function reconcile(
  run: ActiveRun,
  instruments: readonly string[],
  look: () => Promise<Changed>,
): Promise<void> {
  const { store } = run.services
  const takesInstruments = run.isNumerical || instruments.length > 0

  for (;;) {
    const question = questionAbout(run, await look())
    if (question?.body.kind !== 'moved') return

    const { body } = question
    const answer = await run.waitFor(question)
    await run.surroundings.safety.settled(run.halted)
    if (takesInstruments) await run.hold(instruments)
    if (answer.kind === 'restore') await restore(run, question, body.differences)

    store.commit(() => {
      keep(run, answer.kind === 'keep' ? body : { ...body, differences: [] })
      store.questions.spend(question.id)
    })
  }
}

function keep(run: ActiveRun, changed: Changed): void {
  const { store } = run.services
  const parameters = changed.differences.map(({ parameter }) => parameter)

  store.commit(() => {
    acceptChanges(run, changed)
    store.safeStateChanges.settle(run.root, parameters)
  })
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
async function restore(run: ActiveRun, question: Question, differences: readonly Difference[]) {
  const isChoice = ({ was }: Difference) => Number(typeof was === 'string')
  const caller: Caller = {
    sponsors: run.sponsors,
    folder: run.folder,
    stopped: run.stopped,
    halted: run.halted,
    waitFor: (asked) => run.waitFor(asked),
    takeInstruments: async () => (run.isNumerical ? run.hold() : undefined),
    waitUntilClear: () => run.waitUntilClear(),
  }

  const known = differences.filter(({ was }) => was !== UNKNOWN)
  for (const { parameter, was } of known.toSorted((a, b) => isChoice(a) - isChoice(b))) {
    const { instrument, name } = run.services.toolbox.parameter(parameter)
    const place = { run: run.id, step: question.step, key: `restore:${question.id}:${parameter}` }
    const input: Values = { [name]: was }
    const request = { ...place, tool: `${instrument}.set`, input, askedBy: 'operator' } as const

    const call = await seeThrough(run, request, caller)
    if (call.status === 'succeeded') continue

    // What was refused would be refused again, so resuming must offer the choice afresh.
    if (call.startedAt === null) run.services.store.questions.spend(question.id)
    throw new CallFailed(call)
  }
}
