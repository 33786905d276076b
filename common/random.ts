import { hash } from 'node:crypto'
import { xoroshiro128plusFromState } from 'pure-rand/generator/xoroshiro128plus'

export type Random = {
  /** 32 random bits. */
  bits(): number
  /** From `low` up to, but not including, `high`. */
  between(low: number, high: number): number
}

/** An independent stream for each list of keys. Hashing keeps neighbouring seeds unrelated. */
export function seededRandom(...keys: readonly (string | number)[]): Random {
  const digest = hash('sha256', keys.join('/'), 'buffer')
  const generator = xoroshiro128plusFromState([0, 4, 8, 12].map((at) => digest.readInt32LE(at)))

  return {
    bits: () => generator.next(),
    between: (low, high) => low + ((generator.next() >>> 0) / 2 ** 32) * (high - low),
  }
}

/** A draw from the standard normal distribution, by Box and Muller's method. */
export function normalFrom({ between }: Random): number {
  const radius = Math.sqrt(-2 * Math.log(1 - between(0, 1)))
  return radius * Math.cos(between(0, 2 * Math.PI))
}
