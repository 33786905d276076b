/**
 * Writes past the system's cache, where it can. Finding memory for each page of a series costs
 * several times what the disk does, and pushes out all else that the cache holds.
 */
import { constants } from 'node:fs'
import { type FileHandle, open } from 'node:fs/promises'
import { errorCode } from '../../common/errors.ts'

/** Such a write's place, length and memory must all be multiples of the disk's block. */
export const BLOCK_BYTES = 4096

/** Less isn't worth opening the file for. */
const LEAST_BYTES = 2 ** 18

/** Copying this much holds the thread for about a millisecond. */
const CHUNK_BYTES = 2 ** 23

/** Its memory is the only kind in JavaScript that begins at a page. It is sized in 64 KiB. */
declare const WebAssembly: { Memory: new (size: { initial: number }) => { buffer: ArrayBuffer } }

/** For one write at a time. The file must still be synced. */
export class DirectWriter {
  #chunk: Uint8Array | undefined

  /** Writes whole blocks from the start of `parts`. Returns how many bytes that was, perhaps none. */
  async write(path: string, parts: readonly Uint8Array[], position: number): Promise<number> {
    const { O_DIRECT, O_WRONLY } = constants
    const bytes = parts.reduce((sum, { length }) => sum + length, 0)
    if (O_DIRECT === undefined || bytes < LEAST_BYTES) return 0

    const handle = await open(path, O_WRONLY | O_DIRECT).catch(() => undefined)
    return handle ? this.#writeBlocks(handle, parts, position).finally(() => handle.close()) : 0
  }

  async #writeBlocks(handle: FileHandle, parts: readonly Uint8Array[], position: number) {
    this.#chunk ??= new Uint8Array(new WebAssembly.Memory({ initial: CHUNK_BYTES >> 16 }).buffer)
    let done = 0

    try {
      for (const blocks of blocksOf(parts, this.#chunk)) {
        const { bytesWritten } = await handle.writev([blocks], position + done)
        done += bytesWritten
        if (bytesWritten < blocks.length) break
      }
    } catch (error) {
      // This disk has larger blocks, or takes no such writes.
      if (errorCode(error) !== 'EINVAL') throw error
    }
    return done
  }
}

/** Fills `chunk` again and again. What is left over after the last whole block is not given. */
function* blocksOf(parts: readonly Uint8Array[], chunk: Uint8Array): Generator<Uint8Array> {
  let filled = 0

  for (let rest of parts) {
    while (rest.length > 0) {
      const taken = rest.subarray(0, chunk.length - filled)
      chunk.set(taken, filled)
      rest = rest.subarray(taken.length)
      filled = (filled + taken.length) % chunk.length
      if (filled === 0) yield chunk
    }
  }
  if (filled >= BLOCK_BYTES) yield chunk.subarray(0, filled - (filled % BLOCK_BYTES))
}
