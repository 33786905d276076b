import { join } from 'node:path'
import { seededRandom } from '../../../common/random.ts'
import { makeFocusRig, makeStackRig } from '../../main/workflows/autofocus/focus-rig.ts'
import { median } from '../report.ts'
import { focusOnce } from './focus-once.ts'
import { CAMERAS, dataFolder, readSamples, throughCamera, trialOf } from './trials.ts'

/** Lower seeds were used to develop the search. */
const FIRST_SEED = 20_000

const TRIALS_A_CAMERA = 20

const STACKS = [
  { file: 'lightsheet.tif', pages: 17, best: 9 },
  { file: 'brightfield.tif', pages: 34, best: 17 },
]

export default async function* () {
  const samples = await readSamples()
  if (!dataFolder()) console.log('  No FIDUCIAL_TEST_DATA: only generated samples, and no stacks.')

  const usual = await repeat(100, (seed) => onOptics(trialOf(seed, samples, [10, 100])))
  yield* rowsOf('Varied optics', usual, 8)
  yield* rowsOf('Simulator', await repeat(20, onSimulator), 8)

  const wide = await repeat(20, (seed) => onOptics(trialOf(seed, samples, [100, 500])))
  yield* rowsOf('100-500 depths wide', wide, 16)

  for (const stack of dataFolder() ? STACKS : []) yield await onStack(stack)
}

export async function* flawed() {
  const samples = await readSamples()
  const all = []

  for (const [index, camera] of Object.keys(CAMERAS).entries()) {
    const results = await repeat(TRIALS_A_CAMERA, (seed) => {
      const trial = trialOf(seed + 1000 * (index + 1), samples, [10, 100])
      return onOptics(throughCamera(trial, camera))
    })
    all.push(...results)

    const within = results.filter(({ outcome, miss }) => outcome !== 'no-focus' && miss <= 1).length
    const acquisitions = median(results.map(({ acquisitions }) => acquisitions))
    yield {
      name: `${camera}: in focus`,
      figure: `${within} of ${results.length}`,
      peer: `${confirmedOf(results).length} confirmed, ${misledOf(results).length} wrongly, median ${acquisitions} acquisitions`,
      target: '75%',
      met: within >= 0.75 * results.length,
    }
  }

  const [wrong, confirmed] = [misledOf(all), confirmedOf(all).length]
  yield {
    name: 'confirmed, and wrong',
    figure: `${wrong.length} of ${confirmed}`,
    peer: `misses: ${wrong.map(({ miss }) => miss.toFixed(2)).join(', ') || 'none'}`,
    target: 'under 1%',
    met: wrong.length < 0.01 * confirmed,
  }
}

const confirmedOf = (results) => results.filter(({ confirmed }) => confirmed)
const misledOf = (results) => confirmedOf(results).filter(({ miss }) => miss > 1)

async function repeat(count, trial) {
  const results = []
  for (let index = 0; index < count; index++) results.push(await trial(FIRST_SEED + index))
  return results
}

/** `miss` is in depths of focus. For asymmetric optics, that is the steeper side's. */
async function onOptics({ options, input }) {
  const rig = makeFocusRig(options)
  const result = await focusOnce(rig, input)
  return { ...result, miss: Math.abs(rig.carriage - options.focus) / options.depth }
}

/** The simulator blurs by a pixel at 2 um. */
async function onSimulator(seed) {
  const random = seededRandom('simulated focus', seed)
  const bestFocus = random.between(-35, 35)
  const blurShape = seed % 2 ? 'disc' : 'gaussian'
  const rig = { driver: 'simulated-microscope', travelMs: 0, seed, bestFocus, blurShape }

  const result = await focusOnce(rig, { range: [-40, 40], field: { width: 12.8, step: 0.1 } })
  return { ...result, miss: Math.abs(result.value - bestFocus) / 2 }
}

async function onStack({ file, pages, best }) {
  const results = []
  for (const share of [0, 0.25, 0.5, 0.75, 1]) {
    const rig = await makeStackRig(
      join(dataFolder(), 'focus-stack', file),
      pages,
      share * (pages - 1),
    )
    results.push(await focusOnce(rig, { range: [0, pages - 1], field: { x: 0, y: 0 } }))
  }

  const worst = Math.max(...results.map(({ value }) => Math.abs(value - best)))
  return {
    name: `${file}: worst of 5 starts`,
    figure: `${worst.toFixed(1)} slices`,
    peer: `median ${median(results.map(({ acquisitions }) => acquisitions))} acquisitions`,
    target: '2 slices',
    met: worst <= 2 && results.every(({ outcome }) => outcome === 'focused'),
  }
}

function* rowsOf(name, results, most) {
  const counts = results.map(({ acquisitions }) => acquisitions)
  yield {
    name: `${name}: median acquisitions`,
    figure: String(median(counts)),
    peer: `most ${Math.max(...counts)}`,
    target: `${most} or fewer`,
    met: median(counts) <= most,
  }

  const found = results.filter(({ outcome }) => outcome !== 'no-focus')
  const within = found.filter(({ miss }) => miss <= 1).length
  const misled = misledOf(results).length
  yield {
    name: `${name}: in focus`,
    figure: `${within} of ${results.length}`,
    peer: `${results.length - found.length} no-focus, ${misled} wrongly confirmed, median miss ${median(found.map(({ miss }) => miss)).toFixed(2)}`,
    target: '95%',
    met: within >= 0.95 * results.length,
  }
}
