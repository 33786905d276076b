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
}

async function calibrateOnce(seed, sample) {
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
