import { isDeepStrictEqual } from 'node:util'
import { unlessAborted } from '../../common/signals.ts'
import { Denied } from '../executor/approvals.ts'
import type { CallRequest, Sender } from '../executor/call-request.ts'
import { askAbout } from '../executor/doubts.ts'
import type { Need, PendingCall } from '../executor/pending-call.ts'
import type { Call } from '../store/records.ts'
import type { ActiveRun } from './active-run.ts'
import { whyOutdated } from './cards.ts'

/** A call that is spoiled this often may be what trips the interlock. */
const MOST_SPOILED = 5

/** A call that a workflow can't go on without did not succeed. */
export class CallFailed extends Error {
  override readonly name = 'CallFailed'
  readonly call: Call

  constructor(call: Call) {
    super(call.reason ?? `${call.summary}: ${call.status}.`)
    this.call = call
  }
}

/** Resolves when the run may act on a call's instruments. May throw NotSent. */
export type TakeInstruments = (need: Need) => Promise<void>

/**
 * Takes a call to its last outcome: hands back the stored one if it has finished, makes an attempt
 * if it hasn't, and makes another only where the rules or the operator say so.
 */
export async function completeCall(
  run: ActiveRun,
  request: CallRequest,
  take: TakeInstruments,
): Promise<Call> {
  const { store, executor } = run.services
  let call = await storedAttempt(run, request)

  while (!call || call.status === 'awaiting-approval' || (await isToBeRepeated(run, call))) {
    const pending: PendingCall = executor.begin(request, senderOf(run, request), call)
    call = await attempt(run, pending, take).catch((error: unknown) => pending.giveUp(error))
    if (call.status !== 'succeeded') run.stopped.throwIfAborted()
  }
  return store.calls.get(call.id)
}

async function attempt(run: ActiveRun, call: PendingCall, take: TakeInstruments): Promise<Call> {
  const question = await call.check()
  if (question) {
    await run.waitFor(question)
    call.hear(question)
  }

  for (;;) {
    // Taken first, so that a safe state which comes while the run looks around isn't missed.
    const interruption = interruptionOf(run)
    if (call.needs) await take(call.needs)
    if (call.needs?.isShared) run.lease.release()

    const news = question && (await unlessAborted(whyOutdated(run.services, question), run.halted))
    if (news) call.voidApproval(news)

    const outcome = await call.send(interruption)
    if (outcome) return outcome
    await run.waitUntilClear()
  }
}

/** An interlock that clears on the call's way to its instrument has yet to undo its safe state. */
function interruptionOf({ services: { guard }, policy }: ActiveRun): AbortSignal {
  const { reason } = guard.interlocks
  return reason && policy.ledBy !== 'operator' ? AbortSignal.abort(reason) : guard.nextInterruption
}

/** What the operator asks within an agent's run, such as a restoring, is not the agent's call. */
function senderOf(run: ActiveRun, { askedBy, grantedTo = run.id }: CallRequest): Sender {
  const { sponsors, folder, stopped, halted } = run
  const from = sponsors.findIndex((sponsor) => sponsor.run === grantedTo)
  if (from > 0) return { sponsors: sponsors.slice(from), folder, stopped, halted }
  return askedBy === 'operator' ? { sponsors, folder, stopped, halted } : run
}

export function latestAttempt(run: ActiveRun, { step, key }: CallRequest): Call | undefined {
  const condition = 'run = ? AND step = ? AND key = ? ORDER BY id DESC'
  return run.services.store.calls.first(condition, run.id, step, key)
}

async function storedAttempt(run: ActiveRun, request: CallRequest): Promise<Call | undefined> {
  const call = latestAttempt(run, request)
  if (!call) return undefined

  const asked = JSON.parse(JSON.stringify(request.input))
  if (call.tool === request.tool && isDeepStrictEqual(call.asked, asked)) return call

  await confirmDivergence(run, request, call)
  return undefined
}

async function confirmDivergence(run: ActiveRun, request: CallRequest, call: Call): Promise<void> {
  const { store } = run.services
  const question = store.questions.ask(request, {
    key: `diverged:${call.id}`,
    text:
      `Before it was interrupted, this step asked for "${call.summary}" (${call.status}). ` +
      `It now asks for ${request.tool} ${JSON.stringify(request.input)} instead. Go on with that?`,
    body: { kind: 'diverged' },
    call: call.id,
  })

  const answer = await run.waitFor(question)
  if (answer.kind === 'approve') return

  store.questions.spend(question.id)
  throw new Denied('The operator would not let the step go on with a different call.')
}

async function isToBeRepeated(run: ActiveRun, call: Call): Promise<boolean> {
  const { store } = run.services
  if (call.status === 'succeeded') return false

  // An outside agent is told at once, since it may be gone by the time that the operator answers.
  if (call.askedBy === 'agent') return false
  if (call.status === 'in-doubt') return useRetake(run, call) || operatorRepeats(run, call)

  // Resuming a failed run is the operator's request to try again what made it fail.
  if (store.runs.get(run.id).failedCall === call.id) return true

  if (call.spoiled) return call.askedBy === 'workflow' && isToBeRetaken(run, call)

  // A model is told what Stop cut short, and decides for itself.
  if (call.askedBy === 'model') return false
  if (call.status !== 'stopped') return call.status === 'skipped'

  const isHarmless = call.effect === 'read' || kindOf(run, call) === 'set'
  return isHarmless || operatorRepeats(run, call)
}

/** The lab file's interlock is the request to take a spoiled point again, and nothing else. */
async function isToBeRetaken(run: ActiveRun, call: Call): Promise<boolean> {
  const { store } = run.services
  const condition = 'run = ? AND step = ? AND key = ? AND spoiled'
  const spoiled = store.calls.where(condition, call.run, call.step, call.key)

  const kind = kindOf(run, call)
  const isPoint =
    kind === 'set' || call.effect === 'read' || (call.needsResult && kind !== 'series')
  return (isPoint && spoiled.length < MOST_SPOILED) || operatorRepeats(run, call)
}

async function operatorRepeats(run: ActiveRun, call: Call): Promise<boolean> {
  const answer = await run.waitFor(askAbout(run.services.store, call))
  return answer.kind === 'retry'
}

/** Answers the doubt about an acquisition from a grant's retakes, if any is left. */
function useRetake(run: ActiveRun, call: Call): boolean {
  const { store, grants } = run.services
  const question = askAbout(store, call)
  if (question.status !== 'open' || kindOf(run, call) !== 'acquisition') return false

  return store.commit(() => {
    const isGranted = grants.useRetake(run.sponsors, call)
    if (isGranted) store.questions.answer(question.id, { kind: 'retry', byGrant: true })
    return isGranted
  })
}

/** Undefined if the tool has gone, as with a server that died. Its call must still be asked about. */
function kindOf({ services }: ActiveRun, call: Call) {
  return services.toolbox.tools.find(({ name }) => name === call.tool)?.kind
}
