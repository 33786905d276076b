/** A night's conversation on the built engine, with the console open on it in real Chromium. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Database from 'better-sqlite3'
import { clientFor } from '../../../main/server/reach.ts'
import { bytesOfExperiment } from '../../../main/store/frame-folder.ts'
import { launchChromium } from '../console/chromium.ts'
import { startServe } from '../engine/serve.ts'
import { median, megabytes, ms } from '../report.ts'
import { scratchFolder } from '../scratch.ts'
import { ROUNDS_A_FRAME, startModel } from './model.ts'

const ROUNDS = Number(process.env.FIDUCIAL_SOAK_ROUNDS ?? 20_000)
const TENTH = ROUNDS / 10
const FLAT = 1.25

export default async function* soak() {
  const model = await startModel()
  const folder = scratchFolder()
  const database = join(folder, 'soak.db')
  const engine = await startServe(['--lab', writeLab(folder, model), '--db', database])
  const browser = await launchChromium()

  const samples = await watch(browser, engine, model).finally(async () => {
    await browser.close()
    await engine.end()
    model.close()
  })

  yield* timeRows(model.times)
  yield* memoryRows(samples)
  yield sizeRow(database)
}

function writeLab(folder, { baseUrl }) {
  const file = join(folder, 'lab.yaml')
  const lab = {
    instruments: { scope: { driver: 'simulated-microscope', travelMs: 0 } },
    models: [{ provider: 'openai-compatible', baseUrl, model: 'instant' }],
    approval: { 'scope.*': 'allow' },
  }
  writeFileSync(file, JSON.stringify(lab))
  return file
}

/** The engine's and the page's memory after each tenth of the run. */
async function watch(browser, engine, model) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } })
  const devtools = await page.context().newCDPSession(page)
  await page.goto(engine.address)
  await page.getByRole('region', { name: 'Viewer' }).waitFor()

  const input = { goal: 'Keep going.', maxRounds: ROUNDS }
  await clientFor(engine.address).start({ workflow: 'feedback-loop', input })

  const samples = []
  for (let round = TENTH; round <= ROUNDS; round += TENTH) {
    await model.reaches(round)
    await devtools.send('HeapProfiler.collectGarbage')
    const { usedSize } = await devtools.send('Runtime.getHeapUsage')
    samples.push({ ...(await engine.memory({ collect: true })), page: usedSize })
  }

  // The console has kept up to the end.
  await page.getByRole('figure', { name: `Frame ${ROUNDS / ROUNDS_A_FRAME}` }).waitFor()
  return samples
}

/** The first tenth is left out throughout, since code is still being loaded and compiled in it. */
function* timeRows(times) {
  const gaps = times.slice(1).map((time, index) => time - times[index])
  const takesFrame = (_gap, index) => (index + 1) % ROUNDS_A_FRAME === 0

  for (const [name, kind] of [
    ['A round with a move', gaps.filter((...gap) => !takesFrame(...gap))],
    ['A round with a frame', gaps.filter(takesFrame)],
  ]) {
    const tenth = Math.floor(kind.length / 10)
    yield flat(name, ms, median(kind.slice(tenth, 2 * tenth)), median(kind.slice(-tenth)))
  }
}

function* memoryRows(samples) {
  const [early, late] = [samples[1], samples.at(-1)]
  yield flat("The engine's heap", megabytes, early.heapUsed, late.heapUsed)
  yield flat("The engine's resident memory", megabytes, early.rss, late.rss)
  yield flat("The page's heap", megabytes, early.page, late.page)
}

function flat(name, format, early, late) {
  return {
    name: `${name}, last tenth`,
    figure: format(late),
    target: `within 25% of the second tenth, ${format(early)}`,
    met: late <= FLAT * early,
  }
}

function sizeRow(file) {
  const bytes = bytesOfExperiment(file)
  const database = new Database(file, { readonly: true })
  const frames = database.prepare('SELECT count(*) FROM frames').pluck().get()
  const raw = database.prepare('SELECT sum(bytes) FROM planes').pluck().get()
  database.close()

  const allowed = 1.1 * raw + 4000 * ROUNDS
  return {
    name: `Database, ${ROUNDS} rounds, ${frames} frames`,
    figure: megabytes(bytes),
    target: `${megabytes(allowed)}, for ${megabytes(raw)} of pixels`,
    met: bytes <= allowed,
  }
}
