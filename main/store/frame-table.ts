import { setImmediate as yieldThread } from 'node:timers/promises'
import { InputError } from '../../common/errors.ts'
import { type Frame, type Pixels, pixelArrays } from '../../common/frames/frame.ts'
import { type Connection, WriteFailure } from './connection.ts'
import type { FrameRecord } from './records.ts'
import { Table } from './table.ts'

/** Small enough that committing one never holds up Stop. */
const CHUNK_BYTES = 1024 * 1024

export type FrameOrigin = Pick<
  FrameRecord,
  'run' | 'step' | 'source' | 'settings' | 'parameters' | 'labels'
> &
  Partial<Pick<FrameRecord, 'ages' | 'units'>>

export class FrameTable extends Table<FrameRecord> {
  #lastId: number
  /** The frames whose pixels were begun since it was opened, and that have no row. */
  readonly #unclaimed = new Set<number>()

  constructor(connection: Connection) {
    super(connection, {
      name: 'frames',
      noun: 'frame',
      json: ['geometry', 'channels', 'settings', 'parameters', 'ages', 'units', 'labels'],
    })
    const highest = connection.sql<{ id: number | null }>('SELECT max(frame) AS id FROM pixels')
    this.#lastId = highest.get()?.id ?? 0
  }

  /** Commits a frame's pixels. The frame exists only once the returned record is inserted. */
  async stage(frame: Frame, origin: FrameOrigin): Promise<FrameRecord> {
    const id = ++this.#lastId
    this.#unclaimed.add(id)
    for (const [channel, { pixels }] of frame.channels.entries()) {
      await this.#writeChannel(id, channel, pixels)
    }

    const { width, height, geometry, dtype } = frame
    const channels = frame.channels.map(({ name }) => name)
    const at = this.connection.clock.now()
    return { id, width, height, geometry, dtype, channels, ages: {}, units: {}, ...origin, at }
  }

  override insert(fields: FrameRecord): FrameRecord {
    this.#unclaimed.delete(fields.id)
    return super.insert(fields)
  }

  /** Removes the pixels of frames that were cut short, as by Stop. A full disk leaves them to `sweep`. */
  dropUnclaimed(): void {
    try {
      if (this.#unclaimed.size > 0) this.sweep()
    } catch (error) {
      if (!(error instanceof WriteFailure)) throw error
    }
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
    const size = record.width * record.height * PixelArray.BYTES_PER_ELEMENT
    const bytes = new Uint8Array(new SharedArrayBuffer(size))
    await this.readChannel(record.id, channel, bytes)
    return new PixelArray(bytes.buffer)
  }

  /** Removes the pixels of frames that a crash left without a row. */
  sweep(): void {
    const orphans = 'SELECT frame FROM pixels EXCEPT SELECT id FROM frames'
    if (!this.connection.sql(orphans).get()) return

    const remove = this.connection.sql(`DELETE FROM pixels WHERE frame IN (${orphans})`)
    this.connection.commit(() => remove.run())
  }

  async #writeChannel(frame: number, channel: number, pixels: Pixels): Promise<void> {
    const insert = this.connection.sql('INSERT INTO pixels VALUES (?, ?, ?, ?)')
    const bytes = new Uint8Array(pixels.buffer, pixels.byteOffset, pixels.byteLength)

    for (let offset = 0; offset < bytes.length; offset += CHUNK_BYTES) {
      const chunk = bytes.subarray(offset, offset + CHUNK_BYTES)
      this.connection.commit(() => insert.run(frame, channel, offset, chunk))
      await yieldThread()
    }
  }

  /** Fills `into`, which must be the size of one channel. */
  async readChannel(frame: number, channel: number, into: Uint8Array): Promise<void> {
    const select = this.connection.sql<{ bytes: Uint8Array }>(
      'SELECT bytes FROM pixels WHERE frame = ? AND channel = ? AND offset = ?',
    )

    for (let offset = 0; offset < into.length; ) {
      if (offset > 0) await yieldThread()
      const chunk = this.connection.read(() => select.get(frame, channel, offset))
      if (!chunk) throw new Error(`Frame ${frame} is damaged: some of its pixels are missing.`)

      into.set(chunk.bytes, offset)
      offset += chunk.bytes.length
    }
  }
}

type PixelArrayType = { readonly BYTES_PER_ELEMENT: number; new (buffer: ArrayBufferLike): Pixels }
