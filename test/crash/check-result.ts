/** The rule on how a run ends: as if it had never been broken off. */
import { isDeepStrictEqual } from 'node:util'
import { breach } from './breach.ts'
import { ONCE_MORE, PASSING } from './model.ts'

const isOwnRun = ({ workflow }) => workflow !== 'call'

/** A call that came to nothing, for a reason other than the limits or a denial. */
export function isSetback({ status, reason }) {
  return ['failed', 'stopped'].includes(status) || (status === 'refused' && PASSING.test(reason))
}

/** All of a finished run that no fault may change. The `excused` calls are left out. */
export function essenceOf(remains, ledger, excused) {
  const { calls, measurements, messages, digests } = remains
  const runs = remains.runs.filter(isOwnRun)
  const frames = remains.frames.filter(({ labels }) => !labels.spoiled)

  const { status, error, result } = runs[0]
  if (status !== 'completed') throw breach('result', `The run has ${status}: ${error}`)

  // A frame that was never finished uses up its id.
  const pixelsOf = (frame) => digests.get(frame) ?? null
  const isDark = ({ id }) => ledger.some((entry) => entry.isDark && entry.digest === pixelsOf(id))
  if (frames.some(isDark)) throw breach('result', 'It has kept a dark frame, unmarked.')

  const isOwn = ({ id, run, status, key }) => {
    const isAside = ['in-doubt', 'skipped'].includes(status) || key.startsWith('restore:')
    return !isAside && !excused.has(id) && runs.some((each) => each.id === run)
  }

  return {
    result: { ...result, frame: pixelsOf(result.frame) },
    runs: runs.map(({ workflow, status }) => `${workflow} ${status}`),
    calls: calls.filter(isOwn).map(({ tool, sent, status }) => ({ tool, sent, status })),
    frames: frames.map(({ id }) => pixelsOf(id)),
    measurements: measurements.map(({ position, values, mark, frame }) => {
      return { position, values, mark, frame: pixelsOf(frame) }
    }),
    conversations: runs.map(({ id }) => {
      const own = messages.filter(({ run }) => run === id).map(({ body }) => body)
      return turnsIn(withoutRepeats(own))
    }),
  }
}

function turnsIn(messages) {
  const roles = messages.map(({ role }) => role)
  return roles.filter((role) => ['user', 'assistant', 'tool'].includes(role)).join(' ')
}

/** Leaves out the replies in which the model asked again for a call, and their results. */
function withoutRepeats(messages) {
  let isRepeat = false
  return messages.filter((message) => {
    if (message.role === 'assistant') isRepeat = JSON.stringify(message).includes(ONCE_MORE)
    return !isRepeat
  })
}

export function checkResult(essence, unbroken) {
  for (const [part, wanted] of Object.entries(unbroken)) {
    if (isDeepStrictEqual(essence[part], wanted)) continue

    const [found, expected] = [essence[part], wanted].map((each) => JSON.stringify(each))
    throw breach('result', `Its ${part}: ${found}\nAn unbroken run's: ${expected}`)
  }
}
