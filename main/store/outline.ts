/** What is needed of a whole run, by a reader that takes only some of its steps. */
import { setImmediate as yieldThread } from 'node:timers/promises'
import { NO_ROWS } from './feed.ts'
import { lineageOf, withChildren } from './lineage.ts'
import type { Run } from './records.ts'
import type { Changes } from './rows.ts'
import { BY_HAND } from './run-policy.ts'
import type { Store } from './store.ts'
import type { Table } from './table.ts'

/** So many are searched at a time, which never holds up Stop. */
const STEPS_AT_ONCE = 1000

const LATEST_FRAMES = 100

const LATEST = 'run = ? ORDER BY step DESC, id DESC LIMIT ?'

export const IN_STEPS = 'run = @run AND step >= @from AND step < @to'

const FRAME_IDS = `SELECT id FROM frames WHERE ${IN_STEPS}
  UNION SELECT frame FROM measurements WHERE ${IN_STEPS} AND frame IS NOT NULL
  UNION SELECT value FROM messages, json_each(body, '$.frames') WHERE ${IN_STEPS}`

/** The run and those below it, its inbox and grants, and its latest checkpoint and frames. */
export function outlineOf(store: Store, id: number): Changes {
  return {
    ...NO_ROWS,
    seq: store.seq,
    runs: withChildren(store, store.runs.get(id)),
    inbox: store.inbox.where('run = ? ORDER BY id', id),
    grants: store.grants.where('run = ? ORDER BY id', id),
    checkpoints: store.checkpoints.where(LATEST, id, 1),
    frames: store.frames.where(LATEST, id, LATEST_FRAMES),
  }
}

/** The operator's notes and named checkpoints, and a flow's log. */
export async function landmarksOf(store: Store, id: number): Promise<Changes> {
  const { seq } = store
  const isFlow = store.runs.get(id).presentation.shownAs === 'flow'

  async function search<Row extends { readonly id: number }>(table: Table<Row>, test: string) {
    const found: Row[] = []
    for await (const steps of stepsOf(store, id)) {
      found.push(...table.where(`${IN_STEPS} AND ${test} ORDER BY step, id`, steps))
    }
    return found
  }

  return {
    ...NO_ROWS,
    seq,
    remarks: await search(store.remarks, 'true'),
    checkpoints: await search(store.checkpoints, 'name IS NOT NULL'),
    messages: isFlow ? await search(store.messages, `body ->> 'flow' IS NOT NULL`) : [],
  }
}

/** Of the frames that a run took or refers to, in rising order. */
export async function frameIdsOf(store: Store, id: number): Promise<number[]> {
  const ids = store.inbox.where('run = ?', id).flatMap(({ frames }) => frames)
  const select = store.sql<{ id: number }>(FRAME_IDS)

  for await (const steps of stepsOf(store, id)) {
    for (const frame of store.read(() => select.all(steps))) ids.push(frame.id)
  }
  return ids.sort((a, b) => a - b).filter((each, at) => each !== ids[at - 1])
}

/**
 * The same with those of the runs that do its work, and without the operator's files. The children
 * of a numerical workflow only help it to aim, and are left out but `withAids`.
 */
export async function takenFrameIdsOf(
  store: Store,
  id: number,
  withAids = false,
): Promise<number[]> {
  const takers = (withAids ? withChildren : withWorkers)(store, store.runs.get(id))
  const ofEach = []
  for (const run of takers) ofEach.push(await frameIdsOf(store, run.id))

  const ids = [...new Set(ofEach.flat())].sort((a, b) => a - b)
  const supplied = new Set(store.frames.where('run IS NULL').map((frame) => frame.id))
  return ids.filter((each) => !supplied.has(each))
}

/** In rising order. */
export function frameIdsByHand(store: Store): number[] {
  const select = store.sql<number>(`SELECT id FROM frames WHERE ${BY_HAND} ORDER BY id`)
  return store.read(() => select.pluck().all())
}

function withWorkers(store: Store, run: Run): Run[] {
  const children = run.policy.approval === 'up-front' ? [] : store.runs.where('parent = ?', run.id)
  return [run, ...children.flatMap((child) => withWorkers(store, child))]
}

/** All the steps that a run sees, in stretches, with a rest for the thread after each. */
export async function* stepsOf(store: Store, id: number) {
  for (const { run, before } of lineageOf(store, id)) {
    const [latest] = store.checkpoints.where(LATEST, run, 1)
    const last = Math.min(latest?.step ?? 0, before - 1)

    for (let from = -1; from <= last; from += STEPS_AT_ONCE) {
      const next = from + STEPS_AT_ONCE
      yield { run, from, to: next > last ? before : next }
      await yieldThread()
    }
  }
}
