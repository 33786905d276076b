/** Someone may have moved the stage while a run wasn't holding it. */
import type { Difference, Question, Values } from '../store/records.ts'
import { type Caller, NotSent } from '../tools/call-request.ts'
import { agrees } from '../tools/lab-parameter.ts'
import type { ActiveRun } from './active-run.ts'
import { acceptChanges, type Changed, describeChanges, lookAround } from './outside-changes.ts'
import { redefined } from './redefined.ts'
import { latestCheckpoint } from './run-rows.ts'
import { CallFailed, seeThrough } from './see-through.ts'

const QUESTION_KEY = 'moved'

/** Called with the instruments held, before a run that had let go of them acts. */
export async function comeBack(
  run: ActiveRun,
  instruments: readonly string[],
  isApproved: boolean,
): Promise<void> {
  if (run.isNumerical) {
    await reconcile(run)
    run.hasLooked = true
  } else if (run.workflow.opening) {
    await checkChoice(run, instruments, isApproved)
  }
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

async function reconcile(run: ActiveRun): Promise<void> {
  const { store } = run.services

  for (;;) {
    const changed = await lookAround(run)
    const question = questionAbout(run, changed)
    if (question?.body.kind !== 'moved') return

    const { body } = question
    const answer = await run.waitFor(question)
    await run.hold()
    if (answer.kind === 'restore') await restore(run, question, body.differences)

    store.commit(() => {
      acceptChanges(run, answer.kind === 'keep' ? body : { ...body, differences: [] })
      store.questions.spend(question.id)
    })
  }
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
    takeInstruments: () => run.hold(),
    waitOutInterlocks: () => run.waitOutInterlocks(),
  }

  for (const { parameter, was } of differences.toSorted((a, b) => isChoice(a) - isChoice(b))) {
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
