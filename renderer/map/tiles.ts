/** The small pictures of frames that the map is drawn from. */
import { LRUCache } from 'lru-cache'
import { messageOf } from '../../common/errors.ts'
import { type Contrast, sharedContrast } from '../../common/frames/contrast.ts'
import {
  MOST_REDUCED,
  REDUCED_SIDES,
  reducedSize,
  shownChannels,
} from '../../common/frames/reduce.ts'
import type { FrameRecord } from '../../main/store/records.ts'
import { fetchReduced } from '../engine/frames.ts'
import { COLOUR_MAPS, PRIMARIES } from '../viewer/colour-maps.ts'
import { paint } from '../viewer/paint.ts'

/** A frame, and how long its longer side is on the screen. */
export type Wish = { readonly frame: FrameRecord; readonly length: number }

export type Style = { readonly channel: string | undefined; readonly hasOwnContrast: boolean }

type Order = { readonly frame: FrameRecord; readonly side: number }

type Tile = {
  readonly planes: readonly Float32Array[]
  readonly width: number
  /** Frames of one group share a contrast, so that a mosaic has no seams and a blank stays blank. */
  readonly group: string
  painted?: { readonly picture: ImageBitmap; readonly contrast: Contrast }
}

const [SMALLEST] = REDUCED_SIDES

/** Well above what `MOST_WANTED_PIXELS` can take, or tiles in sight would push one another out. */
const CACHE_BYTES = 320 * 2 ** 20
const MOST_WANTED_PIXELS = 12e6

/** A batch ends once the engine has this many stored pixels to read for it. */
const BATCH_PIXELS = 8e6

/** A group's contrast widens only by more than this share, since all its tiles are painted again. */
const CONTRAST_SLACK = 0.05

export class Tiles {
  /** Called when there is more to draw, or `problem` has changed. */
  onChange = () => {}
  problem: string | undefined

