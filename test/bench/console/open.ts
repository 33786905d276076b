/** Opening runs of 100,000 frames or points, and moving through a stack, in real Chromium. */
import { rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { hostEngine } from '../../../main/server/host.ts'
import { median } from '../report.ts'
import { scratchFolder } from '../scratch.ts'
import { launchChromium } from './chromium.ts'
import { within } from './long-run.ts'
import { FIELD, repeatRun, repeatSeries } from './seed.ts'

const TRIALS = 3
const PATIENCE = { timeout: 60_000 }

const LAB = {
  instruments: { scope: { driver: 'simulated-microscope', travelMs: 0 } },
  approval: { survey: 'allow', scan: 'allow' },
}

const CHANNELS = [10, 20].map((ms) => ({ name: `${ms} ms`, set: { 'scope.exposure': ms } }))
const stackOf = (points) => ({ parameter: 'scope.z', range: [-2, 2], points })
const axes = [{ parameter: 'scope.z', from: -50, to: 50, points: 10 }]
const sites = [0, 10].map((x) => ({ x, y: 0 }))

/** Each is really run, and then its rows are copied until there are 100,000. */
const RUNS = [
  {
    name: 'A survey of 100,000 frames',
    workflow: 'survey',
    input: { imager: 'scope', field: FIELD, sites, channels: CHANNELS, stack: stackOf(25) },
    lengthen: (db) => repeatRun(db, 1, { times: 1000, axis: 'round', size: 1 }),
    shown: ['figure canvas', '[aria-valuetext^="1000/1000"]'],
  },
  {
    name: 'A scan of 100,000 points',
    workflow: 'scan',
    input: { axes, measure: 'scope.beam' },
    lengthen: (db) => repeatRun(db, 1, { times: 10_000 }),
    shown: ['[aria-label="Plot"] canvas'],
  },
  {
    name: 'A scan of 100,000 images',
    workflow: 'scan',
    input: { axes, imager: 'scope', field: FIELD },
    lengthen: (db) => repeatRun(db, 1, { times: 10_000, axis: 'point', size: 10 }),
    shown: ['figure canvas', '[aria-valuetext^="100000/100000"]', '[aria-label="Plot"] canvas'],
  },
  {
    name: 'A series of 100,000 frames',
    tool: 'scope.acquire_series',
    input: { count: 2, ...FIELD },
    lengthen: (db) => repeatSeries(db, 100_000),
    shown: ['figure canvas', '[aria-valuetext^="100000/100000"]'],
  },
]

const LARGE = {
  workflow: 'survey',
  input: {
    imager: 'scope',
    field: { width: 204.8, height: 204.8, step: 0.1 },
    sites: sites.slice(0, 1),
    channels: CHANNELS,
    stack: stackOf(20),
  },
}

export default async function* open() {
  const browser = await launchChromium()
  try {
    for (const run of RUNS) yield* withRun(run, (host) => timeOpening(browser, host, run))
    yield* withRun(LARGE, (host) => timeSliders(browser, host))
  } finally {
    await browser.close()
  }
}

async function* withRun({ workflow, tool, input, lengthen }, measure) {
  const folder = scratchFolder()
  const choice = { lab: join(folder, 'lab.yaml'), db: join(folder, 'experiment.db') }
  process.env.FIDUCIAL_HOME = folder
  writeFileSync(choice.lab, JSON.stringify(LAB))

  const first = await hostEngine(choice)
  await (tool ? first.api.call({ tool, input }) : first.api.start({ workflow, input }))
  await first.drain()
  await first.close()
  lengthen?.(choice.db)

  const host = await hostEngine(choice)
  try {
    yield* measure(host)
  } finally {
    await host.close()
    rmSync(folder, { recursive: true })
  }
}

/** A new page opens on the latest run. It is timed from when the page knows of the lab. */
async function* timeOpening(browser, { address }, { name, workflow, shown }) {
  const parts = workflow ? [...shown, '[aria-label="Timeline"] .fold'] : shown
  const trials = []

  while (trials.length < TRIALS) {
    const page = await browser.newPage({ viewport: { width: 1280, height: 720 } })
    await page.addInitScript(watchFor, parts)
    const delays = monitorEventLoopDelay({ resolution: 1 })
    await page.goto(address, { waitUntil: 'commit' })
    delays.enable()

    const time = await (
      await page.waitForFunction(() => window.openedIn, null, PATIENCE)
    ).jsonValue()
    trials.push({ time, stall: delays.max / 1e6 })
    delays.disable()
    await page.close()
  }

  yield within(`${name} is shown`, median(trials.map(({ time }) => time)), 1000)
  yield within(
    "  Longest stall of the engine's thread",
    median(trials.map(({ stall }) => stall)),
    50,
  )
}

async function watchFor(parts) {
  while (!parts.every((part) => document.querySelector(part)))
    await new Promise(requestAnimationFrame)
  await new Promise(requestAnimationFrame)

  const asked = performance
    .getEntriesByType('resource')
    .find(({ name }) => name.endsWith('/rpc/lab'))
  window.openedIn = performance.now() - asked.startTime
}

async function* timeSliders(browser, { address }) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } })
  await page.goto(address)
  const plane = page.getByRole('slider', { name: 'Plane' })
  await page.getByRole('figure').waitFor(PATIENCE)

  const stepTimes = (key, count) => plane.evaluate(timeSteps, { key, count })
  yield within('2048²: to the next plane', median(await stepTimes('[', 19)), 100)
  await stepTimes('o', 1)
  yield within('2048²: the same in two colours', median(await stepTimes(']', 19)), 100)
  const [projected] = await stepTimes('m', 1)
  yield within('2048²: projecting 2 x 20 planes', projected, 2000)
}

/** From each press of a key to the frame that shows its image. */
async function timeSteps(slider, { key, count }) {
  const title = () => document.querySelector('figure').ariaLabel
  const times = []

  while (times.length < count) {
    const [before, start] = [title(), performance.now()]
    slider.dispatchEvent(new KeyboardEvent('keydown', { key, bubbles: true }))
    while (title() === before) await new Promise(requestAnimationFrame)
    times.push(performance.now() - start)
  }
  return times
}
