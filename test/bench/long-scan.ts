/** Memory at 10,000 and 100,000 points of a scan on the simulator: run, served, shown, watched. */
import { spawnSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { clientFor } from '../../main/server/reach.ts'
import { launchChromium } from './console/chromium.ts'
import { COMMAND, startCommand, startServe } from './engine/serve.ts'
import { megabytes } from './report.ts'
import { scratchFolder } from './scratch.ts'

const LONG = Number(process.env.FIDUCIAL_SCAN_POINTS ?? 100_000)
const SIZES = [LONG / 10, LONG]
const FLAT = 1.25
const CURVE_BYTES_A_POINT = 100
const PATIENCE = { timeout: 120_000 }

const LAB = {
  instruments: { scope: { driver: 'simulated-microscope', travelMs: 0 } },
  approval: { scan: 'allow' },
}

const REPORT_PEAK = `data:text/javascript,process.on('exit', () => {
  console.error(process.resourceUsage().maxRSS * 1024);
})`

export default async function* longScan() {
  const home = newHome()
  const [run, { served, watched, opened }] = await Promise.all([underRun(), underServe(home)])

  for (const [name, samples] of Object.entries({ run, serve: served })) {
    const [heap, resident] = ['heapUsed', 'rss'].map((part) => samples.map((each) => each[part]))
    yield flat(`${name}: heap`, heap)
    yield flat(`${name}: resident`, resident)
  }
  yield flat('show: peak resident', peaksOfShow(home, []))
  yield flat('show --json: peak resident', peaksOfShow(home, ['--json']))
  yield withCurve('The console, watching: heap', watched)
  yield withCurve('The console, opening: heap', opened)
}

function newHome() {
  const home = scratchFolder()
  writeFileSync(join(home, 'lab.yaml'), JSON.stringify(LAB))
  return home
}

function scanOf(points) {
  return { axes: [{ parameter: 'scope.z', from: -50, to: 50, points }], measure: 'scope.beam' }
}

/** The scan is longer than it gets to be, so that the command is still there to be asked. */
async function underRun() {
  const input = JSON.stringify(scanOf(2 * LONG))
  const { child, memory, end } = startCommand(['run', 'scan', '--input', input], newHome())
  const samples = []
  let points = 0

  for await (const line of createInterface(child.stderr)) {
    if (!line.includes('Read scope.beam') || !SIZES.includes(++points)) continue
    samples.push(await memory({ collect: true }))
    if (points === LONG) await end()
  }
  return samples
}

/** Leaves the long scan as run 1, and the short one as run 2. */
async function underServe(home) {
  const engine = await startServe([], home)
  const browser = await launchChromium()
  const api = clientFor(engine.address)
  const figures = { served: [], watched: [], opened: [] }

  try {
    const page = await openConsole(browser, engine)
    await api.start({ workflow: 'scan', input: scanOf(LONG) })
    for (const points of SIZES) {
      await untilPlotted(page, points)
      figures.served.push(await engine.memory({ collect: true }))
      figures.watched.push(await heapOf(page))
    }
    await page.close()

    const long = await heapOnOpening(browser, engine, LONG)
    await api.start({ workflow: 'scan', input: scanOf(SIZES[0]) })
    while ((await api.overview()).runs.at(-1).status !== 'completed') await sleep(500)
    figures.opened.push(await heapOnOpening(browser, engine, SIZES[0]), long)
  } finally {
    await browser.close()
    await engine.end()
  }
  return figures
}

async function openConsole(browser, { address }) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } })
  await page.goto(address)
  await page.getByRole('navigation', { name: 'Runs' }).waitFor(PATIENCE)
  return page
}

/** A new page opens on the latest run. */
async function heapOnOpening(browser, engine, points) {
  const page = await openConsole(browser, engine)
  await untilPlotted(page, points)
  return heapOf(page).finally(() => page.close())
}

async function untilPlotted(page, points) {
  const count = page.getByRole('region', { name: 'Plot' }).getByText(/^\d+ points?$/)
  while (Number.parseInt(await count.textContent(PATIENCE), 10) < points) await sleep(500)
}

async function heapOf(page) {
  const devtools = await page.context().newCDPSession(page)
  await devtools.send('HeapProfiler.collectGarbage')
  const { usedSize, backingStorageSize } = await devtools.send('Runtime.getHeapUsage')
  await devtools.detach()
  return usedSize + backingStorageSize
}

function peaksOfShow(home, flags) {
  return ['2', '1'].map((run) => {
    const args = ['--import', REPORT_PEAK, COMMAND, 'show', run, ...flags]
    const env = { ...process.env, FIDUCIAL_HOME: home }
    const { status, stderr } = spawnSync(process.execPath, args, {
      env,
      stdio: ['ignore', 'ignore', 'pipe'],
    })
    if (status !== 0) throw new Error(`show failed: ${stderr}`)
    return Number(stderr)
  })
}

function flat(name, [short, long]) {
  const target = `within 25% of ${megabytes(short)}, at ${SIZES[0]} points`
  return { name, figure: megabytes(long), target, met: long <= FLAT * short }
}

/** The page keeps the numbers of the curve, so that any point can be picked. */
function withCurve(name, [short, long]) {
  const each = (long - short) / (LONG - SIZES[0])
  return {
    name,
    figure: megabytes(long),
    target: `${CURVE_BYTES_A_POINT} B a point over ${megabytes(short)}: ${each.toFixed(0)} B`,
    met: each <= CURVE_BYTES_A_POINT,
  }
}