  readonly #style: Style
  readonly #contrasts = new Map<string, Contrast>()
  readonly #failed = new Set<number>()
  readonly #cache = new LRUCache<string, Tile>({
    maxSize: CACHE_BYTES,
    sizeCalculation: ({ planes }) => (planes[0]?.byteLength ?? 1) * (planes.length + 1),
  })
  #orders: readonly Order[] = []
  #isWorking = false

  constructor(style: Style) {
    this.#style = style
  }

  get isBusy(): boolean {
    return this.#isWorking
  }

  /** Replaces the earlier wishes. Those that come first get their detail first. */
  want(wishes: readonly Wish[]): void {
    let pixels = 0

    this.#orders = wishes.map((wish) => {
      const order = { frame: wish.frame, side: sideFor(wish) }
      pixels += pixelsIn(order)
      return pixels > MOST_WANTED_PIXELS ? { ...order, side: SMALLEST } : order
    })
    if (!this.#isWorking) void this.#work()
  }

  /** The picture that was wished for, or until that has come, another of the frame. */
  pictureOf(wish: Wish): ImageBitmap | undefined {
    const at = (side: number) => this.#cache.get(keyOf({ ...wish, side }))?.painted?.picture
    return at(sideFor(wish)) ?? REDUCED_SIDES.map(at).findLast(Boolean)
  }

  retry(): void {
    this.#failed.clear()
    this.problem = undefined
    this.onChange()
  }

  async #work(): Promise<void> {
    for (let job = this.#nextJob(); job; job = this.#nextJob()) {
      this.#isWorking = true
      await job
      this.onChange()
    }
    this.#isWorking = false
  }

  #nextJob(): Promise<unknown> | undefined {
    const open = this.#orders.filter(({ frame }) => !this.#failed.has(frame.id))
    const missing = open.filter((order) => !this.#cache.has(keyOf(order)))
    if (missing.length > 0) return this.#load(batchFrom(missing))

    const faded = open
      .flatMap((order) => this.#cache.get(keyOf(order)) ?? [])
      .filter(({ painted, group }) => painted?.contrast !== this.#contrasts.get(group))
      .slice(0, MOST_REDUCED.frames)
    return faded.length > 0 ? this.#paintAll(faded) : undefined
  }

  async #load(batch: readonly Order[]): Promise<void> {
    const ids = batch.map(({ frame }) => frame.id)

    try {
      const values = await fetchReduced(ids, batch[0]?.side ?? SMALLEST, this.#style.channel)
      await this.#paintAll(this.#keep(batch, values))
    } catch (error) {
      // One damaged frame must not take its neighbours off the map.
      if (batch.length > 1 && !(error instanceof TypeError)) {
        for (const order of batch) await this.#load([order])
        return
      }

      for (const id of ids) this.#failed.add(id)
      this.problem = `Some frames could not be loaded. ${messageOf(error)}`
    }
  }

  #keep(batch: readonly Order[], values: Float32Array): Tile[] {
    let end = 0

    return batch.map((order) => {
      const { frame, side } = order
      const channels = shownChannels(frame.channels, this.#style.channel)
      const planes = channels.map(() => {
        end += pixelsIn(order)
        return values.slice(end - pixelsIn(order), end)
      })

      const group = this.#style.hasOwnContrast ? keyOf(order) : groupOf(frame, channels)
      const tile = { planes, group, width: reducedSize(frame, side).width }
      this.#contrasts.set(group, widen(this.#contrasts.get(group), sharedContrast(planes)))
      this.#cache.set(keyOf(order), tile)
      return tile
    })
  }

  /** Ends by leaving the page a turn, in which it can hear Stop. */
  async #paintAll(tiles: readonly Tile[]): Promise<void> {
    for (const tile of tiles) {
      const contrast = this.#contrasts.get(tile.group) ?? sharedContrast(tile.planes)
      const layers = tile.planes.map((pixels, index) => {
        const colours = (tile.planes.length > 1 && PRIMARIES[index]) || COLOUR_MAPS.grey
        return { pixels, contrast, colours, log: false }
      })

      const picture = await createImageBitmap(new ImageData(paint(layers), tile.width))
      tile.painted?.picture.close()
      tile.painted = { picture, contrast }
    }
    await new Promise((resolve) => setTimeout(resolve))
  }
}

function sideFor({ frame, length }: Wish): number {
  const needed = Math.min(length, Math.max(frame.width, frame.height))
  return REDUCED_SIDES.find((side) => side >= needed) ?? Math.max(...REDUCED_SIDES)
}

function keyOf({ frame, side }: Order): string {
  return `${frame.id} ${side}`
}

function pixelsIn({ frame, side }: Order): number {
  const { width, height } = reducedSize(frame, side)
  return width * height
}

/** The first order, and as many others of its side as fit in one request. */
function batchFrom(orders: readonly Order[]): Order[] {
  const side = orders[0]?.side ?? SMALLEST
  const most = Math.min(MOST_REDUCED.frames, MOST_REDUCED.pixels / side ** 2)
  const batch = []
  let stored = 0

  for (const order of orders.filter((each) => each.side === side).slice(0, most)) {
    batch.push(order)
    stored += order.frame.width * order.frame.height
    if (stored > BATCH_PIXELS) break
  }
  return batch
}

/** Frames whose values can be compared: of one imager, channel and exposure. */
function groupOf({ source, settings }: FrameRecord, channels: readonly string[]): string {
  const { x, y, width, height, step, length, angle, ...exposure } = settings
  return JSON.stringify([source, channels, exposure])
}

function widen(known: Contrast | undefined, needed: Contrast): Contrast {
  if (!known) return needed

  const slack = (known.high - known.low) * CONTRAST_SLACK
  if (needed.low >= known.low - slack && needed.high <= known.high + slack) return known
  return { low: Math.min(known.low, needed.low), high: Math.max(known.high, needed.high) }
}
