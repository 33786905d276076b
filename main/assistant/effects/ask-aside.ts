import type { AssistantMessage } from '../../store/message-records.ts'
import { recordModelCall } from '../../store/model-tables.ts'
import type { Store } from '../../store/store.ts'
import type { Place } from '../../store/table.ts'
import type { Model, ModelRequest } from '../models/model.ts'

/** A question to a model that the run can do without, and so is never retried or waited long for. */
export type AskAside = (
  question: Pick<ModelRequest, 'instructions' | 'history' | 'tools'>,
) => Promise<AssistantMessage>

const PATIENCE_SECONDS = 30

/** Its cost is counted with the run at `place`. Undefined if the lab has no model. */
export function asideFor(
  { model, picture }: { readonly model: Model | undefined } & Pick<ModelRequest, 'picture'>,
  store: Store,
  place: Place,
  stopped: AbortSignal,
): AskAside | undefined {
  if (!model) return undefined

  return async (question) => {
    const timeout = AbortSignal.timeout(PATIENCE_SECONDS * 1000)
    const asking = model.reply({
      ...question,
      impatient: true,
      picture,
      signal: AbortSignal.any([stopped, timeout]),
      onAttempt: (attempt) => recordModelCall(store, place, { ...attempt, purpose: 'filing' }),
      onText() {},
      onWait() {},
    })

    return asking.catch((error: unknown) => {
      const isLate = timeout.aborted
      throw isLate ? new Error(`${model.name} gave no answer within ${PATIENCE_SECONDS} s.`) : error
    })
  }
}
