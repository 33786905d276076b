import { InputError } from '../../common/errors.ts'
import { type Channel, type Frame, type Pixels, pixelArrays } from '../../common/frames/frame.ts'
import { geometryAt, isPyramid, levelWithin, type Pyramid, type Region, sizeAt } from '../../common/frames/pyramid.ts'
import type { Connection } from './connection.ts'
import { readOldPlane } from './format-1.ts'
import { frameFolderOf, gatherPixelFiles } from './frame-folder.ts'
import { DamagedFrame, PixelWriter, type Plane, readPlane } from './pixel-files.ts'
import { checkLoadable, PyramidReader, writePyramid } from './pyramids.ts'
import type { FrameRecord } from './records.ts'
import { Table } from './table.ts'
import { writeInGroups } from './write-in-groups.ts'

/** What a run says of a frame. Without a role, it has the one that its workflow states. */
export type FrameTags = Partial<Pick<FrameRecord, 'labels' | 'role' | 'index'>>

export type FrameOrigin = FrameTags &
  Pick<FrameRecord, 'run' | 'step' | 'source' | 'settings' | 'parameters'> &
  Partial<Pick<FrameRecord, 'ages' | 'units' | 'at'>>

export type NewFrame = { readonly frame: Frame; readonly origin: FrameOrigin }

/** Its pixels are on the disk. It exists only once it is inserted. */
export type StagedFrame = FrameRecord & { readonly planes: readonly Plane[] }

export type Damage = { readonly frame: number; readonly reason: string }

/** The frames' rows, and their pixels in the folder beside the database. */
export class FrameTable extends Table<FrameRecord> {
  readonly #writer: PixelWriter
  /** By file, how much of it the rows that were inserted here refer to. */
  readonly #used = new Map<string, number>()
  #lastId: number
  #closing: Promise<void> | undefined

  constructor(connection: Connection) {
    super(connection, {
      name: 'frames',
      noun: 'frame',
      json: ['geometry', 'channels', 'settings', 'parameters', 'ages', 'units', 'labels', 'index'],
    })
    this.#writer = new PixelWriter(frameFolderOf(connection.file), connection.clock)
    this.#lastId = connection.sql<number>('SELECT max(id) FROM frames').pluck().get() ?? 0
  }

