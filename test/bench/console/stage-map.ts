/** A map of 2,000 frames in Chromium: how soon it is whole, and how it pans and zooms. */
import { join } from 'node:path'
import { shapeOfField } from '../../../common/frames/geometry.ts'
import { openEngine } from '../../../main/lab/engine.ts'
import { parseLab } from '../../../main/lab/file/read-lab.ts'
import { killHard, openInChromium } from '../../e2e/shells.ts'
import { median, ms } from '../report.ts'
import { scratchFolder } from '../scratch.ts'
import { launchChromium } from './chromium.ts'

const [COLUMNS, ROWS] = [50, 40]
const FIELD = { width: 3.2, height: 3.2, step: 0.025 }
const MOVES = 60

export default async function* () {
  const home = scratchFolder()
  const database = join(home, 'map.db')
  await seed(database)

  const browser = await launchChromium()
  const launch = { args: [`--db=${database}`], env: { ...process.env, FIDUCIAL_HOME: home } }
  const engines = []

  try {
    const page = await openInChromium(browser, {
      ...launch,
      onProcess: (child) => engines.push(child),
    })
    await page.getByRole('figure').first().waitFor()

    const began = performance.now()
    await page.getByRole('radiogroup', { name: 'View', exact: true }).getByText('Map').click()
    await page.getByRole('img', { name: `${COLUMNS * ROWS} frames` }).waitFor()
    await page.locator('.map-surface canvas[aria-busy=false]').waitFor({ timeout: 120_000 })
    yield row('2,000 frames, all drawn', performance.now() - began, 10_000)

    const busyMs = await threadClockOf(page)
    const pans = await page.evaluate(timeKeys, { keys: ['ArrowLeft', 'ArrowRight'], times: MOVES })
    const zooms = await page.evaluate(timeKeys, { keys: ['-', '+'], times: MOVES })
    yield row('A pan, median', median(pans), 34)
    yield row('A zoom, median', median(zooms), 34)
    yield row("The page's own CPU time a move, mean", (await busyMs()) / (2 * MOVES), 34)
  } finally {
    await browser.close()
    for (const engine of engines) await killHard(engine)
  }
}

function row(name, time, most) {
  return { name, figure: ms(time), target: ms(most), met: time <= most }
}

/** Counts the time that the page's thread works from now on, which other programs don't stretch. */
async function threadClockOf(page) {
  const session = await page.context().newCDPSession(page)
  await session.send('Performance.enable', { timeDomain: 'threadTicks' })

  return async () => {
    const { metrics } = await session.send('Performance.getMetrics')
    return 1000 * metrics.find(({ name }) => name === 'TaskDuration').value
  }
}

/** One real acquisition, and its pixels again at every other place of a grid. */
async function seed(database) {
  const config = await parseLab('instruments: { scope: { driver: simulated-microscope } }', {})
  const engine = await openEngine(config, database)
  await engine.tasks.call('scope.acquire_image', FIELD)
  await engine.idle()

  const { store } = engine
  const { id: first, ...frame } = store.frames.get(1)
  const planes = store.frames.planesOf(first)

  store.commit(() => {
    for (let index = 1; index < COLUMNS * ROWS; index++) {
      const place = { x: (index % COLUMNS) * 3, y: Math.floor(index / COLUMNS) * 3 }
      const { geometry } = shapeOfField({ ...place, ...FIELD }, 'um')
      store.frames.insert({ ...frame, geometry, planes })
    }
  })
  await engine.close()
}

/** Runs in the page. Each time is from a key to the next animation frame after its drawing. */
async function timeKeys({ keys, times }) {
  const surface = document.querySelector('.map-surface')
  const taken = []

  for (let i = 0; i < times; i++) {
    const began = performance.now()
    surface.dispatchEvent(new KeyboardEvent('keydown', { key: keys[i % 2], bubbles: true }))
    await new Promise(requestAnimationFrame)
    taken.push(performance.now() - began)
  }
  return taken
}
