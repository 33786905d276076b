import type { Spectrum } from './spectrum.ts'

const EDGE_EV = 7122

/** A photoelectron's wavenumber squared, in 1/Å², for each eV above the edge. */
const WAVENUMBER_SQUARED_PER_EV = 0.2625

/** A pre-edge peak, the white line and its shoulder. Widths are half widths, in eV. */
const RESONANCES = [
  { energy: 7113.5, width: 1.2, height: 0.08 },
  { energy: 7131, width: 4, height: 0.45 },
  { energy: 7147, width: 5, height: 0.12 },
]

/** Shells of oxygen and iron neighbours, at distances in Å. */
const SHELLS = [
  { distance: 1.6, phase: 3.5, strength: 0.14 },
  { distance: 2.7, phase: 1, strength: 0.05 },
]

/** A made-up K edge like that of an iron oxide, with an edge step of about 1. */
export const ironOxide: Spectrum = {
  limits: [6900, 7900],
  height: 1.4,
  signalAt(energy) {
    const background = 0.3 * (EDGE_EV / energy) ** 3
    return background + edgeAt(energy) + resonancesAt(energy)
  },
}

/** What the K shell alone absorbs, to which its fluorescence is in proportion. */
export function edgeAbsorptionAt(energy: number): number {
  return edgeAt(energy) + resonancesAt(energy)
}

function edgeAt(energy: number): number {
  const step = 0.5 + Math.atan((energy - EDGE_EV) / 2.5) / Math.PI
  return step * (1 + fineStructureAt(energy))
}

function resonancesAt(energy: number): number {
  return RESONANCES.reduce(
    (sum, line) => sum + line.height / (1 + ((energy - line.energy) / line.width) ** 2),
    0,
  )
}

function fineStructureAt(energy: number): number {
  const k = Math.sqrt(WAVENUMBER_SQUARED_PER_EV * Math.max(energy - EDGE_EV, 0))
  const envelope = (1 - Math.exp(-(k ** 4) / 20)) * Math.exp(-(k ** 2) / 70)
  return SHELLS.reduce(
    (sum, { distance, phase, strength }) =>
      sum + envelope * strength * Math.sin(2 * k * distance + phase),
    0,
  )
}