  /** Puts a frame's pixels on the disk, or throws WriteFailure. Frames staged together share a sync. */
  async stage(frame: Frame | Pyramid, origin: FrameOrigin): Promise<StagedFrame> {
    if (this.#closing) throw new Error(`${this.connection.file} is closed.`)

    const { width, height, geometry, dtype } = frame
    const { run, labels = {}, index = {}, ages = {}, units = {} } = origin
    const { role = this.#roleIn(run), at = this.connection.clock.now() } = origin
    const id = ++this.#lastId
    const row = { ...origin, width, height, geometry, dtype, id, role, index, labels, ages, units, at }

    if ('pieces' in frame) {
      const { planes, settings } = await writePyramid(frame, (pixels) => this.#append([pixels]))
      return { ...row, channels: frame.channels, settings: { ...row.settings, ...settings }, planes }
    }
    const planes = await this.#append(frame.channels.map(({ pixels }) => pixels))
    return { ...row, channels: frame.channels.map(nameOf), planes }
  }

  /**
   * Stages frames as fast as `source` and the disk allow, in bounded memory. `commit` gets each group
   * that shared a sync, in order, and inserts it. If `source` throws, what it gave is still kept.
   */
  stageAll(
    source: AsyncIterable<NewFrame>,
    commit: (group: readonly StagedFrame[]) => unknown,
  ): Promise<void> {
    return writeInGroups(source, {
      bytesOf: ({ frame }) => frame.channels.reduce((sum, it) => sum + it.pixels.byteLength, 0),
      write: ({ frame, origin }) => this.stage(frame, origin),
      commit,
    })
  }

  override insert({ planes, ...row }: StagedFrame): FrameRecord {
    for (const { file, offset, bytes } of planes) {
      this.#used.set(file, Math.max(this.#used.get(file) ?? 0, offset + bytes))
    }

    return this.connection.commit(() => {
      const record = super.insert(row)
      const insert = this.connection.sql(INSERT_PLANE)
      for (const [channel, plane] of planes.entries()) {
        insert.run({ ...plane, frame: record.id, channel })
      }
      return record
    })
  }

  /** The frame with all its channels, or with the named ones. Workers can share its memory. */
  async load(id: number, names?: readonly string[]): Promise<Frame> {
    const record = this.get(id)
    const channels = []
    for (const name of names ?? record.channels) {
      channels.push({ name, pixels: await this.pixels(record, name) })
    }

    const { width, height, geometry, dtype } = record
    return { width, height, geometry, dtype, channels }
  }

  /** One channel's values, by default the first's. */
  async pixels(record: FrameRecord, name?: string): Promise<Pixels> {
    const channel = name === undefined ? 0 : record.channels.indexOf(name)
    if (channel < 0) {
      const known = record.channels.join(', ')
      throw new InputError(`Frame ${record.id} has no channel "${name}". It has ${known}.`)
    }

    const PixelArray: PixelArrayType = pixelArrays[record.dtype]
    const bytes = new Uint8Array(new SharedArrayBuffer(planeBytesOf(record)))
    await this.readChannel(record.id, channel, bytes)
    return new PixelArray(bytes.buffer)
  }

  /** Fills `into`, which must be the size of one channel, or throws DamagedFrame. */
  async readChannel(frame: number, channel: number, into: Uint8Array): Promise<void> {
    const { connection } = this
    const plane = this.planesOf(frame)[channel]
    if (plane) return readPlane(connection.file, frame, plane, into)

    if (connection.format > 1 || !(await readOldPlane(connection, frame, channel, into))) {
      throw new DamagedFrame(`Frame ${frame} is damaged: ${connection.file} has lost its pixels.`)
    }
  }

  /** Reads all of a frame, and tells what is wrong with it, if anything is. */
  async damageIn(record: FrameRecord): Promise<Damage | undefined> {
    const bytes = new Uint8Array(planeBytesOf(record))
    try {
      for (const channel of record.channels.keys())
        await this.readChannel(record.id, channel, bytes)
    } catch (error) {
      if (!(error instanceof DamagedFrame)) throw error
      return { frame: record.id, reason: error.message }
    }
  }

  /** By channel. A snapshot of format 1 has none. */
  planesOf(frame: number): Plane[] {
    const select =
      'SELECT file, offset, bytes, checksum FROM planes WHERE frame = ? ORDER BY channel'
    return this.connection.read(() => this.connection.sql<Plane>(select).all(frame))
  }

  /** The names of the files that hold its pixels. */
  get files(): string[] {
    return this.connection.sql<string>('SELECT DISTINCT file FROM planes').pluck().all()
  }

  /** Fetches any files that a rename or a copy of the database has left in another's folder. */
  gather(): Promise<void> {
    return gatherPixelFiles(this.connection.file, this.files)
  }

  /** Comes after the database is closed. Frames that Stop cut short give back their room. */
  close(): Promise<void> {
    this.#closing ??= this.#writer.close((file) => this.#used.get(file) ?? 0)
    return this.#closing
  }

  #append(planes: readonly Pixels[]): Promise<Plane[]> {
    return this.#writer.append(planes.map(bytesOf)).catch((error) => {
      throw this.connection.failedToWrite(this.#writer.folder, error)
    })
  }

  #roleIn(run: number | null): FrameRecord['role'] {
    const select = `SELECT presentation ->> '$.frames.role' FROM runs WHERE id = ?`
    return this.connection.sql<FrameRecord['role']>(select).pluck().get(run) ?? 'data'
  }
}

export const INSERT_PLANE =
  'INSERT INTO planes VALUES (@frame, @channel, @file, @offset, @bytes, @checksum)'

/** The size of one of its channels. */
export function planeBytesOf(frame: Pick<FrameRecord, 'width' | 'height' | 'dtype'>): number {
  return frame.width * frame.height * pixelArrays[frame.dtype].BYTES_PER_ELEMENT
}

function nameOf({ name }: Channel): string {
  return name
}

export function bytesOf(pixels: Pixels): Uint8Array {
  return new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength)
}

type PixelArrayType = { readonly BYTES_PER_ELEMENT: number; new (buffer: ArrayBufferLike): Pixels }
