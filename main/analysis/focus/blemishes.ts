/** What the detector adds to an image stays sharp at every focus, so it has to go first. */
import type { Frame } from '../../../common/frames/frame.ts'
import type { Plane, Size } from '../fft.ts'

/** The finest real spot stands about 7 times as far out of its neighbours as they are spread. */
export const SPIKE_RATIO = 8

/** More spikes than this share are the image itself, as when it holds single photons. */
const MOST_SPIKES = 0.02

/** Likewise for saturated pixels. */
const MOST_STUCK = 0.1

/** A copy of the first channel. */
export function planeOf({ width, height, channels }: Frame): Plane {
  return { width, height, values: new Float32Array(channels[0]?.pixels ?? []) }
}

export function meanOf({ values }: Pick<Plane, 'values'>): number {
  let sum = 0
  for (let i = 0; i < values.length; i++) sum += values[i] ?? 0
  return sum / values.length
}

/** Fills in hot, dead and non-finite pixels from their surroundings, and returns the same plane. */
export function clean(plane: Plane): Plane {
  const { values } = plane
  const gaps: number[] = []
  for (let i = 0; i < values.length; i++) if (!Number.isFinite(values[i])) gaps.push(i)
  fillIn(plane, gaps)
  return withoutSpikes(plane, spikesIn(plane, false))
}

/** As `clean`, and far quicker, for whole numbers of up to 24 bits. */
export function cleanCounts(plane: Plane): Plane {
  return withoutSpikes(plane, spikesIn(plane, true))
}

/** It looks only at the spikes and their neighbours. */
export function withoutSpikes(plane: Plane, spikes: readonly number[]): Plane {
  if (spikes.length <= MOST_SPIKES * plane.values.length) fillIn(plane, spikes)
  return plane
}

/**
 * Fills in each saturated patch that has the same outline in both planes. A bright part of the
 * sample would have changed with the focus, so such a patch belongs to the detector.
 */
export function fillStuckPatches(a: Plane, b: Plane): void {
  const [topOfA, topOfB] = [highestOf(a), highestOf(b)]
  const timesSaturated = (index: number) =>
    Number(a.values[index] === topOfA) + Number(b.values[index] === topOfB)

  const unvisited = new Set<number>()
  for (let index = 0; index < a.values.length; index++) {
    if (timesSaturated(index) > 0) unvisited.add(index)
  }
  if (unvisited.size > MOST_STUCK * a.values.length) return

  for (const seed of unvisited) {
    const patch = takePatch(a, seed, unvisited)
    if (patch.some((index) => timesSaturated(index) < 2)) continue

    fillIn(a, patch)
    fillIn(b, patch)
  }
}

function highestOf({ values }: Plane): number {
  return values.reduce((highest, value) => Math.max(highest, value), -Infinity)
}

/** Removes from `pixels` all that are connected to `seed`, and returns them. */
function takePatch(plane: Plane, seed: number, pixels: Set<number>): number[] {
  const patch = [seed]
  pixels.delete(seed)
  for (const index of patch) {
    patch.push(...neighboursOf(plane, index).filter((each) => pixels.delete(each)))
  }
  return patch
}

/** Replaces these pixels by the mean of their known neighbours, from the rim of a patch inward. */
function fillIn(plane: Plane, indices: readonly number[]): void {
  const { values } = plane
  const knownAround = (index: number) =>
    neighboursOf(plane, index)
      .map((neighbour) => Number(values[neighbour]))
      .filter(Number.isFinite)

  for (const index of indices) values[index] = Number.NaN
  const queue = new Set(indices.filter((index) => knownAround(index).length > 0))

  for (const index of queue) {
    const known = knownAround(index)
    values[index] = known.reduce((sum, value) => sum + value) / known.length

    for (const neighbour of neighboursOf(plane, index)) {
      if (Number.isNaN(values[neighbour])) queue.add(neighbour)
    }
  }
}

