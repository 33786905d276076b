import { InputError } from '../../common/errors.ts'
import type { ExportFormat } from '../../common/export-formats.ts'
import { PIECE_SIDE, type Piece } from '../../common/frames/pyramid.ts'
import { planeBytesOf } from '../store/frame-table.ts'
import { lineageOf, type Segment } from '../store/lineage.ts'
import type { FrameRecord, Run } from '../store/records.ts'
import { BY_HAND } from '../store/run-policy.ts'
import { Store } from '../store/store.ts'
import type { Table } from '../store/table.ts'
import { nameMaker } from './file-names.ts'
import { PlaneReader } from './plane-reader.ts'
import { type Part, type Series, seriesOf } from './series.ts'
import { type SpectrumStack, stacksOfSpectra } from './spectra.ts'
import type { Levels, WrittenStack } from './stacks/stack.ts'

export type Order = {
  readonly database: string
  /** Undefined for the images taken by hand. */
  readonly run: number | undefined
  readonly format: ExportFormat
  /** Shared with the thread that asked, which sets it to end the export. */
  readonly halt?: Int32Array
}

/** A run and all the runs below it, as they were at one moment, however the engine goes on. */
export class Snapshot {
  readonly store: Store
  readonly at = Date.now()
  readonly run: Run
  readonly format: ExportFormat
  /** The run's own comes first. */
  readonly parts: readonly Part[]
  readonly series: readonly Series[]
  /** Those that the run took, and those that it was given. */
  readonly frameIds: readonly number[]
  readonly spectra: readonly SpectrumStack[]
  /** By name, for what the run moved or measured. */
  readonly units: ReadonlyMap<string, string>

  // What each writer finds, for those that come after it.
  /** Why, for each frame whose pixels can't be read. */
  readonly damaged = new Map<number, string>()
  /** The file that holds each frame's pixels. */
  readonly written = new Map<number, string>()
  /** Of each plane that was read. */
  readonly levels = new Map<string, Levels>()
  readonly stacks: WrittenStack[] = []
  /** By path, why a file of the workspace was left out. Null if it wasn't. */
  readonly workspace = new Map<string, string | null>()

  readonly #halt: Int32Array | undefined
  readonly #segments: readonly Segment[]
  readonly #reader: PlaneReader
  #plane = new Uint8Array(0)

  /** With no `run`, of every call by hand that took an image. The first then stands for the run. */
  static take(order: Order): Snapshot {
    const { database, run } = order
    const store = new Store(database, { snapshot: true })
    try {
      const runs = run === undefined ? takersByHand(store) : ([store.runs.get(run)] as const)
      return new Snapshot(store, runs, order)
    } catch (error) {
      store.close()
      throw error
    }
  }

