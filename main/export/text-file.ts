import { mkdir, writeFile } from 'node:fs/promises'
import { dirname } from 'node:path'

/** A write for each row would take most of the time. */
const BATCH_CHARACTERS = 64 * 1024

type Pieces = Iterable<string> | AsyncIterable<string>

/** Writes a new file piece by piece. It is on the disk when this resolves. */
export async function writeText(file: string, pieces: Pieces): Promise<void> {
  await mkdir(dirname(file), { recursive: true })
  await writeFile(file, inBatches(pieces), { flag: 'wx', flush: true })
}

export async function* inBatches(pieces: Pieces): AsyncGenerator<string> {
  let batch = ''
  for await (const piece of pieces) {
    batch += piece
    if (batch.length < BATCH_CHARACTERS) continue

    yield batch
    batch = ''
  }
  yield batch
}
