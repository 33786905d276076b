import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { decodeImage } from '../../../common/frames/decode-image.ts'
import { seededRandom } from '../../../common/random.ts'
import { FLAW_NAMES } from '../../main/workflows/autofocus/cameras.ts'
import { SCENE_SIDE, spots } from '../../main/workflows/autofocus/optics.ts'

const SAMPLES = ['fluo-nuclei.tif', 'ihc-colon.png', 'phase-cell.png', 'sem-axons.png']
const BLURS = ['gaussian', 'disc', 'long-tailed', 'asymmetric', 'astigmatic']

export function dataFolder() {
  const folder = process.env.FIDUCIAL_TEST_DATA
  return folder && existsSync(folder) ? folder : undefined
}

export async function readSamples() {
  const folder = dataFolder()
  const paths = folder ? SAMPLES.map((name) => join(folder, 'samples', name)) : []
  return Promise.all(paths.map(async (path) => (await decodeImage(path)).frame))
}

/** A rig's options and the workflow's input. The range is between `depths` depths of focus wide. */
export function trialOf(seed, samples, depths) {
  const random = seededRandom('autofocus trial', seed)
  const pick = (list) => list[Math.floor(random.between(0, list.length))]
  const between = (low, high) => low * (high / low) ** random.between(0, 1)

  const span = pick([1e-3, 1, 40])
  const low = pick([-span / 2, 0, 4250])
  const depth = span / between(...depths)
  const sample = pick([...samples, undefined])
  const [width, height] = pick([
    [60, 63],
    [96, 64],
    [128, 128],
  ])

  // Over the whole range, the image moves by up to a fifth of the field each way.
  const shift = (side) => (random.between(-0.2, 0.2) * side * depth) / span

  const options = {
    seed,
    depth,
    focus: low + span * random.between(0.03, 0.97),
    start: low + span * random.between(-0.1, 1.1),
    backlash: span * pick([0, 0.02]),
    scene: sample ? cropOf(sample, random) : spots(seed),
    blur: pick(BLURS),
    sharpest: random.between(0.5, 1.2),
    counts: between(50, 5000),
    shift: { x: shift(width), y: shift(height) },
  }
  return { options, input: { range: [low, low + span], field: { width, height, step: 1 } } }
}

export const CAMERAS = {
  ...Object.fromEntries(FLAW_NAMES.map((name) => [name, { flaws: [name] }])),
  'lag of 1': { lag: 1 },
  'lag of 2': { lag: 2 },
  'every flaw': { flaws: FLAW_NAMES, lag: 1 },
}

/**
 * A trial through one of CAMERAS. Half are on a bright ground, where flaws show most. In half, a
 * camera that lags begins by holding a sharp view of somewhere else.
 */
export function throughCamera({ options, input }, camera) {
  const random = seededRandom('camera', options.seed)
  const ground = random.between(0, 1) < 0.5 ? 0.05 : random.between(0.5, 2)
  const heldAt = random.between(0, 1) < 0.5 ? undefined : { x: 40, y: -35, z: options.focus }
  return { options: { ...options, ground, heldAt, ...CAMERAS[camera] }, input }
}

/** Scaled to run from 0 to 1. */
function cropOf({ width, height, channels: [{ pixels }] }, random) {
  const left = Math.floor(random.between(0, width - SCENE_SIDE))
  const top = Math.floor(random.between(0, height - SCENE_SIDE))
  const crop = Float32Array.from({ length: SCENE_SIDE ** 2 }, (_, index) => {
    return pixels[(top + Math.floor(index / SCENE_SIDE)) * width + left + (index % SCENE_SIDE)]
  })

  const sorted = crop.toSorted()
  return crop.map((value) => (value - sorted[0]) / (sorted.at(-1) - sorted[0]))
}
