import type { History } from '../../store/history.ts'
import type { Message } from '../../store/message-records.ts'
import type { Model } from './model.ts'

const PATIENCE_SECONDS = 60

const GREETING: Message = {
  ...{ id: 1, run: 0, step: 0, seq: 0, at: 0 },
  body: { role: 'user', text: 'Reply with the one word "ready".', frames: [] },
}

const HISTORY: History = {
  opening: () => GREETING,
  newestFirst: () => [GREETING],
  firstWithFrames: () => [],
  lastWithFrames: () => [],
}

export type ModelTrial = { readonly reply: string; readonly ms: number }

/** Asks a model for one word. Throws the reason if it gives no reply. */
export async function tryModel(model: Model): Promise<ModelTrial> {
  const timeout = AbortSignal.timeout(PATIENCE_SECONDS * 1000)
  const start = performance.now()

  try {
    const { text } = await model.reply({
      instructions: 'This is a test of the connection.',
      history: HISTORY,
      tools: [],
      signal: timeout,
      picture: () => Promise.reject(new Error('The test has no pictures.')),
      onText() {},
      onWait() {},
    })
    return { reply: text, ms: performance.now() - start }
  } catch (error) {
    if (timeout.aborted) throw new Error(`${model.name} gave no reply in ${PATIENCE_SECONDS} s.`)
    throw error
  }
}
