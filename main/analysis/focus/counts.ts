/** A camera's frame, measured as it is and in one pass, by `resources/wasm/rows.wat`. */
import { readFileSync } from 'node:fs'
import type { Frame } from '../../../common/frames/frame.ts'
import { packagePath } from '../../../common/own-package.ts'
import type { Plane, Size } from '../fft.ts'
import { neighboursOf, SPIKE_RATIO, withoutSpikes } from './blemishes.ts'

export type Counts = Size & { readonly values: Uint8Array | Uint16Array }

/** Rows are addresses. Lengths and places are in bytes. */
interface Passes {
  readonly memory: { readonly buffer: ArrayBuffer }
  sum(row: number, length: number): number
  energy(above: number, row: number, length: number): number
  nextSpike(...rowsLengthRatioAndPlace: number[]): number
}

/** Node has it, but TypeScript describes it only for browsers. */
declare const WebAssembly: {
  Module: new (code: Uint8Array) => object
  Instance: new (module: object) => { exports: Passes }
}

/** Three rows of this many pixels fit in the module's memory. */
const WIDEST = 2 ** 15

let passes: Passes | undefined

/** The first channel, unless it is of another type or an extreme shape. */
export function countsOf({ width, height, channels }: Frame): Counts | undefined {
  const values = channels[0]?.pixels
  const areCounts = values instanceof Uint16Array || values instanceof Uint8Array
  const fits = width > 4 && width <= WIDEST && height > 2
  return areCounts && fits ? { width, height, values } : undefined
}

export function sumOfCounts(counts: Counts): number {
  const rows = new Rows(counts)
  let sum = 0
  for (let y = 0; y < counts.height; y++) sum += rows.take(y)
  return sum
}

/** What `edgesOf` gives for a cleaned copy. `scratch` is of the same size, and may hold anything. */
export function edgesOfCounts(counts: Counts, scratch: Plane) {
  const { width, height } = counts
  const rows = new Rows(counts)
  const spikes: number[] = []
  let [energy, brightness] = [0, 0]

  for (let y = 0; y < height; y++) {
    brightness += rows.take(y)
    if (y > 0) energy += rows.energyAbove(y)
    if (y === 2) rows.findSpikes(0, [1, 2], spikes)
    if (y >= 2) rows.findSpikes(y - 1, [y - 2, y], spikes)
  }
  rows.findSpikes(height - 1, [height - 3, height - 2], spikes)

  const change = changeByCleaning(counts, spikes, scratch)
  return {
    energy: (energy + change.energy) / ((width - 1) * (height - 1)),
    brightness: (brightness + change.brightness) / (width * height),
  }
}

/** Only the spikes' surroundings are copied. */
function changeByCleaning(counts: Counts, spikes: readonly number[], scratch: Plane) {
  const { width, height, values } = counts
  const corners = new Set<number>()

  for (const spike of spikes) {
    for (const index of [spike, ...neighboursOf(counts, spike)]) {
      scratch.values[index] = values[index] ?? 0
      const [x, y] = [index % width, Math.floor(index / width)]
      const isUpOrLeft = x <= spike % width && index <= spike
      if (isUpOrLeft && x < width - 1 && y < height - 1) corners.add(index)
    }
  }
  withoutSpikes(scratch, spikes)

  let [energy, brightness] = [0, 0]
  for (const corner of corners) energy += energyAt(scratch, corner) - energyAt(counts, corner)
  for (const spike of spikes) brightness += Number(scratch.values[spike]) - Number(values[spike])
  return { energy, brightness }
}

/** Of the square of four pixels whose upper left one is `corner`. */
function energyAt({ width, values }: Counts | Plane, corner: number): number {
  const [a, b] = [values[corner] ?? 0, values[corner + 1] ?? 0]
  const [c, d] = [values[corner + width] ?? 0, values[corner + width + 1] ?? 0]
  return (b - a) * (d - c) + (c - a) * (d - b)
}

/** The last three rows that were taken, in the module's memory, with a pixel more at each end. */
class Rows {
  readonly #counts: Counts
  readonly #passes: Passes
  readonly #pixels: Uint16Array
  /** From one row to the next, in pixels. A pass may read a little beyond a row's end. */
  readonly #stride: number

  constructor(counts: Counts) {
    passes ??= loadPasses()
    this.#counts = counts
    this.#passes = passes
    this.#stride = 8 * Math.ceil(counts.width / 8) + 16
    this.#pixels = new Uint16Array(passes.memory.buffer, 0, 3 * this.#stride + 8).fill(0)
  }

  /** Returns its sum. A pixel at the edge has the next but one for its missing neighbour. */
  take(y: number): number {
    const { width, values } = this.#counts
    const row = values.subarray(y * width, (y + 1) * width)
    const [left, right] = [row[2] ?? 0, row[width - 3] ?? 0]
    const address = this.#addressOf(y)

    this.#pixels[address / 2] = left
    this.#pixels.set(row, address / 2 + 1)
    this.#pixels[address / 2 + 1 + width] = right
    return this.#passes.sum(address, 2 * this.#stride) - left - right
  }

  /** Of the squares between this row and the one above. */
  energyAbove(y: number): number {
    const { width } = this.#counts
    const inFours = (width - 1) & ~3

    let energy = this.#passes.energy(
      this.#addressOf(y - 1) + 2,
      this.#addressOf(y) + 2,
      2 * inFours,
    )
    for (let x = inFours; x < width - 1; x++) energy += energyAt(this.#counts, (y - 1) * width + x)
    return energy
  }

  /** Adds their indices in the frame to `spikes`. */
  findSpikes(y: number, [one, other]: readonly [number, number], spikes: number[]): void {
    const { width } = this.#counts
    const rows = [one, y, other].map((each) => this.#addressOf(each))
    const next = (x: number) => this.#passes.nextSpike(...rows, 2 * width, SPIKE_RATIO, 2 * x) / 2

    for (let x = next(0); x < width; x = next(x + 1)) spikes.push(y * width + x)
  }

  /** Of the pixel on its left. The row itself is aligned, or shared memory is copied byte by byte. */
  #addressOf(y: number): number {
    return 2 * (this.#stride * (y % 3) + 7)
  }
}

function loadPasses(): Passes {
  const code = readFileSync(packagePath('resources', 'wasm', 'rows.wasm'))
  return new WebAssembly.Instance(new WebAssembly.Module(code)).exports
}
