/** What the detector adds to an image stays sharp at every focus, so it has to go first. */
import type { Frame } from '../../../common/frames/frame.ts'
import type { Plane } from '../fft.ts'

/** The finest real spot stands about 7 times as far out of its neighbours as they are spread. */
const SPIKE_RATIO = 8

/** More spikes than this share are the image itself, as when it holds single photons. */
const MOST_SPIKES = 0.02

/** Likewise for saturated pixels. */
const MOST_STUCK = 0.1

/** A copy of the first channel. */
export function planeOf({ width, height, channels }: Frame): Plane {
  return { width, height, values: new Float32Array(channels[0]?.pixels ?? []) }
}

export function meanOf({ values }: Pick<Plane, 'values'>): number {
  return values.reduce((sum, value) => sum + value, 0) / values.length
}

/** Fills in hot, dead and non-finite pixels from their surroundings, and returns the same plane. */
export function clean(plane: Plane): Plane {
  const gaps: number[] = []
  plane.values.forEach((value, index) => {
    if (!Number.isFinite(value)) gaps.push(index)
  })
  fillIn(plane, gaps)

  const spikes = spikesIn(plane)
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

function neighboursOf({ width, height }: Plane, index: number): number[] {
  const [x, y] = [index % width, Math.floor(index / width)]
  const neighbours: number[] = []

  for (let row = Math.max(y - 1, 0); row <= Math.min(y + 1, height - 1); row++) {
    for (let column = Math.max(x - 1, 0); column <= Math.min(x + 1, width - 1); column++) {
      if (row !== y || column !== x) neighbours.push(row * width + column)
    }
  }
  return neighbours
}

function spikesIn({ width, height, values }: Plane): number[] {
  const spikes: number[] = []
  if (width < 3 || height < 3) return spikes

  for (let y = 0; y < height; y++) {
    const up = y > 0 ? -width : 2 * width
    const down = y < height - 1 ? width : -2 * width

    const around = (left: number, right: number) => {
      return [up + left, up, up + right, left, right, down + left, down, down + right]
    }
    const [first, inner, last] = [around(2, 1), around(-1, 1), around(-1, -2)]

    for (let x = 0; x < width; x++) {
      const offsets = x === 0 ? first : x === width - 1 ? last : inner
      if (isSpike(values, y * width + x, offsets)) spikes.push(y * width + x)
    }
  }
  return spikes
}

/** The highest neighbour is left out, since it may be hot too. */
function isSpike(values: Float32Array, index: number, offsets: readonly number[]): boolean {
  let [lowest, second, highest] = [Infinity, -Infinity, -Infinity]

  for (const offset of offsets) {
    const neighbour = values[index + offset] ?? 0
    lowest = Math.min(lowest, neighbour)
    second = Math.max(second, Math.min(highest, neighbour))
    highest = Math.max(highest, neighbour)
  }
  const value = values[index] ?? 0
  return Math.max(value - second, lowest - value) > SPIKE_RATIO * (second - lowest)
}
