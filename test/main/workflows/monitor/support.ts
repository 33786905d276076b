import { expect } from 'vitest'

export function until(condition) {
  return expect.poll(condition, { interval: 5 }).toBeTruthy()
}

export function alertsOf({ store }, { id }) {
  const urgent = store.messages.where(`run = ? AND body ->> 'urgent' ORDER BY id`, id)
  return urgent.map(({ body }) => body.text)
}

export function childrenOf({ store }, { id }) {
  return store.runs.where('parent = ? ORDER BY id', id)
}

/** When the run will take its next turn, once it has taken so many. */
export async function dueAfter({ store }, { id }, turns) {
  const checkpoint = () => store.checkpoints.first('run = ? AND step = ?', id, turns)
  await until(checkpoint)
  return checkpoint().state.rhythm.due
}
