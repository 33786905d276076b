/** roi-search by example, through the real engine, on a simulator that is noisy and out of focus. */
import { existsSync } from 'node:fs'
import { basename, join } from 'node:path'
import { seededRandom } from '../../../common/random.ts'
import { planTiles } from '../../../main/workflows/tiles.ts'
import { openRig } from '../engine/rig.ts'
import { median } from '../report.ts'
import { scratchFolder } from '../scratch.ts'
import { refinedPointings } from './pointing.ts'
import { generatedTrial, realTrial } from './trials.ts'

const TRIALS = 100
const SAMPLES = ['sem-axons.png', 'ihc-colon.png', 'fluo-nuclei.tif', 'phase-cell.png']

/** These would move the target from where it is known to be. */
const STILL = { travelMs: false, drift: false, focusShift: false, backlash: false }

export default async function* roiSearch() {
  const refined = refinedPointings(TRIALS)
  yield {
    name: 'rough pointing refined to one pixel',
    figure: `${refined} of ${TRIALS}`,
    target: '98',
    met: refined >= 0.98 * TRIALS,
  }

  yield* rowsFor('generated', generatedTrial)

  const samples = SAMPLES.map((name) => join(process.env.FIDUCIAL_TEST_DATA ?? '', 'samples', name))
  if (!samples.every(existsSync)) {
    console.log('  The real samples are left out: FIDUCIAL_TEST_DATA does not hold them.')
    return
  }

  const folder = scratchFolder()
  yield* rowsFor('real', (random, isPresent, index) => {
    return realTrial(random, isPresent, { sample: samples[index % samples.length], folder })
  })
}

async function* rowsFor(name, makeTrial) {
  const present = await runTrials(makeTrial, true)
  const close = present.filter(({ error }) => error <= 1).length
  yield {
    name: `${name}: within one pixel`,
    figure: `${close} of ${TRIALS}`,
    target: '98',
    met: close >= 0.98 * TRIALS,
  }

  const ours = median(present.map(({ acquisitions }) => acquisitions))
  const raster = median(present.map((outcome) => outcome.raster))
  yield {
    name: `${name}: median acquisitions`,
    figure: String(ours),
    peer: `a plain raster: ${raster}`,
    target: 'fewer',
    met: ours < raster,
  }

  const falseFinds = (await runTrials(makeTrial, false)).filter(({ found }) => found).length
  yield {
    name: `${name}: false finds, target absent`,
    figure: `${falseFinds} of ${TRIALS}`,
    target: '0',
    met: falseFinds === 0,
  }
}

async function runTrials(makeTrial, isPresent) {
  const outcomes = []
  for (let index = 0; index < TRIALS; index++) {
    const trial = await makeTrial(
      seededRandom('roi-search', `${isPresent}`, index),
      isPresent,
      index,
    )
    const outcome = await runTrial(trial)
    outcomes.push(outcome)

    if (isPresent ? outcome.error > 1 : outcome.found) {
      const sample = basename(trial.options.sample ?? 'generated')
      const what = outcome.found ? `${outcome.error.toFixed(1)} pixels off` : 'not found'
      console.log(`           trial ${index}, ${sample}: ${what}`)
    }
  }
  return outcomes
}

export async function runTrial(trial) {
  const { options, input, truth } = trial
  const scope = { driver: 'simulated-microscope', ...STILL, ...options }
  const database = join(scratchFolder(), 'experiment.db')
  const { api, settled, close } = await openRig({ database, instruments: { scope } })

  const run = await api.start({ workflow: 'roi-search', input: { imager: 'scope', ...input } })
  await settled(run, 'completed')
  const { result } = (await api.overview()).runs.find(({ id }) => id === run.id)
  await close()

  const off = Math.hypot(result.x - truth.x, result.y - truth.y) / input.field.step
  return { ...result, error: result.found ? off : Infinity, raster: rasterCount(trial) }
}

/** Snake order from a corner, overlapping by the target's size, until a tile holds all of it. */
function rasterCount({ input: { area, field }, truth, targetSize }) {
  const reach = (field.width - targetSize) / 2 + 1e-9
  const tiles = planTiles(area, field, targetSize / field.width)
  return (
    1 +
    tiles.findIndex(({ x, y }) => Math.max(Math.abs(x - truth.x), Math.abs(y - truth.y)) <= reach)
  )
}
