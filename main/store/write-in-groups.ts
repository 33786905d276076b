import { setImmediate as yieldThread } from 'node:timers/promises'

/** What may be on its way to the disk: one group being written, and the next gathering. */
const MOST_BYTES = 128 * 2 ** 20

/** The rows of so many frames are committed within a few milliseconds. */
const MOST_ITEMS = 64

export interface GroupWriter<Item, Written> {
  bytesOf(item: Item): number
  /** Several may be under way. */
  write(item: Item): Promise<Written>
  /** Gets all that has been written since its last call, in order. It may return a promise. */
  commit(group: readonly Written[]): unknown
}

type Entry<Written> = {
  readonly bytes: number
  readonly writing: Promise<Written>
  isWritten: boolean
}

/**
 * Takes from `source` while earlier items are written, unless too many wait already. It ends once all
 * that was taken is committed, even if `source` throws. Nothing is committed beyond a failed write.
 */
export async function writeInGroups<Item, Written>(
  source: AsyncIterable<Item>,
  { bytesOf, write, commit }: GroupWriter<Item, Written>,
): Promise<void> {
  const entries: Entry<Written>[] = []
  /** One for each entry that may be uncommitted. Once one has failed, so do all that follow. */
  const turns: Promise<void>[] = []
  let lastTurn = Promise.resolve()
  let hasFailed = false

  async function commitUpTo(entry: Entry<Written>): Promise<void> {
    if (entry !== entries[0]) return

    // The others that shared its sync are marked meanwhile.
    await entry.writing.then(() => yieldThread())
    const unwritten = entries.findIndex(({ isWritten }) => !isWritten)
    const group = entries.slice(0, unwritten < 0 ? undefined : unwritten)

    await commit(await Promise.all(group.map(({ writing }) => writing)))
    entries.splice(0, group.length)
    turns.splice(0, group.length)
  }

  function begin(item: Item): void {
    const entry = { bytes: bytesOf(item), writing: write(item), isWritten: false }
    entry.writing.then(() => (entry.isWritten = true)).catch(() => {})
    entries.push(entry)

    lastTurn = lastTurn.then(() => commitUpTo(entry))
    lastTurn.catch(() => (hasFailed = true))
    turns.push(lastTurn)
  }

  const isFull = () =>
    entries.length >= MOST_ITEMS || entries.reduce((sum, { bytes }) => sum + bytes, 0) >= MOST_BYTES

  try {
    for await (const item of source) {
      if (hasFailed) break
      begin(item)
      while (isFull()) await turns[0]
    }
  } finally {
    await lastTurn
  }
}
