/** A flow as it was run: its text, each task's output, and its log. */
import { join } from 'node:path'
import { type Json, valueAt } from '../../common/json.ts'
import { csvLine } from '../../common/text/csv.ts'
import type { FlowEvent } from '../store/message-records.ts'
import { FLOW_FOLDER, nameMaker } from './file-names.ts'
import type { Snapshot } from './snapshot.ts'
import { writeText } from './text-file.ts'

type Logged = FlowEvent & { readonly at: number; readonly text: string }

export async function writeFlow(snapshot: Snapshot, folder: string): Promise<void> {
  const text = flowTextOf(snapshot)
  if (text === undefined) return

  const write = (name: string, pieces: Iterable<string>) =>
    writeText(join(folder, FLOW_FOLDER, name), pieces)

  await write('flow.yaml', [text])
  await write('decisions.csv', decisionLines(snapshot))
  for (const { file, output } of outputsIn(snapshot)) await write(file, [outputText(output), '\n'])
}

/** Undefined unless the run is a flow that has been read or planned. */
export function flowTextOf({ store, run }: Snapshot): string | undefined {
  if (run.presentation.shownAs !== 'flow') return undefined

  const text = valueAt(store.checkpoints.first('run = ? ORDER BY step DESC', run.id)?.state, 'text')
  return typeof text === 'string' ? text : undefined
}

/** One for each time that a task completed, with a file's name within the flow's folder. */
export function* outputsIn(snapshot: Snapshot) {
  let count = 0

  for (const { task, kind, at, output = null } of logOf(snapshot)) {
    if (kind !== 'completed') continue

    const name = `${String(++count).padStart(3, '0')}-${nameMaker()(task)}`
    yield {
      task,
      at,
      output,
      file: `outputs/${name}.${typeof output === 'string' ? 'txt' : 'json'}`,
    }
  }
}

function outputText(output: Json): string {
  return typeof output === 'string' ? output : JSON.stringify(output, null, 2)
}

function* decisionLines(snapshot: Snapshot): Generator<string> {
  yield csvLine(['time', 'task', 'event', 'run', 'to', 'text'])

  for (const { at, task, kind, child, to, text } of logOf(snapshot)) {
    yield csvLine([new Date(at).toISOString(), task, kind, child, to, text])
  }
}

function* logOf(snapshot: Snapshot): Generator<Logged> {
  for (const { at, body } of snapshot.rows(snapshot.store.messages, `body -> 'flow' NOT NULL`)) {
    if (body.role === 'notice' && body.flow) yield { ...body.flow, at, text: body.text }
  }
}
