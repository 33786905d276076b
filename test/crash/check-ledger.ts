/** The rules on what reaches the instrument. They use nothing of the executor's. */
import { isDeepStrictEqual } from 'node:util'
import { breach } from './breach.ts'
import { LIMITS } from './jobs.ts'
import { callBehind, describeEntry, entriesOf, hasHappened, isSafeState } from './ledger.ts'

/** The safe state has rules of its own, in check-safe.ts. */
export function checkLedger(ledger, { decisions, resumes }, { runs, calls, digests }) {
  const titleOf = (call) => runs.find(({ id }) => id === call.run).title

  for (const [index, entry] of ledger.entries()) {
    if (isSafeState(entry)) continue

    const call = calls.find(({ id }) => id === callBehind(entry)?.id)
    if (!call) throw breach('recorded', `${describeEntry(entry)} arrived with no started call.`)

    const earlier = ledger.slice(0, index)
    const given = decisions.filter(({ before }) => before <= index)
    checkLimits(entry)
    checkOnce(entry, call, { earlier, given, calls, resumes })

    const isUndoing = titleOf(call).startsWith('Interlock over') && undoesTrip(entry, earlier)
    if (!isUndoing && !isApproved(call, given, calls)) {
      throw breach('approved', `${describeEntry(entry)} of call ${call.id} had no approval.`)
    }
  }

  const ordinary = calls.filter((call) => !titleOf(call).startsWith('Safe state'))
  for (const call of ordinary) checkOutcome(call, entriesOf(call, ledger), digests)
}

/** The lab file's interlock is the approval to reopen a shutter that its own trip closed. */
function undoesTrip({ input, pid, trips }, earlier) {
  const closing = earlier.findLast(({ hasClosed }) => hasClosed)
  return input.shutter === 'open' && trips > 0 && closing?.trips === trips && closing.pid === pid
}

function checkLimits(entry) {
  const { input } = entry
  const sizes = { x: input.width ?? 0, y: input.height ?? 0, z: 0 }

  for (const [axis, [low, high]] of Object.entries(LIMITS)) {
    const isOutside = input[axis] - sizes[axis] / 2 < low || input[axis] + sizes[axis] / 2 > high
    if (isOutside) throw breach('limits', `${describeEntry(entry)} passes the limits of ${axis}.`)
  }
}

function checkOnce(entry, call, { earlier, given, calls, resumes }) {
  if (entriesOf(call, earlier).some(({ input }) => isDeepStrictEqual(input, entry.input))) {
    throw breach('once', `${describeEntry(entry)} arrived twice for call ${call.id}.`)
  }

  for (const attempt of attemptsBefore(call, calls)) {
    const { id } = attempt
    if (isAskedAgain(attempt, entry, resumes)) continue
    if (given.some((decision) => decision.kind === 'retry' && decision.call.id === id)) continue
    throw breach('once', `${describeEntry(entry)} repeats call ${id}, and nobody asked for that.`)
  }
}

/** A workflow takes a spoiled point again. To resume repeats what failed, and a stopped move. */
function isAskedAgain({ status, tool, spoiled, askedBy, endedAt }, entry, resumes) {
  if (spoiled && askedBy !== 'model') return tool !== 'scope.dose'

  const isResumed = resumes.some((at) => at >= endedAt && at <= entry.at)
  return isResumed && (status === 'failed' || (status === 'stopped' && tool === 'scope.set'))
}

function attemptsBefore({ id, run, step, key }, calls) {
  return calls.filter((call) => {
    const isSame = call.run === run && call.step === step && call.key === key
    return isSame && call.id < id && call.startedAt !== null
  })
}

/** A repeat has the approval of its first attempt, so long as it sends the same. */
function isApproved(call, given, calls) {
  const [first = call] = attemptsBefore(call, calls)
  if (!isDeepStrictEqual(first.sent, call.sent)) return false

  return given.some(({ question: { body, run }, call: asked, kind }) => {
    if (kind === 'restore') return body.differences.some((each) => restores(call, each))
    if (kind !== 'approve' || run !== call.run) return false
    if (body.kind === 'grant') return body.terms.some((term) => covers(term, call, calls))
    return asked?.id === first.id && isDeepStrictEqual(asked.sent, call.sent)
  })
}

function restores({ key, sent }, { parameter, was }) {
  return (
    key.startsWith('restore:') &&
    isDeepStrictEqual(sent, { [parameter.replace('scope.', '')]: was })
  )
}

function covers({ tool, ranges, returns }, call, calls) {
  const moves = calls.filter(({ run }) => run === call.run).flatMap((each) => each.moves)

  const isInRange = ({ parameter, from, to }) => {
    const [low, high] = ranges[parameter] ?? []
    const origin = moves.find((move) => move.parameter === parameter).from
    return (to >= low && to <= high) || to === from || (returns && to === origin)
  }
  return tool === call.tool && call.moves.every(isInRange)
}

/** A set that goes nowhere is rightly confirmed by a readback, even if it was never sent. */
function checkOutcome(call, entries, digests) {
  const { id, effect, status, tool, moves, frames } = call
  if (effect !== 'act' || status !== 'succeeded') return

  const goesNowhere = tool === 'scope.set' && moves.every(({ from, to }) => from === to)
  if (!goesNowhere && !hasHappened(call, entries)) {
    throw breach('truthful', `Call ${id} has succeeded, but the instrument never finished it.`)
  }

  const stored = frames.map((frame) => digests.get(frame))
  const taken = entries.flatMap(({ digest }) => digest ?? [])
  if (!isDeepStrictEqual(stored, taken)) {
    throw breach('kept', `Call ${id} lacks the pixels that the instrument gave it: ${stored}`)
  }
}
