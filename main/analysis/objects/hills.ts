/** The watershed: a landscape parted into its hills. */
import type { Plane } from '../fft.ts'

export type Hills = {
  /** For each pixel its hill, from 1, or 0 if it lies too low. */
  readonly labels: Int32Array
  /** Each hill's highest pixel, by its label. */
  readonly summits: readonly number[]
  /** The pixels that have a label, row by row. */
  readonly pixels: Int32Array
}

/** Whether the hill with this summit is one of its own, given the pixel at which it meets a higher. */
export type IsApart = (summit: number, saddle: number) => boolean

/** Heights that agree to 1 part in 2000 count as equal. */
const DROPPED_BITS = 12

/** Floods all that is above 0 from the top down, so that each pixel joins its highest neighbour. */
export function hillsOf({ width, values }: Plane, isApart: IsApart): Hills {
  const pixels = highestFirst(values)
  const labels = new Int32Array(values.length)
  const summits = [-1]
  const merged = new Merger()
  const around = new Int32Array(8)

  for (let n = 0; n < pixels.length; n++) {
    const at = pixels[n] ?? 0
    const count = labelledAround(labels, width, at, around)
    if (count === 0) {
      labels[at] = merged.add()
      summits.push(at)
      continue
    }

    let highest = around[0] ?? 0
    for (let i = 1; i < count; i++) {
      const next = around[i] ?? 0
      if ((values[next] ?? 0) > (values[highest] ?? 0)) highest = next
    }
    let own = merged.rootOf(labels[highest] ?? 0)
    labels[at] = own

    for (let i = 0; i < count; i++) {
      const label = labels[around[i] ?? 0] ?? 0
      const other = label === own ? own : merged.rootOf(label)
      // The later of two labels is that of the lower hill.
      if (other !== own && !isApart(summits[Math.max(own, other)] ?? 0, at)) {
        own = merged.join(own, other)
      }
    }
  }
  return renumbered({ labels, summits, pixels }, merged)
}

/** As `filter`, which is several times slower for a typed array. */
export function pixelsWhere(pixels: Int32Array, isKept: (at: number) => boolean): Int32Array {
  const kept = new Int32Array(pixels.length)
  let count = 0
  for (let n = 0; n < pixels.length; n++) if (isKept(pixels[n] ?? 0)) kept[count++] = pixels[n] ?? 0
  return kept.subarray(0, count)
}

/** Which labels have become one. The earliest stands for them all. */
class Merger {
  readonly #parents = [0]

  add(): number {
    return this.#parents.push(this.#parents.length) - 1
  }

  rootOf(label: number): number {
    const parents = this.#parents
    let root = label
    while (parents[root] !== root) root = parents[root] ?? 0
    parents[label] = root
    return root
  }

  join(a: number, b: number): number {
    const [one, other] = [this.rootOf(a), this.rootOf(b)]
    this.#parents[Math.max(one, other)] = Math.min(one, other)
    return Math.min(one, other)
  }
}

function renumbered({ labels, summits, pixels }: Hills, merged: Merger): Hills {
  const kept: number[] = []
  const numbers = new Int32Array(summits.length)
  summits.forEach((summit, label) => {
    const root = merged.rootOf(label)
    numbers[label] = root === label ? kept.push(summit) - 1 : (numbers[root] ?? 0)
  })

  for (let at = 0, count = 0; at < labels.length; at++) {
    if (labels[at] === 0) continue
    labels[at] = numbers[labels[at] ?? 0] ?? 0
    pixels[count++] = at
  }
  return { labels, summits: kept, pixels }
}

/** Puts the neighbours that have a label into `found`, and returns their number. */
function labelledAround(labels: Int32Array, width: number, at: number, found: Int32Array): number {
  const x = at % width
  const [left, right] = [x > 0 ? -1 : 0, x < width - 1 ? 1 : 0]
  let count = 0

  for (let row = at < width ? at : at - width; row <= at + width && row < labels.length; ) {
    for (let next = row + left; next <= row + right; next++) {
      if (labels[next] !== 0) found[count++] = next
    }
    row += width
  }
  return count
}

/** A counting sort. The bits of positive floats are in the order of their values. */
function highestFirst(values: Float32Array): Int32Array {
  const bits = new Int32Array(values.buffer, values.byteOffset, values.length)
  const starts = new Int32Array(2 ** (31 - DROPPED_BITS))
  for (let at = 0; at < bits.length; at++) {
    const key = (bits[at] ?? 0) >> DROPPED_BITS
    if (key > 0) starts[key] = (starts[key] ?? 0) + 1
  }

  let total = 0
  for (let key = starts.length - 1; key > 0; key--) {
    const count = starts[key] ?? 0
    starts[key] = total
    total += count
  }

  const order = new Int32Array(total)
  for (let at = 0; at < bits.length; at++) {
    const key = (bits[at] ?? 0) >> DROPPED_BITS
    if (key <= 0) continue

    const place = starts[key] ?? 0
    order[place] = at
    starts[key] = place + 1
  }
  return order
}
