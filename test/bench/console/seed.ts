import { Store } from '../../../main/store/store.ts'

const SIDE = 32

/** Draws a conversation of one real round out to `rounds`, by copying that round's rows. */
export function lengthen(database, run, { rounds, frames, otherRuns }) {
  const store = new Store(database)
  const copyOf = (table, condition) => {
    const { id: _id, seq: _seq, step: _step, ...row } = table.first(`run = ? AND ${condition}`, run)
    return row
  }
  const reply = copyOf(store.messages, `body ->> 'role' = 'assistant'`)
  const result = copyOf(store.messages, `body ->> 'role' = 'tool'`)
  const call = copyOf(store.calls, 'true')
  const frame = copyOf(store.frames, 'true')
  const checkpoint = copyOf(store.checkpoints, 'step = 1')
  const first = store.checkpoints.first('run = ? ORDER BY step DESC', run).step
  const planes = store.frames.planesOf(call.frames[0])

  store.commit(() => {
    for (let round = 0; round < rounds; round++) {
      const place = { run, step: first + round }
      const hasFrame =
        Math.floor(((round + 1) * frames) / rounds) > Math.floor((round * frames) / rounds)
      const taken = hasFrame ? [store.frames.insert({ ...frame, ...place, planes }).id] : []

      store.messages.append(place, { body: { ...reply.body, text: replyText(round) } })
      store.calls.append(place, { ...call, frames: taken })
      store.messages.append(place, { body: { ...result.body, frames: taken } })
      store.checkpoints.append({ run, step: place.step + 1 }, checkpoint)
    }

    const { id: _, ...row } = store.runs.get(run)
    for (let site = 0; site < otherRuns; site++)
      store.runs.insert({ ...row, title: `Site ${site}` })
  })
  store.close()
}

export const FIELD = { width: SIDE, height: SIDE, step: 1 }

export function replyText(round) {
  return `Round ${round}: the edge is **sharper** than before.\n\n- contrast rose by 3%\n- \`z\` stays`
}
