import type { Point } from '../../common/frames/frame.ts'
import { seededRandom } from '../../common/random.ts'
import * as motifs from './motifs.ts'
import type { Shape } from './shapes.ts'

/** The generated sample: a Siemens star at (0, 0), amid sites that each hold one motif or none. */
export type Pattern = {
  readonly shapes: readonly Shape[]
  /** The centre of the only cross in a ring. */
  readonly landmark: Point
}

const SITE_SPACING = 28
const SITES_A_SIDE = 9
export const PATTERN_WIDTH = SITE_SPACING * SITES_A_SIDE

const empty: motifs.Motif = () => []
const { beads, cells, fibres, particles, resolutionBars } = motifs
const MIX = [
  particles,
  particles,
  cells,
  cells,
  fibres,
  fibres,
  resolutionBars,
  beads,
  empty,
  empty,
]

let latest: { readonly seed: number; readonly pattern: Pattern } | undefined

export function patternOf(seed: number): Pattern {
  if (latest?.seed !== seed) latest = { seed, pattern: generate(seed) }
  return latest.pattern
}

function generate(seed: number): Pattern {
  const random = seededRandom(seed, 'pattern')
  const jitter = (value: number) => value + random.between(-3, 3)
  const shuffled = sitesAroundCentre()
    .map(({ x, y }) => ({ x: jitter(x), y: jitter(y), order: random.bits() }))
    .sort((a, b) => a.order - b.order)
    .map(({ x, y }) => ({ x, y }))

  const landmark = shuffled.reduce((chosen, site) => (suitsLandmark(chosen) ? chosen : site))
  const shapes = shuffled.flatMap((site, i) => {
    const motif = site === landmark ? motifs.landmark : (MIX[i % MIX.length] ?? empty)
    return motif(site, random)
  })
  return { shapes: [...motifs.star({ x: 0, y: 0 }, random), ...shapes], landmark }
}

function sitesAroundCentre(): Point[] {
  const half = (SITES_A_SIDE - 1) / 2
  const positions = Array.from({ length: SITES_A_SIDE }, (_, i) => (i - half) * SITE_SPACING)
  return positions
    .flatMap((y) => positions.map((x) => ({ x, y })))
    .filter(({ x, y }) => x !== 0 || y !== 0)
}

/** Out of sight from the start, and well inside the sample. */
function suitsLandmark({ x, y }: Point): boolean {
  const distance = Math.max(Math.abs(x), Math.abs(y))
  return distance > 50 && distance < 90
}
