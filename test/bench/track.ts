/** track, through the real engine, on a simulator with its usual noise, blur and backlash. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { seededRandom } from '../../common/random.ts'
import { patternOf } from '../../instruments/simulated/pattern.ts'
import { freshFrame } from '../../main/workflows/camera-lag.ts'
import { SAMPLES } from '../support/scenes.ts'
import { openRig } from './engine/rig.ts'
import { FLAWED_CAMERAS } from './flawed-cameras.ts'
import { median } from './report.ts'
import { scratchFolder } from './scratch.ts'

const TRIALS = 100
const FLAWED_TRIALS = 12
const LABS = 4
const SIDE = 128

export default async function* track() {
  yield* rowsFor('generated', (seed) => {
    // As a person would, it takes references of places where there is something to see.
    const places = patternOf(seed).shapes.filter(({ x, y }) => Math.hypot(x, y) < 100)
    const pick = (random) => places[Math.floor(random.between(0, places.length))]
    return { keys: {}, step: 0.2, pick }
  })

  const samples = SAMPLES.map((name) => join(process.env.FIDUCIAL_TEST_DATA ?? '', 'samples', name))
  if (!samples.every(existsSync)) {
    console.log('  The real samples are left out: FIDUCIAL_TEST_DATA does not hold them.')
    return
  }

  const real = (flaws) => (seed) => ({
    keys: { sample: samples[seed % samples.length], pixelSize: 0.1, ...flaws },
    step: 0.1,
    pick: (random) => ({ x: random.between(-18, 18), y: random.between(-18, 18) }),
  })
  yield* rowsFor('real', real({}))
  yield* flawedRows(real)
}

/** A flawed camera may lose the reference, but must not find it in the wrong place. */
async function* flawedRows(real) {
  for (const [name, flaws] of Object.entries(FLAWED_CAMERAS)) {
    const outcomes = await runLabs(real(flaws), FLAWED_TRIALS)
    const found = outcomes.filter(({ error }) => error < Infinity)
    const misplaced = found.filter(({ error }) => error > 1.5).length
    const wrong = misplaced + outcomes.filter(({ isMistaken }) => isMistaken).length
    yield {
      name: `${name}: wrong finds`,
      figure: `${wrong} of ${2 * outcomes.length}`,
      peer: `found ${found.length - misplaced} of ${outcomes.length}`,
      target: '0',
      met: wrong === 0,
    }
  }
}

async function runLabs(sampleOf, trials) {
  const outcomes = []
  for (let seed = 200; seed < 200 + LABS; seed++) {
    outcomes.push(...(await runTrials(seed, sampleOf(seed), trials / LABS)))
  }
  return outcomes
}

async function* rowsFor(name, sampleOf) {
  const outcomes = await runLabs(sampleOf, TRIALS)
  const close = outcomes.filter(({ error }) => error <= 1).length
  const frames = median(outcomes.map(({ acquisitions }) => acquisitions))
  yield {
    name: `${name}: within one pixel`,
    figure: `${close} of ${TRIALS}`,
    peer: `median ${frames} frames`,
    target: '98',
    met: close >= 0.98 * TRIALS,
  }

  const mistaken = outcomes.filter(({ isMistaken }) => isMistaken).length
  yield {
    name: `${name}: false finds`,
    figure: `${mistaken} of ${TRIALS}`,
    target: '0',
    met: mistaken === 0,
  }
}

/** To track from a field that is off to one side is to track a sample that has drifted. */
async function runTrials(seed, { keys, step, pick }, trials) {
  const scope = { driver: 'simulated-microscope', seed, travelMs: false, drift: false, ...keys }
  const database = join(scratchFolder(), 'track.db')
  const { api, settled, close } = await openRig({ database, instruments: { scope } })
  const random = seededRandom('track', seed)
  const width = SIDE * step
  const size = { width, height: width, step }

  async function resultOf(starting) {
    const run = await starting
    await settled(run, 'completed')
    return (await api.overview()).runs.find(({ id }) => id === run.id).result
  }

  function trackFrom(place, fields, angle, more) {
    const x = place.x + fields * width * Math.cos(angle)
    const y = place.y + fields * width * Math.sin(angle)
    const input = { imager: 'scope', field: { x, y, ...size }, ...more }
    return resultOf(api.start({ workflow: 'track', input }))
  }

  const outcomes = []
  for (let n = 0; n < trials; n++) {
    const { x, y } = pick(random)
    const place = { x, y }
    const input = { ...place, ...size }
    const acquire = () => resultOf(api.call({ tool: 'scope.acquire_image', input }))
    const { frame: reference } = await freshFrame(keys.lag ?? 0, acquire)

    const angle = random.between(0, 2 * Math.PI)
    const present = await trackFrom(place, random.between(0, 2), angle, { reference })
    // Towards the sample's middle, so that there is plenty to mistake it for.
    const absent = await trackFrom(place, 2.6, Math.atan2(-y, -x), { reference, radius: width })

    const error = present.found ? Math.hypot(present.x - x, present.y - y) / step : Infinity
    outcomes.push({ error, acquisitions: present.acquisitions, isMistaken: absent.found })
  }

  await close()
  return outcomes
}
