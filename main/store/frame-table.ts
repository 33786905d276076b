import { InputError } from '../../common/errors.ts'
import {
  bytesOfPixels,
  type Channel,
  type Frame,
  type Pixels,
  pixelArrays,
  sharedPixels,
} from '../../common/frames/frame.ts'
import {
  countLevels,
  countPieces,
  geometryAt,
  isPyramid,
  levelWithin,
  PIECE_SIDE,
  type Piece,
  type Pyramid,
  paste,
  piecesIn,
  type Region,
  sizeAt,
} from '../../common/frames/pyramid.ts'
import { thin, wholeOf } from '../../common/frames/thin.ts'
import type { Connection } from './connection.ts'
import { readOldPlane } from './format-1.ts'
import { frameFolderOf, gatherPixelFiles } from './frame-folder.ts'
import { DamagedFrame, PixelWriter, type Plane, readPlane } from './pixel-files.ts'
import { checkLoadable, planeOfPiece, writePyramid } from './pyramids.ts'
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
  async stage(
    frame: Frame | Pyramid,
    origin: FrameOrigin,
    isOfSeries = false,
  ): Promise<StagedFrame> {
    if (this.#closing) throw new Error(`${this.connection.file} is closed.`)

    const { width, height, geometry, dtype } = frame
    const { run, labels = {}, index = {}, ages = {}, units = {} } = origin
    const { role = this.#roleIn(run), at = this.connection.clock.now() } = origin
    const id = ++this.#lastId
    const row = {
      ...origin,
      width,
      height,
      geometry,
      dtype,
      id,
      role,
      index,
      labels,
      ages,
      units,
      at,
    }

    if ('pieces' in frame) {
      const { planes, settings } = await writePyramid(frame, (pixels) => this.#append([pixels]))
      return {
        ...row,
        channels: frame.channels,
        settings: { ...row.settings, ...settings },
        planes,
      }
    }
    const channels = frame.channels.map(({ pixels }) => pixels)
    const planes = await this.#append(channels, isOfSeries)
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
      write: ({ frame, origin }) => this.stage(frame, origin, true),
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

  /** As `load`, but a pyramid comes at its finest level that has no side longer than `side`. */
  async overview(id: number, side: number, names?: readonly string[]): Promise<Frame> {
    const record = this.get(id)
    if (!isPyramid(record)) return this.load(id, names)

    const level = levelWithin(record, side)
    const region = { x: 0, y: 0, ...sizeAt(record, level) }
    const channels = []
    for (const name of names ?? record.channels) {
      channels.push({ name, pixels: await this.region(record, region, name, level) })
    }

    const geometry = record.geometry && geometryAt(record.geometry, level)
    return { ...sizeAt(record, level), geometry, dtype: record.dtype, channels }
  }

  /** One channel's values, by default the first's. */
  async pixels(record: FrameRecord, name?: string): Promise<Pixels> {
    const channel = channelIn(record, name)
    if (isPyramid(record)) checkLoadable(record)

    const pixels = sharedPixels(record.dtype, record.width * record.height)
    await this.readChannel(record.id, channel, bytesOfPixels(pixels))
    return pixels
  }

  /** One channel at every `stride`th column and row. A pyramid gives the means of its nearest level. */
  async thinned(record: FrameRecord, stride: number, name?: string): Promise<Pixels> {
    if (stride === 1 || !isPyramid(record)) {
      return thin(await this.pixels(record, name), record.width, wholeOf(record, stride))
    }

    const level = Math.min(Math.floor(Math.log2(stride)), countLevels(record) - 1)
    const size = sizeAt(record, level)
    const pixels = await this.region(record, { x: 0, y: 0, ...size }, name, level)

    const scale = 2 ** level
    const exact = { width: record.width / scale, height: record.height / scale }
    return thin(pixels, size.width, wholeOf(exact, stride / scale))
  }

  /** A part of one channel, which must lie within the frame. Only a pyramid has levels. */
  async region(record: FrameRecord, region: Region, name?: string, level = 0): Promise<Pixels> {
    if (!isPyramid(record)) {
      return thin(await this.pixels(record, name), record.width, { ...region, stride: 1 })
    }

    checkLoadable(record, region)
    const pixels = sharedPixels(record.dtype, region.width * region.height)
    await this.#assemble(record, channelIn(record, name), { region, level }, pixels)
    return pixels
  }

  /** Fills `into`, which must be the size of one channel, or throws DamagedFrame. */
  async readChannel(frame: number, channel: number, into: Uint8Array): Promise<void> {
    const record = this.get(frame)
    if (!isPyramid(record)) return this.#readPlane(frame, channel, into)

    const { width, height, dtype } = record
    const PixelArray: PixelArrayType = pixelArrays[dtype]
    const pixels = new PixelArray(into.buffer, into.byteOffset, width * height)
    await this.#assemble(
      record,
      channel,
      { region: { x: 0, y: 0, width, height }, level: 0 },
      pixels,
    )
  }

  /** As `readChannel`, for one piece of a pyramid. */
  readPiece(record: FrameRecord, channel: number, piece: Piece, into: Uint8Array): Promise<void> {
    return this.#readPlane(record.id, planeOfPiece(record, channel, piece), into)
  }

  /** Reads all of a frame, and tells what is wrong with it, if anything is. */
  async damageIn(record: FrameRecord): Promise<Damage | undefined> {
    const size = isPyramid(record) ? { width: PIECE_SIDE, height: PIECE_SIDE } : record
    const bytes = new Uint8Array(planeBytesOf({ ...record, ...size }))
    const planes = record.channels.length * (isPyramid(record) ? countPieces(record) : 1)
    try {
      for (let plane = 0; plane < planes; plane++) await this.#readPlane(record.id, plane, bytes)
    } catch (error) {
      if (!(error instanceof DamagedFrame)) throw error
      return { frame: record.id, reason: error.message }
    }
  }

  /** By channel. A snapshot of format 1 has none. */
  planesOf(frame: number): Plane[] {
    const select = `${SELECT_PLANES} ORDER BY channel`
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

  async #assemble(
    record: FrameRecord,
    channel: number,
    { region, level }: { region: Region; level: number },
    into: Pixels,
  ): Promise<void> {
    const pixels = new pixelArrays[record.dtype](PIECE_SIDE ** 2)
    for (const piece of piecesIn(region, level)) {
      await this.readPiece(record, channel, piece, bytesOfPixels(pixels))
      paste(piece, pixels, region, into)
    }
  }

  async #readPlane(frame: number, index: number, into: Uint8Array): Promise<void> {
    const { connection } = this
    const select = `${SELECT_PLANES} AND channel = ?`
    const plane = connection.read(() => connection.sql<Plane>(select).get(frame, index))
    if (plane) return readPlane(connection.file, frame, plane, into)

    if (connection.format > 1 || !(await readOldPlane(connection, frame, index, into))) {
      throw new DamagedFrame(`Frame ${frame} is damaged: ${connection.file} has lost its pixels.`)
    }
  }

  #append(planes: readonly Pixels[], isOfSeries = false): Promise<Plane[]> {
    return this.#writer.append(planes.map(bytesOfPixels), isOfSeries).catch((error) => {
      throw this.connection.failedToWrite(this.#writer.folder, error)
    })
  }

  #roleIn(run: number | null): FrameRecord['role'] {
    const select = `SELECT presentation ->> '$.frames.role' FROM runs WHERE id = ?`
    return this.connection.sql<FrameRecord['role']>(select).pluck().get(run) ?? 'data'
  }
}

const SELECT_PLANES = 'SELECT file, offset, bytes, checksum FROM planes WHERE frame = ?'

type PixelArrayType = new (buffer: ArrayBufferLike, offset: number, length: number) => Pixels

export const INSERT_PLANE =
  'INSERT INTO planes VALUES (@frame, @channel, @file, @offset, @bytes, @checksum)'

/** The size of one of its channels. */
export function planeBytesOf(frame: Pick<FrameRecord, 'width' | 'height' | 'dtype'>): number {
  return frame.width * frame.height * pixelArrays[frame.dtype].BYTES_PER_ELEMENT
}

function nameOf({ name }: Channel): string {
  return name
}

function channelIn({ id, channels }: FrameRecord, name: string | undefined): number {
  const channel = name === undefined ? 0 : channels.indexOf(name)
  if (channel >= 0) return channel
  throw new InputError(`Frame ${id} has no channel "${name}". It has ${channels.join(', ')}.`)
}
