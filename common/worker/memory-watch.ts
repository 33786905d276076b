import type { Worker } from 'node:worker_threads'
import type { Tinypool } from 'tinypool'
import { OverLimit } from '../limited-reply.ts'

const LOOK_EVERY_MS = 20
const MOST_MB = 512

/**
 * As `work`, but rejects once a worker holds too much in buffers, as when a PDF's pages unpack
 * without end. A worker's own limits cover only its heap. The caller must then end the workers.
 */
export async function withinMemory<Result>(pool: Promise<Tinypool>, work: Promise<Result>) {
  const excess = Promise.withResolvers<never>()

  const looking = setInterval(async () => {
    for (const worker of (await pool).threads) {
      const held = await heldBy(worker)
      if (held > MOST_MB * 2 ** 20) excess.reject(new OverLimit(MOST_MB, 'What it unpacks to'))
    }
  }, LOOK_EVERY_MS)

  try {
    return await Promise.race([work, excess.promise])
  } finally {
    clearInterval(looking)
  }
}

/** Tinypool's types leave out the thread. A busy one answers too, and one that has ended fails. */
async function heldBy(worker: Tinypool['threads'][number]): Promise<number> {
  const thread: Worker = Reflect.get(worker, 'thread')
  const statistics = await thread.getHeapStatistics().catch(() => undefined)
  return statistics?.external_memory ?? 0
}
