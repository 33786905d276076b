/** A curve that falls to zero and comes back has a real dip, or lost its beam. A repeat tells which. */
import type { Visit } from './adapt.ts'

export interface Notches {
  /** The visits that a repeat has shown to be false, and the dark ones just before and after. */
  readonly dropouts: readonly number[]
  /** Notches that have had no repeat, each as its visits. */
  readonly suspects: readonly (readonly number[])[]
}

type Reading = { readonly index: number; readonly x: number; readonly size: number }

/** A notch's floor is under this share of both its rims, and they are over twice that of the highest. */
const DARK = 0.1

/** Visits are oldest first. Two that are within `samePlace` of each other are repeats. */
export function findNotches(visits: readonly Visit[], samePlace: number): Notches {
  const all = visits.flatMap(({ x, y }, index) =>
    y === null ? [] : { index, x, size: Math.abs(y) },
  )
  const rim = 2 * DARK * Math.max(...all.map(({ size }) => size))

  // Zero is no floor to a curve that goes both ways.
  const reaches = (side: number) => visits.some(({ y }) => side * (y ?? 0) > rim)
  if (reaches(1) && reaches(-1)) return { dropouts: [], suspects: [] }

  const repeatsOf = (one: Reading, among: readonly Reading[]) =>
    among.filter((other) => other !== one && Math.abs(other.x - one.x) <= samePlace)

  const dropped = all.flatMap((reading, place) => {
    const repeat = repeatsOf(reading, all).find(({ size }) => size > rim && isDark(reading, size))
    return repeat ? darkAround(all, place, repeat.size) : []
  })
  const kept = all.filter((reading) => !dropped.includes(reading))

  const suspects = notchesIn(
    kept.toSorted((a, b) => a.x - b.x),
    rim,
  ).filter((notch) => notch.every((reading) => repeatsOf(reading, kept).length === 0))
  return { dropouts: indicesOf(dropped), suspects: suspects.map(indicesOf) }
}

function notchesIn(byPosition: readonly Reading[], rim: number): Reading[][] {
  return byPosition.flatMap((left, place) => {
    const end = byPosition.findIndex((each, index) => index > place && !isDark(each, left.size))
    const [floor, right] = [byPosition.slice(place + 1, end), byPosition[end]]
    if (!right || floor.length === 0 || Math.min(left.size, right.size) <= rim) return []
    return floor.every((each) => isDark(each, right.size)) ? [floor] : []
  })
}

function darkAround(inOrder: readonly Reading[], place: number, bright: number): Reading[] {
  const before = inOrder.findLastIndex((each, index) => index < place && !isDark(each, bright))
  const after = inOrder.findIndex((each, index) => index > place && !isDark(each, bright))
  return inOrder.slice(before + 1, after < 0 ? undefined : after)
}

function isDark({ size }: Reading, bright: number): boolean {
  return size < DARK * bright
}

function indicesOf(readings: readonly Reading[]): number[] {
  return [...new Set(readings.map(({ index }) => index))]
}
