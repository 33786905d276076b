/** Pixels on the disk: plane after plane, little-endian, with nothing between them. */
import { existsSync } from 'node:fs'
import { type FileHandle, open, rm } from 'node:fs/promises'
import { dirname, join, relative } from 'node:path'
import { setImmediate as yieldThread } from 'node:timers/promises'
import { crc32 } from 'node:zlib'
import type { Clock } from '../../common/clock.ts'
import { BLOCK_BYTES, DirectWriter } from './direct-writer.ts'
import { explainFault } from './file-faults.ts'
import {
  findPixelFile,
  frameFolderOf,
  makeFolder,
  newPixelFileName,
  syncFolder,
} from './frame-folder.ts'

/** Where one channel of a frame lies. */
export type Plane = {
  readonly file: string
  readonly offset: number
  readonly bytes: number
  /** Its CRC-32. Null if it was damaged before it came here, by an upgrade. */
  readonly checksum: number | null
}

/** Some of a frame's pixels are lost or altered. The message names the frame and the file. */
export class DamagedFrame extends Error {
  override readonly name = 'DamagedFrame'
}

/** With the largest frame on top, a file stays under the 2 GiB at which some disks and tools fail. */
const FULL_FILE_BYTES = 2 ** 29

/** The checksum of this much takes well under a millisecond, which is all that Stop has to wait. */
const SLICE_BYTES = 2 ** 20

const RESTORE_IT = 'A backup may still have it.'

type Append = {
  readonly planes: readonly Uint8Array[]
  readonly isOfSeries: boolean
  resolve(written: Plane[]): void
  reject(error: unknown): void
}

type OpenFile = {
  readonly name: string
  readonly path: string
  readonly handle: FileHandle
  /** How much of it is synced. */
  size: number
}

/**
 * Appends to files of its own making, so it never meets what a crash has torn. All that is given to
 * it during one write goes into the next, and shares that one's sync.
 */
export class PixelWriter {
  readonly folder: string
  readonly #clock: Clock
  readonly #direct = new DirectWriter()
  #waiting: Append[] = []
  #writing: Promise<void> | undefined
  #file: OpenFile | undefined

  constructor(folder: string, clock: Clock) {
    this.folder = folder
    this.#clock = clock
  }

  /**
   * Resolves when the planes are on the disk. Until then, they must not change. A single frame is
   * about to be looked at, so it stays in the system's cache. One of a series needn't.
   */
  append(planes: readonly Uint8Array[], isOfSeries = false): Promise<Plane[]> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ planes, isOfSeries, resolve, reject })
      this.#writing ??= this.#writeAll()
    })
  }

  /** `usedOf` tells how much of a file is worth keeping. The rest of the last one is given back. */
  async close(usedOf: (file: string) => number = () => Infinity): Promise<void> {
    await this.#writing
    if (this.#file) await this.#leave(this.#file, usedOf(this.#file.name))
  }

  async #writeAll(): Promise<void> {
    // Whatever else is appended in this same turn joins in.
    await Promise.resolve()

    while (this.#waiting.length > 0) {
      const batch = this.#nextBatch()
      try {
        const written = await this.#write(batch)
        for (const { planes, resolve } of batch) resolve(written.splice(0, planes.length))
      } catch (error) {
        for (const { reject } of [...batch, ...this.#waiting.splice(0)]) reject(error)
      }
    }
    this.#writing = undefined
  }

  #nextBatch(): Append[] {
    let bytes = 0
    const beyond = this.#waiting.findIndex(({ planes }, index) => {
      bytes += sizeOf(planes)
      return index > 0 && bytes > FULL_FILE_BYTES
    })
    return this.#waiting.splice(0, beyond < 0 ? Infinity : beyond)
  }

  /** The checksums are worked out here while another thread writes. */
  async #write(batch: readonly Append[]): Promise<Plane[]> {
    const planes = batch.flatMap((each) => each.planes)
    const direct = batch.every(({ isOfSeries }) => isOfSeries) ? this.#direct : undefined
    const file = await this.#fileWithRoom()
    try {
      const writing = writeSynced(file, planes, direct)
      const [, checksums] = await Promise.all([writing, checksumsOf(planes)])

      return planes.map(({ length: bytes }, index) => {
        file.size += bytes
        const checksum = checksums[index] ?? null
        return { file: file.name, offset: file.size - bytes, bytes, checksum }
      })
    } catch (error) {
      // A full disk needs that room back, to record what has happened.
      await this.#leave(file, file.size)
      throw error
    }
  }

  /** A file that somebody has deleted would still take writes, and keep none. */
  async #fileWithRoom(): Promise<OpenFile> {
    const last = this.#file
    if (last && last.size < FULL_FILE_BYTES && existsSync(last.path)) return last

    this.#file = undefined
    await last?.handle.close()
    await makeFolder(this.folder)

    const name = newPixelFileName(this.#clock.now())
    const path = join(this.folder, name)
    const file = { name, path, handle: await open(path, 'wx'), size: 0 }
    await syncFolder(this.folder).catch(async (error) => {
      await this.#leave(file, 0)
      throw error
    })
    this.#file = file
    return file
  }

  async #leave({ handle, path, size }: OpenFile, used: number): Promise<void> {
    this.#file = undefined
    try {
      await handle.truncate(Math.min(used, size)).finally(() => handle.close())
      if (used === 0) await rm(path)
    } catch {
      // No row refers to what is left, so it only takes room.
    }
  }
}

