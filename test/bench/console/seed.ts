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

/** Copies all the steps of a real run, until it has them so many `times`, each further along `axis`. */
export function repeatRun(database, run, { times, axis, size }) {
  const store = new Store(database)
  const [{ step: steps }] = store.calls.where('run = ? ORDER BY step DESC LIMIT 1', run)
  const length = steps + 1
  const rowsOf = (table) => table.where('run = ? ORDER BY id', run)
  const frames = rowsOf(store.frames).map((row) => ({
    ...row,
    planes: store.frames.planesOf(row.id),
  }))
  const history = [store.calls, store.measurements, store.checkpoints]
    .flatMap((table) => rowsOf(table).map((row) => ({ table, row })))
    .filter(({ table, row }) => table !== store.checkpoints || (row.step > 0 && row.step <= length))
    .sort((a, b) => a.row.seq - b.row.seq)

  store.commit(() => {
    store.sql('DELETE FROM checkpoints WHERE run = ? AND step > ?').run(run, length)
    for (let copy = 1; copy < times; copy++) {
      const shift = copy * length
      for (const { id: _, ...frame } of frames) {
        const index = { ...frame.index, [axis]: frame.index[axis] + copy * size }
        store.frames.insert({ ...frame, step: frame.step + shift, index })
      }
      for (const {
        table,
        row: { id: _id, seq: _seq, step, ...row },
      } of history) {
        table.append({ run, step: step + shift }, row)
      }
    }

    const { presentation } = store.runs.get(run)
    if (presentation.frames.sizes) presentation.frames.sizes[axis] = times * size
    store.runs.update(run, { presentation })
  })
  store.close()
}

/** Draws the experiment's one series out to `count` frames. */
export function repeatSeries(database, count) {
  const store = new Store(database)
  const { id, ...last } = store.frames.first('true ORDER BY id DESC')
  const planes = store.frames.planesOf(id)

  store.commit(() => {
    for (let frame = last.index.frame + 1; frame < count; frame++) {
      store.frames.insert({ ...last, planes, index: { frame } })
    }
  })
  store.close()
}

export const FIELD = { width: SIDE, height: SIDE, step: 1 }

export function replyText(round) {
  return `Round ${round}: the edge is **sharper** than before.\n\n- contrast rose by 3%\n- \`z\` stays`
}
