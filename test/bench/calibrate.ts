/** The real workflow on the simulator, mounted at random, over generated and real samples. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { shapeOfField } from '../../common/frames/geometry.ts'
import { transform } from '../../common/frames/matrix.ts'
import { seededRandom } from '../../common/random.ts'
import { asMounted } from '../../instruments/simulated/mounting.ts'
import { openRig } from './engine/rig.ts'
import { median } from './report.ts'
import { scratchFolder } from './scratch.ts'

const TRIALS = 60
const FIRST_SEED = 5000
const SAMPLES = ['sem-axons.png', 'ihc-colon.png', 'fluo-nuclei.tif']
const PIXELS = { width: 160, height: 120 }
const STEP = 0.1

const TRIALS_A_CAMERA = 16
const FLAWS = ['dust', 'fieldStop', 'vignetting', 'pixelPattern', 'linePattern', 'bayer', 'lag']
const CAMERAS = {
  ...Object.fromEntries(FLAWS.map((flaw) => [flaw, { [flaw]: true }])),
  'lag of 2': { lag: 2 },
  'every flaw': Object.fromEntries(FLAWS.map((flaw) => [flaw, true])),
}

export default async function* () {
  const files = SAMPLES.map((name) => join(process.env.FIDUCIAL_TEST_DATA ?? '', 'samples', name))
  const samples = [undefined, ...files.filter((file) => existsSync(file))]
  if (samples.length === 1) console.log('  FIDUCIAL_TEST_DATA is absent: generated samples only.')

  const trials = []
  for (let trial = 0; trial < TRIALS; trial++) {
    trials.push(await calibrateOnce(FIRST_SEED + trial, samples[trial % samples.length]))
  }

  const kept = trials.filter(({ outcome }) => outcome === 'calibrated')
  const worst = (key) => Math.max(...kept.map((trial) => trial[key]))
  const spread = (key) =>
    `${median(kept.map((trial) => trial[key])).toFixed(2)}, ${worst(key).toFixed(2)}`
  const images = median(kept.map(({ acquisitions }) => acquisitions))

  yield {
    name: 'calibrations kept',
    figure: `${kept.length}/${TRIALS}`,
    target: '90%',
    met: kept.length >= 0.9 * TRIALS,
  }
  yield { name: 'images, median', figure: String(images), target: '10 or fewer', met: images <= 10 }
  yield {
    name: 'error at a corner, px: median, worst',
    figure: spread('corner'),
    target: 'below 1',
    met: worst('corner') < 1,
  }
  yield {
    name: 'backlash error, px: median, worst',
    figure: spread('play'),
    target: 'below 1',
    met: worst('play') < 1,
  }
  yield* throughFlaws(samples)
}

/** A calibration is wrong if it misplaces a corner of the frame, or the backlash, by a pixel. */
async function* throughFlaws(samples) {
  const all = []
  for (const [camera, flaws] of Object.entries(CAMERAS)) {
    const trials = []
    for (let trial = 0; trial < TRIALS_A_CAMERA; trial++) {
      const seed = FIRST_SEED + TRIALS + all.length + trial
      trials.push(await calibrateOnce(seed, samples[trial % samples.length], flaws))
    }
    all.push(...trials)

    const kept = trials.filter(({ outcome }) => outcome === 'calibrated')
    const worst = Math.max(...kept.map(({ corner }) => corner))
    const images = median(kept.map(({ acquisitions }) => acquisitions))
    yield {
      name: `${camera}: kept`,
      figure: `${kept.length}/${trials.length}`,
      peer: `worst corner ${worst.toFixed(2)} px, median ${images} images`,
      target: '75%',
      met: kept.length >= 0.75 * trials.length,
    }
  }

  const kept = all.filter(({ outcome }) => outcome === 'calibrated')
  const wrong = kept.filter(({ corner, play }) => corner >= 1 || play >= 1).length
  yield {
    name: 'through flawed cameras: kept, and wrong',
    figure: `${wrong} of ${kept.length}`,
    target: 'under 1%',
    met: wrong < 0.01 * kept.length,
  }
}

async function calibrateOnce(seed, sample, flaws = {}) {
  const random = seededRandom(seed, 'calibrate')
  const scale = 4 ** random.between(-1, 1)
  const mounting = { rotation: random.between(-180, 180), flip: random.between(0, 1) < 0.5, scale }
  const backlash = STEP * random.between(0, 8)
  const scope = {
    driver: 'simulated-microscope',
    ...(sample && { sample, pixelSize: STEP }),
    seed,
    mounting,
    backlash,
    travelMs: false,
    bestFocus: random.between(-2, 2),
    noise: random.between(1, 3),
    ...flaws,
  }

  // A pixel truly spans STEP, and the driver says otherwise.
  const step = STEP / scale
  const field = { x: 0, y: 0, width: PIXELS.width * step, height: PIXELS.height * step, step }
  const lab = await openRig({ database: join(scratchFolder(), 'bench.db'), instruments: { scope } })
  const run = await lab.api.start({ workflow: 'calibrate', input: { imager: 'scope', field } })
  await lab.settled(run, 'completed')
  const { result } = (await lab.api.overview()).runs[0]
  await lab.close()
  if (result.outcome !== 'calibrated') return result

  const truth = asMounted(shapeOfField(field, 'um'), field, mounting).geometry
  const errors = [-1, 1].map((side) => {
    const corner = { x: PIXELS.width / 2, y: (side * PIXELS.height) / 2 }
    const [found, real] = [transform(result.matrix, corner), transform(truth, corner)]
    return Math.hypot(found.x - real.x, found.y - real.y) / STEP
  })
  const play = Math.max(...['x', 'y'].map((axis) => Math.abs(result.backlash[axis] - backlash)))
  return { ...result, corner: Math.max(...errors), play: play / STEP }
}
