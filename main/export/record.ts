/** The whole record as JSON Lines: the rows as the database has them, each with its `type`. */
import { join } from 'node:path'
import { asObject, isJsonObject, type JsonObject } from '../../common/json.ts'
import { IN_SEGMENT } from '../store/lineage.ts'
import { RECORD_FILE } from './file-names.ts'
import { jsonLine } from './formats/json-lines.ts'
import { type Event, inOrder, typed } from './history.ts'
import type { Snapshot } from './snapshot.ts'
import { writeText } from './text-file.ts'

/** Rises when a field is removed or changes its meaning. */
const FORMAT = 1

/** The sections of a lab file that say what was allowed. Others may hold a key, under any name. */
const RULES = ['limits', 'maxStep', 'budget', 'approval', 'interlocks', 'safeState', 'readOnly']

export function writeRecord(snapshot: Snapshot, folder: string): Promise<void> {
  return writeText(join(folder, RECORD_FILE), linesOf(snapshot))
}

function* linesOf(snapshot: Snapshot): Generator<string> {
  for (const row of rowsOf(snapshot)) yield jsonLine(row)
}

function* rowsOf(snapshot: Snapshot): Generator<object> {
  const { store, run, runs, at } = snapshot
  yield { type: 'export', format: FORMAT, run: run.id, at, experiment: store.experiment }

  for (const id of new Set(runs.flatMap(({ lab, lastLab }) => [lab, lastLab]))) {
    yield { type: 'lab', id, ...rulesOf(store.lab(id)) }
  }
  yield* typed('run', runs)
  for (const { id } of runs) yield* typed('grant', store.grants.iterate('run = ? ORDER BY id', id))

  yield* inOrder<Event>([
    typed('message', snapshot.rows(store.messages)),
    typed('call', snapshot.rows(store.calls)),
    typed('model-call', snapshot.rows(store.modelCalls)),
    typed('question', snapshot.rows(store.questions)),
    typed('note', snapshot.rows(store.remarks)),
    typed('blackboard', snapshot.rows(store.boardWrites)),
    typed('checkpoint', snapshot.rows(store.checkpoints)),
    typed('measurement', snapshot.rows(store.measurements)),
  ])

  yield* typed('consultation', consultationsIn(snapshot))
  yield* typed('inbox', store.inbox.iterate('run = ? AND NOT delivered ORDER BY id', run.id))
  yield* typed('frame', snapshot.frames())
  yield* typed('spectrum', spectraIn(snapshot))
  yield* typed('caption', captionsIn(snapshot))
}

function* spectraIn({ store, spectra }: Snapshot): Generator<object> {
  for (const { id } of spectra.flatMap(({ members }) => members)) yield store.spectra.get(id)
}

/** What a model that can see said of a frame, for one that can't. */
function* captionsIn({ store, frameIds }: Snapshot): Generator<object> {
  const select = store.sql<object>('SELECT frame, model, text FROM captions WHERE frame = ?')
  for (const frame of frameIds) yield* select.all(frame)
}

/** What a model answered when a workflow asked it about a frame. */
function* consultationsIn({ store, parts }: Snapshot): Generator<object> {
  const select = store.sql<{ run: number; step: number; result: string }>(
    `SELECT run, step, result FROM effects WHERE ${IN_SEGMENT} AND key LIKE '%consultation%'`,
  )

  for (const segment of parts.flatMap(({ segments }) => segments)) {
    for (const { run, step, result } of select.iterate(segment)) {
      yield { run, step, answer: JSON.parse(result) }
    }
  }
}

function rulesOf(lab: JsonObject): JsonObject {
  const drivers = Object.entries(asObject(lab.instruments)).map(([name, options]) => [
    name,
    { driver: isJsonObject(options) ? options.driver : null },
  ])
  const rules = RULES.map((section) => [section, lab[section]])
  return { instruments: Object.fromEntries(drivers), ...Object.fromEntries(rules) }
}
