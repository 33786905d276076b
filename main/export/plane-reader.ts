import { closeSync, openSync, readSync } from 'node:fs'
import { join } from 'node:path'
import { crc32 } from 'node:zlib'
import { frameFolderOf } from '../store/frame-folder.ts'
import type { Plane } from '../store/pixel-files.ts'
import type { Store } from '../store/store.ts'

/**
 * An export has a thread to itself, and so may block it. That halves its work, and leaves Node's pool
 * of threads to the frames that a run is storing meanwhile.
 */
export class PlaneReader {
  readonly #store: Store
  #open: { readonly file: string; readonly descriptor: number } | undefined

  constructor(store: Store) {
    this.#store = store
  }

  /** As the store's `readChannel`, which has the last word on whatever isn't plainly there and sound. */
  async read(frame: number, channel: number, into: Uint8Array): Promise<void> {
    const { frames } = this.#store
    const plane = frames.planesOf(frame)[channel]
    if (!plane || !this.#readsSoundly(plane, into)) await frames.readChannel(frame, channel, into)
  }

  close(): void {
    if (this.#open) closeSync(this.#open.descriptor)
    this.#open = undefined
  }

  #readsSoundly({ file, offset, checksum }: Plane, into: Uint8Array): boolean {
    try {
      const length = readSync(this.#descriptorOf(file), into, 0, into.length, offset)
      return length === into.length && crc32(into) === checksum
    } catch {
      return false
    }
  }

  #descriptorOf(file: string): number {
    if (this.#open?.file !== file) {
      this.close()
      this.#open = { file, descriptor: openSync(join(frameFolderOf(this.#store.file), file), 'r') }
    }
    return this.#open.descriptor
  }
}
