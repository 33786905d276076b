/** The rule on how a run ends: as if it had never been broken off. */
import { isDeepStrictEqual } from 'node:util'
import { breach } from './breach.ts'

/** All of a finished run that no kill may change. */
export function essenceOf({ runs, calls, measurements, messages, frames, digests, strayPixels }) {
  const { status, error, result } = runs[0]
  if (status !== 'completed') throw breach('result', `The run has ${status}: ${error}`)
  if (strayPixels.length > 0) throw breach('intact', 'Pixels were left that belong to no frame.')

  // A frame that was never finished uses up its id.
  const pixelsOf = (frame) => digests.get(frame) ?? null
  const isOwn = ({ status, key }) => status !== 'in-doubt' && !key.startsWith('restore:')

  return {
    result: { ...result, frame: pixelsOf(result.frame) },
    runs: runs.map(({ workflow, status }) => `${workflow} ${status}`),
    calls: calls.filter(isOwn).map(({ tool, sent, status }) => ({ tool, sent, status })),
    frames: frames.map(({ id }) => pixelsOf(id)),
    measurements: measurements.map(({ position, values, mark, frame }) => {
      return { position, values, mark, frame: pixelsOf(frame) }
    }),
    conversations: runs.map(({ id }) => turnsIn(messages.filter(({ run }) => run === id))),
  }
}

function turnsIn(messages) {
  const roles = messages.map(({ body }) => body.role)
  return roles.filter((role) => ['user', 'assistant', 'tool'].includes(role)).join(' ')
}

export function checkResult(essence, unbroken) {
  for (const [part, wanted] of Object.entries(unbroken)) {
    if (isDeepStrictEqual(essence[part], wanted)) continue

    const [found, expected] = [essence[part], wanted].map((each) => JSON.stringify(each))
    throw breach('result', `Its ${part}: ${found}\nAn unbroken run's: ${expected}`)
  }
}
