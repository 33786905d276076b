/** Work on tiles in the worker threads, with only a few tiles in memory however many there are. */
import { type Pixels, sharedPixels } from '../../../common/frames/frame.ts'
import type { Loaded, Placed, Tile } from './layout.ts'

/** Fills `into` with one channel of a tile. It throws once the run is halted. */
export type ReadTile = (tile: Tile, into: Pixels) => Promise<void>

/** One for each worker. */
const LANES = 2

/** Memory that workers share is freed late, so each lane uses its own again and again. */
export class Lane {
  readonly #read: ReadTile
  readonly #held = new Map<number, Pixels>()

  constructor(read: ReadTile) {
    this.#read = read
  }

  /** Their pixels are good until the next call. */
  async load<const All extends readonly Placed[]>(wanted: All) {
    const ids = new Set(wanted.map(({ tile }) => tile.id))
    const loaded: Loaded[] = []

    for (const each of wanted) {
      const pixels = this.#held.get(each.tile.id) ?? (await this.#fetch(each.tile, ids))
      loaded.push({ ...each, pixels })
    }
    return loaded as { [Index in keyof All]: Loaded }
  }

  async #fetch(tile: Tile, needed: ReadonlySet<number>): Promise<Pixels> {
    const [spareId, spare] = [...this.#held].find(([id]) => !needed.has(id)) ?? []
    if (spareId !== undefined) this.#held.delete(spareId)

    const pixels = spare ?? sharedPixels(tile.dtype, tile.width * tile.height)
    await this.#read(tile, pixels)
    this.#held.set(tile.id, pixels)
    return pixels
  }
}

export function lanesFor(read: ReadTile): Lane[] {
  return Array.from({ length: LANES }, () => new Lane(read))
}

/** Yields each item's result, in order. A lane has one item at a time. */
export async function* inLanes<Item, Result>(
  lanes: readonly Lane[],
  items: readonly Item[],
  work: (item: Item, lane: Lane) => Promise<Result>,
): AsyncGenerator<Result> {
  const waiting = items.values()
  const underWay: { lane: Lane; result: Promise<Result> }[] = []

  function begin(lane: Lane): void {
    const { value, done } = waiting.next()
    if (done) return
    const result = work(value, lane)
    result.catch(() => {}) // It is awaited in its turn, unless an earlier one has failed.
    underWay.push({ lane, result })
  }

  lanes.forEach(begin)
  for (let next = underWay.shift(); next; next = underWay.shift()) {
    const result = await next.result
    begin(next.lane)
    yield result
  }
}

export async function allOf<Result>(results: AsyncIterable<Result>): Promise<Result[]> {
  const all = []
  for await (const result of results) all.push(result)
  return all
}
