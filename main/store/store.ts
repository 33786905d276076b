import type { Json, JsonObject } from '../../common/json.ts'
import { Connection } from './connection.ts'
import { Destinations } from './destinations.ts'
import { withoutEarlierSecrets } from './earlier-secrets.ts'
import { type Experiment, experimentOf } from './experiment.ts'
import { FrameTable } from './frame-table.ts'
import type { InboxItem, Message, ModelCall } from './message-records.ts'
import { Positions } from './positions.ts'
import { QuestionTable } from './question-table.ts'
import type { BoardWrite, Call, Checkpoint, Grant, Measurement, Remark, Run } from './records.ts'
import type { RemoteTask } from './remote-tasks.ts'
import { SafeStateChanges } from './safe-state-changes.ts'
import { Spectra } from './spectra.ts'
import { HistoryTable, type Place, Table } from './table.ts'

/** An experiment's database. */
export class Store extends Connection {
  readonly runs = new Table<Run>(this, {
    name: 'runs',
    noun: 'run',
    json: ['input', 'policy', 'presentation', 'result', 'usage'],
    flags: ['simulated'],
  })

  readonly checkpoints = new HistoryTable<Checkpoint>(this, {
    name: 'checkpoints',
    noun: 'checkpoint',
    json: ['state', 'parameters', 'timeLeft'],
  })

  readonly messages = new HistoryTable<Message>(this, {
    name: 'messages',
    noun: 'message',
    json: ['body'],
  })

  readonly modelCalls = new HistoryTable<ModelCall>(this, {
    name: 'modelCalls',
    noun: 'model call',
    json: ['usage'],
    flags: ['estimated', 'cached'],
  })

  readonly inbox = new Table<InboxItem>(this, {
    name: 'inbox',
    noun: 'message',
    json: ['frames'],
    flags: ['delivered'],
  })

  readonly calls = new HistoryTable<Call>(this, {
    name: 'calls',
    noun: 'call',
    json: ['asked', 'sent', 'moves', 'instruments', 'result', 'frames'],
    flags: ['edited', 'needsResult', 'spoiled'],
  })

  readonly grants = new Table<Grant>(this, {
    name: 'grants',
    noun: 'grant',
    json: ['term'],
    flags: ['lapsed'],
  })

  readonly measurements = new HistoryTable<Measurement>(this, {
    name: 'measurements',
    noun: 'measurement',
    json: ['position', 'values'],
  })

  readonly boardWrites = new HistoryTable<BoardWrite>(this, {
    name: 'boardWrites',
    noun: 'write',
    json: ['value'],
  })

  readonly remarks = new HistoryTable<Remark>(this, { name: 'remarks', noun: 'note' })
  readonly remoteTasks = new Table<RemoteTask>(this, { name: 'remoteTasks', noun: 'task' })
  readonly questions = new QuestionTable(this)
  readonly frames = new FrameTable(this)
  readonly spectra = new Spectra(this)
  readonly positions = new Positions(this)
  readonly destinations = new Destinations(this)
  readonly safeStateChanges = new SafeStateChanges(this)

  /** Null until the operator names it. */
  get experiment(): Experiment | null {
    return experimentOf(this)
  }

  override close(): void {
    super.close()
    void this.frames.close()
  }

  /** The stored result of an effect other than a call, if it has finished. */
  effect({ run, step }: Place, key: string): { readonly result: Json } | undefined {
    const row = this.sql<{ result: string }>(
      'SELECT result FROM effects WHERE run = ? AND step = ? AND key = ?',
    ).get(run, step, key)
    return row && { result: JSON.parse(row.result) }
  }

  saveEffect({ run, step }: Place, key: string, result: Json): void {
    const insert = this.sql('INSERT OR REPLACE INTO effects VALUES (?, ?, ?, ?)')
    this.commit(() => insert.run(run, step, key, JSON.stringify(result)))
  }

  /** The id under which this lab is recorded. Each distinct lab is kept once. */
  labId(lab: JsonObject): number {
    const content = JSON.stringify(lab)
    return this.#findLab(content) ?? this.commit(() => this.#addLab(content))
  }

  #findLab(content: string): number | undefined {
    return this.sql<{ id: number }>('SELECT id FROM labs WHERE content = ?').get(content)?.id
  }

  /** A lab may be new only in that more of it is known to be secret. */
  #addLab(content: string): number {
    const labs = this.sql<{ id: number; content: string }>('SELECT id, content FROM labs').all()

    for (const earlier of labs) {
      let scrubbed = withoutEarlierSecrets(earlier.content, content)
      if (scrubbed === earlier.content.trimEnd()) continue

      // Labs that differed only in a secret keep their own rows, and the column is unique.
      while (this.#findLab(scrubbed) !== undefined) scrubbed += ' '
      this.sql('UPDATE labs SET content = ? WHERE id = ?').run(scrubbed, earlier.id)
    }

    const insert = this.sql('INSERT INTO labs (content) VALUES (?)')
    return this.#findLab(content) ?? Number(insert.run(content).lastInsertRowid)
  }

  lab(id: number): JsonObject {
    const row = this.sql<{ content: string }>('SELECT content FROM labs WHERE id = ?').get(id)
    return JSON.parse(row?.content ?? '{}')
  }
}
