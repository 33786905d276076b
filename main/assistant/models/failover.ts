import { setTimeout as sleep } from 'node:timers/promises'
import { unlessAborted } from '../../../common/signals.ts'
import type { AssistantMessage } from '../../store/message-records.ts'
import type { Model, ModelRequest } from './model.ts'
import { ModelFailure } from './model-failure.ts'

const BACK_OFF_MS = [500, 1500, 4500]
const LONGEST_WAIT_MS = 3_600_000

const NO_VISION = 'This needs a model that can see, and every model listed has `vision: false`.'

/** One model's standing while a reply is sought. */
type Candidate = {
  readonly model: Model
  attempts: number
  /** When it may next be asked, by `performance.now`. Infinity once it is given up. */
  readyAt: number
  problem?: string
}

/**
 * Asks the first model that is ready, and the next when that one fails. A transient failure is
 * retried after each delay of `backOffMs`. A Retry-After also binds the replies that follow.
 */
export function withFailover(models: readonly Model[], backOffMs = BACK_OFF_MS): Model {
  const resting = new Map<Model, Pick<Candidate, 'readyAt' | 'problem'>>()

  function standingOf(model: Model): Candidate {
    const rest = resting.get(model)
    const stillResting = rest && rest.readyAt > performance.now()
    return { model, attempts: 0, readyAt: 0, ...(stillResting ? rest : {}) }
  }

  function setBack(candidate: Candidate, failure: ModelFailure): void {
    const { transient, retryAfterMs = 0 } = failure.prospect
    const backOff = (transient ? backOffMs[candidate.attempts++] : undefined) ?? Infinity
    const problem = `${candidate.model.name}: ${failure.message}`

    candidate.problem = problem
    candidate.readyAt = performance.now() + Math.max(backOff, retryAfterMs)

    if (retryAfterMs > LONGEST_WAIT_MS) {
      candidate.problem += ` It asks for a wait of ${Math.round(retryAfterMs / 60_000)} minutes.`
      candidate.readyAt = Infinity
    } else if (transient && retryAfterMs > 0) {
      resting.set(candidate.model, { problem, readyAt: performance.now() + retryAfterMs })
    }
  }

  async function seekReply(request: ModelRequest): Promise<AssistantMessage> {
    const candidates = models.filter(({ vision }) => vision || !request.needsVision).map(standingOf)
    if (candidates.length === 0) throw new Error(NO_VISION)

    for (;;) {
      const candidate = await nextReady(candidates, request)
      request.signal.throwIfAborted()

      try {
        const reply = await candidate.model.reply(request)
        return withWarnings(reply, candidates.slice(0, candidates.indexOf(candidate)))
      } catch (error) {
        request.signal.throwIfAborted()
        if (!(error instanceof ModelFailure)) throw error

        setBack(candidate, error)
        request.onText('')
      }
    }
  }

  return {
    name: models.map((model) => model.name).join(', '),
    vision: models.some((model) => model.vision),
    limits: models[0]?.limits ?? {},
    // Stop doesn't wait for work that takes no signal, such as drawing a picture.
    reply: (request) => unlessAborted(seekReply(request), request.signal),
  }
}

/** Models that haven't been asked come first, in order. Throws when all are given up. */
async function nextReady(candidates: Candidate[], request: ModelRequest): Promise<Candidate> {
  const next = candidates.reduce((best, other) => (other.readyAt < best.readyAt ? other : best))
  const problems = candidates.flatMap(({ problem }) => problem ?? []).join(' ')
  const waitMs = next.readyAt - performance.now()

  if (waitMs === Infinity || (request.impatient && next.problem)) throw new Error(problems)

  if (waitMs > 0) {
    request.onWait(`${problems} Trying again in ${Math.ceil(waitMs / 1000)} s.`)
    await sleep(Math.ceil(waitMs), undefined, { signal: request.signal })
  } else if (problems) {
    request.onWait(`${problems} Trying ${next.model.name}.`)
  }
  return next
}

function withWarnings(reply: AssistantMessage, passedOver: Candidate[]): AssistantMessage {
  if (passedOver.length === 0) return reply

  const warnings = passedOver.map(({ problem }) => `${problem} ${reply.model} answered instead.`)
  return { ...reply, warnings: [...warnings, ...(reply.warnings ?? [])] }
}