async function writeSynced(file: OpenFile, planes: readonly Uint8Array[], direct?: DirectWriter) {
  const { handle, path, size } = file
  const total = sizeOf(planes)
  let done = 0

  async function writeUpTo(end: number): Promise<void> {
    // A write that meets a full disk is cut short, and only the next one says why.
    while (done < end) {
      done += (await handle.writev(between(planes, done, end), size + done)).bytesWritten
    }
  }

  if (direct) {
    await writeUpTo(Math.min(Math.ceil(size / BLOCK_BYTES) * BLOCK_BYTES - size, total))
    done += await direct.write(path, between(planes, done, total), size + done)
  }
  await writeUpTo(total)
  await handle.datasync()
}

/** The bytes from `start` up to `end`, as if `planes` were one array. */
function between(planes: readonly Uint8Array[], start: number, end: number): Uint8Array[] {
  let before = 0
  return planes.flatMap((plane) => {
    const part = plane.subarray(Math.max(start - before, 0), Math.max(end - before, 0))
    before += plane.length
    return part.length > 0 ? [part] : []
  })
}

export function sizeOf(planes: readonly Uint8Array[]): number {
  return planes.reduce((sum, { length }) => sum + length, 0)
}

async function checksumsOf(planes: readonly Uint8Array[]): Promise<number[]> {
  const checksums = []
  let sinceYield = 0

  for (const plane of planes) {
    let checksum = 0
    for (let start = 0; start < plane.length; start += SLICE_BYTES) {
      if (sinceYield >= SLICE_BYTES) sinceYield = await yieldThread(0)

      const slice = plane.subarray(start, start + SLICE_BYTES)
      checksum = crc32(slice, checksum)
      sinceYield += slice.length
    }
    checksums.push(checksum)
  }
  return checksums
}

/** Fills `into`, which is the plane's size. Throws DamagedFrame unless it is as it was stored. */
export async function readPlane(database: string, frame: number, plane: Plane, into: Uint8Array) {
  const damaged = (how: string) => new DamagedFrame(`Frame ${frame} is damaged: ${how}`)
  if (plane.checksum === null) throw damaged('some of its pixels were lost before the upgrade.')

  const path = await findPixelFile(database, plane.file)
  // Watchers and the readers of an export see this too.
  const file = relative(dirname(database), path ?? join(frameFolderOf(database), plane.file))
  if (!path) {
    throw new DamagedFrame(
      `Frame ${frame} is missing: there is no ${file} beside the database. ` +
        'Put it back, or take it from a backup.',
    )
  }

  const isWhole = await fill(into, path, plane.offset).catch((error) => {
    throw new DamagedFrame(`Frame ${frame} can't be read from ${file}: ${explainFault(error)}`)
  })
  if (!isWhole) throw damaged(`${file} is cut short. ${RESTORE_IT}`)

  const [checksum] = await checksumsOf([into])
  if (checksum !== plane.checksum) {
    throw damaged(`its pixels in ${file} fail their checksum. ${RESTORE_IT}`)
  }
}

/** Resolves with false if the file ends too soon. */
async function fill(into: Uint8Array, path: string, offset: number): Promise<boolean> {
  const handle = await open(path, 'r')
  try {
    for (let done = 0; done < into.length; ) {
      const { bytesRead } = await handle.read(into, done, into.length - done, offset + done)
      if (bytesRead === 0) return false
      done += bytesRead
    }
    return true
  } finally {
    await handle.close()
  }
}