export function neighboursOf({ width, height }: Size, index: number): number[] {
  const [x, y] = [index % width, Math.floor(index / width)]
  const neighbours: number[] = []

  for (let row = Math.max(y - 1, 0); row <= Math.min(y + 1, height - 1); row++) {
    for (let column = Math.max(x - 1, 0); column <= Math.min(x + 1, width - 1); column++) {
      if (row !== y || column !== x) neighbours.push(row * width + column)
    }
  }
  return neighbours
}

/** With `areCounts`, most pixels are cleared by a quicker test. */
function spikesIn({ width, height, values }: Plane, areCounts: boolean): number[] {
  const spikes: number[] = []
  if (width < 3 || height < 3) return spikes

  const columns = Array.from({ length: width }, (_, x) => x)
  const rowAt = (start: number) => values.subarray(start, start + width)

  for (let y = 0, start = 0; y < height; y++, start += width) {
    const up = y > 0 ? -width : 2 * width
    const down = y < height - 1 ? width : -2 * width

    const around = (left: number, right: number) => {
      return [left, right, up + left, down + right, up + right, down + left, up, down]
    }
    const [first, inner, last] = [around(2, 1), around(-1, 1), around(-1, -2)]
    const suspects = areCounts
      ? suspectsIn(rowAt(start), rowAt(start + up), rowAt(start + down))
      : columns

    for (const x of suspects) {
      const offsets = x === 0 ? first : x === width - 1 ? last : inner
      if (isSpike(values, start + x, offsets)) spikes.push(start + x)
    }
  }
  return spikes
}

/**
 * The columns that may hold a spike. What stands out of eight neighbours stands out of any four of
 * them, and two pixels side by side share the four above and below.
 */
function suspectsIn(row: Float32Array, above: Float32Array, below: Float32Array): number[] {
  const suspects: number[] = []

  for (let x = 0; x + 1 < row.length; x += 2) {
    const a = (above[x] ?? 0) | 0
    const b = (below[x] ?? 0) | 0
    const c = (above[x + 1] ?? 0) | 0
    const d = (below[x + 1] ?? 0) | 0
    const lowest = lesser(lesser(a, b), lesser(c, d))
    const second = greater(
      greater(lesser(a, b), lesser(c, d)),
      lesser(greater(a, b), greater(c, d)),
    )
    const reach = Math.imul(SPIKE_RATIO, second - lowest)

    const left = (row[x] ?? 0) | 0
    const right = (row[x + 1] ?? 0) | 0
    if (left > second + reach || left < lowest - reach) suspects.push(x)
    if (right > second + reach || right < lowest - reach) suspects.push(x + 1)
  }
  if (row.length % 2 === 1) suspects.push(row.length - 1)
  return suspects
}

/** Of two integers, with no branch. On noise, those of `Math.min` make it ten times slower. */
function lesser(a: number, b: number): number {
  return (b + ((a - b) & ((a - b) >> 31))) | 0
}

function greater(a: number, b: number): number {
  return (a - ((a - b) & ((a - b) >> 31))) | 0
}

/** The highest neighbour is left out, since it may be hot too. More of them only widen the spread. */
function isSpike(values: Float32Array, index: number, offsets: readonly number[]): boolean {
  const value = values[index] ?? 0
  let lowest = values[index + (offsets[0] ?? 0)] ?? 0
  let second = -Number.MAX_VALUE
  let highest = lowest

  for (let i = 1; i < offsets.length; i++) {
    const neighbour = values[index + (offsets[i] ?? 0)] ?? 0
    lowest = Math.min(lowest, neighbour)
    second = Math.max(second, Math.min(highest, neighbour))
    highest = Math.max(highest, neighbour)

    const standsOut = Math.max(value - second, lowest - value) > SPIKE_RATIO * (second - lowest)
    if (!standsOut) return false
  }
  return true
}
