/** Seeded scans over -1 to 1, with a known centre or with none that could be trusted. */
import { normalNoise } from '../../support/normal-noise.ts'

export const bell = (x, centre, width) => 0.5 ** (((x - centre) / (width / 2)) ** 2)
const tails = (x, centre, width) => 1 / (1 + ((x - centre) / (width / 2)) ** 2)
const rise = (x, centre, width) => (1 + Math.tanh((x - centre) / width)) / 2
const slit = (x, centre) => rise(x, centre - 0.3, 0.05) - rise(x, centre + 0.3, 0.05)

/** Its points at half height lie 0.2 to either side of `centre`. */
const leaning = (x, centre) => bell(x, centre - 0.08, x < centre - 0.08 ? 0.24 : 0.56)

export const even = (count) => Array.from({ length: count }, (_, i) => -1 + (2 * i) / (count - 1))

/** Each is `[shape, mean counts at x, positions]`. */
export const SOUND = {
  Gaussian: ['peak', (x, c) => 20 + 1000 * bell(x, c, 0.4)],
  'Gaussian of 21 points': ['peak', (x, c) => 20 + 1000 * bell(x, c, 0.4), even(21)],
  'Gaussian of 11 points': ['peak', (x, c) => 20 + 5000 * bell(x, c, 0.6), even(11)],
  'Gaussian that fills the scan': ['peak', (x, c) => 1000 * bell(x, c, 1.2), even(11)],
  'top of a Gaussian': ['peak', (x, c) => 10_000 * bell(x, c, 2.35), even(21)],
  'wide Gaussian on a slope': ['peak', (x, c) => 200 + 100 * x + 1000 * bell(x, c, 0.8), even(21)],
  'faint Gaussian': ['peak', (x, c) => 5 + 50 * bell(x, c, 0.4)],
  'Gaussian on nothing': ['peak', (x, c) => 1e5 * bell(x, c, 0.25)],
  'Gaussian on a slope': ['peak', (x, c) => 1500 + 1000 * x + 1000 * bell(x, c, 0.3)],
  'Gaussian in uneven steps': [
    'peak',
    (x, c) => 20 + 1000 * bell(x, c, 0.3),
    even(41).map((x) => (x + 2 * x ** 3) / 3),
  ],
  Lorentzian: ['peak', (x, c) => 20 + 1000 * tails(x, c, 0.25)],
  'flat top': ['peak', (x, c) => 20 + 1000 * slit(x, c)],
  'asymmetric peak': ['peak', (x, c) => 20 + 1000 * leaning(x, c)],
  'peak with a small one beside it': [
    'peak',
    (x, c) => 20 + 1000 * bell(x, c, 0.25) + 200 * bell(x, c + 0.55, 0.2),
  ],
  dip: ['dip', (x, c) => 1000 - 700 * bell(x, c, 0.3)],
  'dip to nothing': ['dip', (x, c) => 1000 - 1000 * slit(x, c)],
  'rising edge': ['edge', (x, c) => 20 + 1000 * rise(x, c, 0.15)],
  'falling edge': ['edge', (x, c) => 1000 * rise(-x, -c, 0.1)],
}

const peak = (x, c) => 20 + 1000 * bell(x, c, 0.4)
const isBetween = (x, low, high) => x > low && x < high

/** The third member spoils a count. */
export const UNSOUND = {
  noise: ['peak', () => 100],
  'stray counts': ['peak', () => 0.3],
  slope: ['peak', (x) => 1000 + 800 * x],
  'slope, as an edge': ['edge', (x) => 1000 + 800 * x],
  'decay, as an edge': ['edge', (x) => 1000 * Math.exp(-2 * x)],
  spike: ['peak', (x, c) => (Math.abs(x - c) < 0.025 ? 5000 : 100)],
  'peak at the end': ['peak', (x, c) => peak(x, 1 + c / 2)],
  'peak past the end': ['peak', (x, c) => peak(x, -1.2 + c / 2)],
  'edge at the end': ['edge', (x, c) => 20 + 1000 * rise(x, 1 + c / 4, 0.15)],
  'two like peaks': ['peak', (x, c) => peak(2 * x, c - 0.9) + 0.9 * peak(2 * x, c + 0.9)],
  'two broad peaks': ['peak', (x, c) => peak(x, c - 0.4) + peak(x, c + 0.4)],
  'two close peaks': ['peak', (x, c) => peak(x, c - 0.28) + peak(x, c + 0.28)],
  'two edges': ['edge', (x, c) => 20 + 500 * (rise(x, c - 0.4, 0.05) + rise(x, c + 0.4, 0.05))],
  'saturated peak': ['peak', peak, (count) => Math.min(count, 600)],
  'overloaded top': ['peak', peak, (count) => (count > 600 ? null : count)],
  'dropout on the top': ['peak', (x, c) => (isBetween(x, c - 0.06, c + 0.12) ? 0 : peak(x, c))],
  'dropout on a side': ['peak', (x, c) => (isBetween(x, c + 0.2, c + 0.5) ? 0 : 30 + peak(x, c))],
  'beam lost halfway': ['peak', (x, c) => (x > c ? 0 : peak(x, c))],
  'dropout, as a dip': ['dip', (x, c) => (isBetween(x, c - 0.2, c + 0.2) ? 0 : 1000)],
  'beam lost, as an edge': ['edge', (x, c) => (x > c ? 0 : 1000)],
  'dip, as a peak': ['peak', SOUND.dip[1]],
  'peak, as a dip': ['dip', peak],
  'edge, as a peak': ['peak', SOUND['rising edge'][1]],
  'peak, as an edge': ['edge', peak],
}

/** Poisson counts, about a centre that differs from seed to seed. */
export function scanOf(mean, seed, positions = even(41)) {
  const normal = normalNoise(seed)
  const centre = 0.2 * Math.sin(seed * 12.9898)
  const counts = positions.map((x) => poisson(Math.max(mean(x, centre), 0), normal))
  return { centre, positions, counts }
}

function poisson(mean, normal) {
  if (mean > 30) return Math.round(mean + Math.sqrt(mean) * normal())

  // Half the sum of two normal squares is an exponential wait.
  const wait = () => (normal() ** 2 + normal() ** 2) / 2
  let count = 0
  for (let time = wait(); time < mean; time += wait()) count++
  return count
}
