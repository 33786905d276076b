import { statSync } from 'node:fs'
import { join } from 'node:path'
import { shapeOfField } from '../../../common/frames/geometry.ts'
import { openEngine } from '../../../main/lab/engine.ts'
import { parseLab } from '../../../main/lab/file/read-lab.ts'
import { runChild } from '../child.ts'
import { megabytes, ms } from '../report.ts'
import { scratchFolder } from '../scratch.ts'

const SIZES = [200, 2000]
const POINTS_PER_FRAME = 100

export default async function* exporting() {
  const trials = []
  for (const frames of SIZES) {
    const database = await recordRun(frames)
    const input = { database, folder: join(scratchFolder(), 'out') }
    const trial = await runChild(join(import.meta.dirname, 'export-once.ts'), input)
    trials.push(trial)

    const size = megabytes(statSync(database).size)
    yield {
      name: `Peak memory, ${frames} frames (${size})`,
      figure: megabytes(trial.peakBytes),
      peer: `in ${trial.seconds.toFixed(1)} s`,
      target: '400 MB',
      met: trial.peakBytes <= 400e6,
    }
  }

  const [small, large] = trials
  const growth = large.peakBytes / small.peakBytes
  yield {
    name: 'Its growth, for ten times the run',
    figure: `${growth.toFixed(2)} x`,
    target: '1.25 x',
    met: growth <= 1.25,
  }
  yield {
    name: "Longest stall of the engine's thread",
    figure: ms(large.stallMs),
    target: '50 ms',
    met: large.stallMs <= 50,
  }
}

/** A real run of one call, to which the rows of a long one are added. */
async function recordRun(frames) {
  const database = join(scratchFolder(), 'experiment.db')
  const lab = { instruments: { scope: { driver: 'simulated-microscope', travelMs: 0 } } }
  const engine = await openEngine(await parseLab(JSON.stringify(lab)), database)
  const { store } = engine
  const { id: run } = await engine.tasks.call('scope.set', { z: 1 })
  await engine.idle()

  const shape = shapeOfField({ x: 0, y: 0, width: 512, height: 512, step: 1 }, 'um')
  const pixels = Uint16Array.from({ length: 512 * 512 }, (_, index) => index * 40_503)
  const image = { ...shape, dtype: 'uint16', channels: [{ name: 'counts', pixels }] }
  const origin = { source: 'scope', settings: {}, parameters: {}, labels: {} }

  for (let step = 0; step < frames; step++) {
    const staged = await store.frames.stage(image, { run, step, ...origin })
    store.commit(() => addStep(store, { run, step }, store.frames.insert(staged).id))
  }
  await engine.close()
  return database
}

function addStep(store, place, frame) {
  const text = `Frame ${frame} shows no edge yet, so I will move on. `.repeat(4)
  for (let count = 0; count < 5; count++) {
    store.messages.append(place, { body: { role: 'assistant', text, requests: [], model: 'none' } })
  }

  for (let point = 0; point < POINTS_PER_FRAME; point++) {
    const z = place.step + point / POINTS_PER_FRAME
    const position = [{ name: 'scope.z', unit: 'um', value: z }]
    const values = [{ name: 'signal', unit: 'V', value: Math.sin(z) }]
    store.measurements.append(place, { series: 'scan', position, values, frame, mark: null })
  }
}