  private constructor(store: Store, runs: readonly [Run, ...Run[]], order: Order) {
    this.store = store
    this.#reader = new PlaneReader(store)
    this.format = order.format
    this.#halt = order.halt
    this.run = runs[0]
    this.parts = runs.flatMap((run) => partsOf(store, run))
    this.#segments = this.parts.flatMap(({ segments }) => segments)

    const keyFor = nameMaker()
    this.series = this.parts.flatMap((part) => seriesOf(store, part, keyFor))
    this.frameIds = this.#findFrames()
    this.spectra = stacksOfSpectra(store.spectra, this.series, this.#findSpectra())
    this.units = this.#findUnits()
  }

  get isSimulated(): boolean {
    return this.runs.some(({ simulated }) => simulated)
  }

  /** Every run that has rows here, a branch's ancestors among them. */
  get runs(): Run[] {
    const ids = this.#segments.map(({ run }) => run).sort((a, b) => a - b)
    return ids.map((id) => this.store.runs.get(id))
  }

  /** Empty if it has none. A frame of format 1 keeps no units of its own. */
  unitOf(frame: FrameRecord, parameter: string): string {
    return frame.units[parameter] ?? this.units.get(parameter) ?? ''
  }

  /** A table's rows of all parts, oldest first, one at a time. `condition` is SQL of our own. */
  rows<Row extends { readonly id: number }>(table: Table<Row>, condition = 'true'): Generator<Row> {
    const ids = `SELECT row.id FROM ${inSegments(table.name)}`
    return table.iterate(`id IN (${ids}) AND (${condition}) ORDER BY id`, this.#scope)
  }

  count<Row extends { readonly id: number }>(table: Table<Row>, condition: string): number {
    const select = `SELECT count(*) FROM ${inSegments(table.name)} WHERE ${condition}`
    return this.store.sql<number>(select).pluck().get(this.#scope) ?? 0
  }

  /** All but the damaged ones. */
  get soundFrameIds(): number[] {
    return this.frameIds.filter((id) => !this.damaged.has(id))
  }

  *frames(): Generator<FrameRecord> {
    for (const id of this.frameIds) yield this.store.frames.get(id)
  }

  /** One channel's bytes, or one piece's of a pyramid, little-endian. They are good until the next call, which reuses them. */
  async plane(
    frame: FrameRecord,
    channel: number,
    piece?: Piece,
  ): Promise<Uint8Array<ArrayBuffer>> {
    this.throwIfHalted()
    const size = planeBytesOf(piece ? { ...frame, width: PIECE_SIDE, height: PIECE_SIDE } : frame)
    if (size > this.#plane.length) this.#plane = new Uint8Array(size)

    const bytes = this.#plane.subarray(0, size)
    if (piece) await this.store.frames.readPiece(frame, channel, piece, bytes)
    else await this.#reader.read(frame.id, channel, bytes)
    return bytes
  }

  throwIfHalted(): void {
    if (this.#halt && Atomics.load(this.#halt, 0) !== 0) throw new Error('It was cut short.')
  }

  close(): void {
    this.#reader.close()
    this.store.close()
  }

  get #scope() {
    return { segments: JSON.stringify(this.#segments) }
  }

  #findFrames(): number[] {
    const select = this.store.sql<number>(
      `SELECT id FROM frames WHERE id IN (
         SELECT row.id FROM ${inSegments('frames')}
         UNION SELECT row.frame FROM ${inSegments('measurements')}
         UNION SELECT used.value FROM ${inSegments('messages')}, json_each(body, '$.frames') used
         UNION SELECT used.value FROM ${inSegments('calls')}, json_each(row.frames) used
         UNION SELECT used.value FROM json_each(@segments) segment
           JOIN inbox ON run = segment.value ->> 'run' AND run = @run, json_each(frames) used
         UNION SELECT named.atom FROM json_each(@segments) segment
           JOIN runs ON runs.id = segment.value ->> 'run', json_tree(input) named
           WHERE ${NAMES_A_FRAME}
         UNION SELECT named.atom FROM ${inSegments('calls')}, json_tree(sent) named
           WHERE ${NAMES_A_FRAME}
       ) ORDER BY id`,
    )
    return select.pluck().all({ ...this.#scope, run: this.run.id })
  }

  #findSpectra(): number[] {
    const select = this.store.sql<number>(`SELECT row.id FROM ${inSegments('spectra')} ORDER BY 1`)
    return select.pluck().all(this.#scope)
  }

  #findUnits(): Map<string, string> {
    const moved = this.store.sql<{ name: string; unit: string }>(
      `SELECT DISTINCT move.value ->> 'parameter' AS name, move.value ->> 'unit' AS unit
       FROM ${inSegments('calls')}, json_each(moves) move`,
    )
    const known = [...this.series.flatMap(({ columns }) => columns), ...moved.all(this.#scope)]
    return new Map(known.map(({ name, unit }) => [name, unit]))
  }
}

/** An input may give an image by its frame's number, such as a search's target. */
const NAMES_A_FRAME = `named.type = 'integer' AND named.key IN ('image', 'reference')`

/** For a FROM clause: the rows of `table`, as `row`, that lie in the list `@segments`. */
function inSegments(table: string): string {
  return `json_each(@segments) segment CROSS JOIN ${table} row
    ON row.run = segment.value ->> 'run' AND row.step < segment.value ->> 'before'`
}

function takersByHand(store: Store): [Run, ...Run[]] {
  const [first, ...others] = store.runs.where(
    `id IN (SELECT run FROM frames WHERE ${BY_HAND}) ORDER BY id`,
  )
  if (!first) throw new InputError('No image has been taken by hand in this experiment.')
  return [first, ...others]
}

function partsOf(store: Store, run: Run): Part[] {
  const segments = lineageOf(store, run.id)
  const children = segments.flatMap((segment) => childrenIn(store, segment))
  return [{ run, segments }, ...children.flatMap((child) => partsOf(store, child))]
}

/** Of an ancestor's children, a branch has only those that began before it was forked. */
function childrenIn(store: Store, segment: Segment): Run[] {
  const began = 'SELECT min(seq) FROM checkpoints WHERE run = runs.id'
  const forked = 'SELECT seq FROM checkpoints WHERE run = @run AND step = @before'
  return store.runs.where(
    `parent = @run AND coalesce((${began}) < (${forked}), true) ORDER BY id`,
    segment,
  )
}
