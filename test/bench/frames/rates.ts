/** Frames a second to the disk, beside a plain synced write and other programs. */
import { execFileSync } from 'node:child_process'
import { closeSync, fdatasyncSync, mkdtempSync, openSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Store } from '../../../main/store/store.ts'
import { bridgePython } from '../peers/install.ts'
import { median, noPython } from '../report.ts'
import { scratchFolder } from '../scratch.ts'
import { FRAME_BYTES, noisyFrame, openDemoCamera, openInstantCamera, SIDE } from './camera.ts'

const TRIALS = 3
const FRAMES = 100

const perSecond = (rate) => `${rate.toFixed(1)}/s`
const throughput = (rate) => `${Math.round((rate * FRAME_BYTES) / 1e6)} MB/s`
const share = (rate, of) => `${Math.round((100 * rate) / of)}%`

export async function* store() {
  const frame = noisyFrame()
  const python = bridgePython()
  const { plain, ours, zarr } = await inTurn({
    plain: (folder) => plainWrite(folder, frame),
    ours: (folder) => storeAlone(folder, frame),
    ...(python && { zarr: (folder) => peer(python, folder, 'acquire_zarr_write.py', SIDE).ms }),
  })

  yield {
    name: `Storing alone, ${share(ours, plain)} of a plain write`,
    figure: throughput(ours),
    peer: `plain ${throughput(plain)}${python ? `, acquire-zarr ${throughput(zarr)}` : ''}`,
    target: '85%',
    met: ours >= 0.85 * plain,
  }
}

export async function* scan() {
  const frame = noisyFrame()
  const lab = await openInstantCamera(frame)
  await lab.time(() => lab.scan(5))
  const { plain, ours } = await inTurn({
    plain: (folder) => plainWrite(folder, frame),
    ours: () => lab.time(() => lab.scan(FRAMES)),
  })

  const points = lab.engine.store.measurements.where('true')
  await lab.close()
  if (
    !points.every(({ values }) => values.length === 2 && values.every(({ value }) => value > 0))
  ) {
    throw new Error('A point lacks its mean or its sharpness.')
  }
  yield {
    name: `A scan with an imager, ${share(ours, plain)} of that write`,
    figure: perSecond(ours),
    peer: `plain ${perSecond(plain)}`,
    target: '60%',
    met: ours >= 0.6 * plain,
  }
}

export async function* series() {
  const python = bridgePython()
  if (!python) return yield noPython('A series from Micro-Manager')

  const frame = noisyFrame()
  const lab = await openDemoCamera(python)

  const theirs = {}
  const { plain, ours, mda, camera } = await inTurn({
    plain: (folder) => plainWrite(folder, frame),
    ours: () => lab.time(() => lab.series(FRAMES)),
    mda: (folder) =>
      Object.assign(theirs, peer(python, folder, 'pymmcore_series.py', lab.config)).ms,
    camera: () => theirs.cameraMs,
  })
  const { count } = lab.engine.store.calls.first('true ORDER BY id DESC').result
  await lab.close()
  if (count !== FRAMES) throw new Error(`The series kept ${count} frames.`)

  const limit = Math.min(plain, camera)
  yield {
    name: 'A series from Micro-Manager',
    figure: perSecond(ours),
    peer: `pymmcore-plus ${theirs.version} ${perSecond(mda)}`,
    target: 'no slower',
    met: ours >= mda,
  }
  yield {
    name: `The same, ${share(ours, limit)} of the slower limit`,
    figure: perSecond(ours),
    peer: `plain ${perSecond(plain)}, camera ${perSecond(camera)}`,
    target: '60%',
    met: ours >= 0.6 * limit,
  }
}

/** Five sites, two channels and ten planes make `FRAMES`. */
export async function* survey() {
  const python = bridgePython()
  if (!python) return yield noPython('A survey on Micro-Manager')

  const places = [0, 1, 2, 3, 4].map((site) => ({ x: 100 * site, y: 0, z: site }))
  const names = ['DAPI', 'FITC']
  const input = {
    imager: 'scope',
    sites: places.map(({ x, y, z }) => ({ x, y, set: { 'scope.z': z } })),
    channels: names.map((name) => ({ name, set: { 'scope.Channel': name, 'scope.exposure': 10 } })),
    stack: { parameter: 'scope.z', range: [-4.5, 4.5], points: 10 },
  }
  const sequence = {
    axis_order: 'pcz',
    stage_positions: places,
    channels: names.map((config) => ({ config, exposure: 10 })),
    z_plan: { range: 9, step: 1 },
  }

  const lab = await openDemoCamera(python, 512)
  const start = () => lab.api.start({ workflow: 'survey', input })
  const given = JSON.stringify({ config: lab.config, sequence })
  const theirs = {}

  // As the peer does, so that each begins from the last site.
  await lab.time(start)
  const { ours, mda } = await inTurn({
    ours: () => lab.time(start),
    mda: (folder) => Object.assign(theirs, peer(python, folder, 'pymmcore_survey.py', given)).ms,
  })
  const { result } = lab.engine.store.runs.first('true ORDER BY id DESC')
  await lab.close()
  if (result.images !== FRAMES) throw new Error(`The survey took ${result.images} images.`)

  yield {
    name: `A survey on Micro-Manager at 512², ${(mda / ours).toFixed(2)} times the peer's time`,
    figure: perSecond(ours),
    peer: `pymmcore-plus ${theirs.version} ${perSecond(mda)}`,
    target: '1.25 times',
    met: mda / ours <= 1.25,
  }
}

/**
 * Each is given a folder, and tells the milliseconds that it took for `FRAMES`. Returns their median
 * frames a second. Nothing is deleted meanwhile: whoever came next would find its memory warm.
 */
async function inTurn(contestants) {
  const times = Object.entries(contestants).map(([name, run]) => ({ name, run, taken: [] }))
  const parent = scratchFolder()

  for (let trial = 0; trial < TRIALS; trial++) {
    for (const { name, run, taken } of times) taken.push(await run(mkdtempSync(join(parent, name))))
  }
  rmSync(parent, { recursive: true })
  return Object.fromEntries(times.map(({ name, taken }) => [name, (1000 * FRAMES) / median(taken)]))
}

/** Appends each frame to one file, and syncs it. */
function plainWrite(folder, { channels: [{ pixels }] }) {
  const began = performance.now()
  const file = openSync(join(folder, 'frames'), 'w')

  for (let n = 0; n < FRAMES; n++) {
    writeFileSync(file, pixels)
    fdatasyncSync(file)
  }
  closeSync(file)
  return performance.now() - began
}

/** One at a time, as a scan does: each is checksummed and synced, and then its row is. */
async function storeAlone(folder, frame) {
  const experiment = new Store(join(folder, 'bench.db'))
  const origin = { run: null, step: null, source: 'bench', settings: {}, parameters: {} }
  const began = performance.now()

  for (let n = 0; n < FRAMES; n++) {
    experiment.frames.insert(await experiment.frames.stage(frame, origin))
  }
  const elapsed = performance.now() - began

  await experiment.frames.close()
  experiment.close()
  return elapsed
}

function peer(python, folder, script, argument) {
  const args = [join(import.meta.dirname, '../peers', script), folder, FRAMES, argument]
  const output = execFileSync(python, args.map(String), { encoding: 'utf8' })
  return JSON.parse(output.trim().split('\n').at(-1))
}
