/** A long conversation among thousands of runs, in real Chromium. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { LLMock } from '@copilotkit/aimock'
import { expect } from '@playwright/test'
import { hostEngine } from '../../../main/server/host.ts'
import { median, ms } from '../report.ts'
import { scratchFolder } from '../scratch.ts'
import { launchChromium } from './chromium.ts'
import { FIELD, lengthen, replyText } from './seed.ts'

const SIZE = { rounds: 5000, frames: 2000, otherRuns: 3000 }
const TRIALS = 5
const TURNS_OF_THE_WHEEL = 150
const PATIENCE = { timeout: 60_000 }

export default async function* longRun() {
  const model = await startModel()
  const host = await hostLongRun(model)
  const browser = await launchChromium()

  try {
    const openings = []
    while (openings.length < TRIALS) {
      const { page, ...figures } = await open(browser, host)
      openings.push(figures)
      await page.close()
    }
    const typical = (figure) => median(openings.map((opening) => opening[figure]))
    yield within('10,000 messages: the latest are shown', typical('first'), 1000)
    yield within("Longest stall of the engine's thread", typical('stall'), 50)

    const { page } = await open(browser, host)
    yield noLongTasks('Scrolling it', await scroll(page, 'Timeline'))
    yield noLongTasks('Scrolling its 2,000 frames', await scroll(page, 'Frames'))
    yield noLongTasks('Scrolling 3,000 runs', await scroll(page, 'Runs'))
    yield within('Searching them and all messages', await search(page), 1000)

    model.roundsLeft = Infinity
    const before = (await host.api.overview()).frames[0].id
    await host.api.send({ run: 1, text: 'Go on' })
    await page.getByText('Go on').or(page.getByText('Round -1')).first().waitFor()
    const tasks = await scroll(page, 'Timeline')
    const grown = (await host.api.overview()).frames[0].id - before
    yield noLongTasks(`Scrolling it while ${grown} frames come`, tasks)
  } finally {
    await browser.close()
    await host.close()
    await model.server.stop()
  }
}

async function startModel() {
  const model = { server: new LLMock({ host: '127.0.0.1', port: 0 }), roundsLeft: 1 }
  const toolCalls = [{ name: 'scope_acquire_image', arguments: JSON.stringify(FIELD) }]
  const response = () =>
    model.roundsLeft-- > 0 ? { content: replyText(-1), toolCalls } : { content: 'Done.' }

  model.server.addFixture({ match: { predicate: () => true }, response })
  await model.server.start()
  return model
}

async function hostLongRun({ server }) {
  const folder = scratchFolder()
  const choice = { lab: join(folder, 'lab.yaml'), db: join(folder, 'experiment.db') }
  const lab = {
    instruments: { scope: { driver: 'simulated-microscope' } },
    models: [{ provider: 'openai-compatible', baseUrl: `${server.url}/v1`, model: 'mock' }],
    approval: { 'scope.*': 'allow' },
  }
  process.env.FIDUCIAL_HOME = folder
  writeFileSync(choice.lab, JSON.stringify(lab))

  const first = await hostEngine(choice)
  const { id } = await first.api.send({ text: 'The long one' })
  await first.drain()
  await first.close()

  lengthen(choice.db, id, SIZE)
  return hostEngine(choice)
}

/** Times, in a new page, from the click on the run to the frame that shows it. */
async function open(browser, { address }) {
  const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } })
  await page.goto(address)
  await page.getByRole('searchbox', { name: 'Search the runs' }).fill('#1 Done.')
  const item = await page.getByTitle('The long one').elementHandle(PATIENCE)

  const delays = monitorEventLoopDelay({ resolution: 1 })
  delays.enable()
  const times = await item.evaluate(async (button) => {
    const start = performance.now()
    const until = async (test) => {
      const timeline = () => document.querySelector('[aria-label="Timeline"]')
      while (!test(timeline())) await new Promise(requestAnimationFrame)
      await new Promise(requestAnimationFrame)
      return performance.now() - start
    }
    const isAtEnd = (timeline) => timeline?.textContent.includes('Round 4999')

    button.click()
    return { first: await until(isAtEnd) }
  })
  delays.disable()

  await page.getByRole('searchbox', { name: 'Search the runs' }).clear()
  return { page, ...times, stall: delays.max / 1e6 }
}

/** The durations of the page's long tasks while the wheel is turned over one of its parts. */
export async function scroll(page, name) {
  const part = page.getByLabel(name, { exact: true })
  await part.hover()
  const before = await part.innerHTML()
  const tasks = await page.evaluateHandle(() => {
    const durations = []
    const note = (list) => durations.push(...list.getEntries().map(({ duration }) => duration))
    new PerformanceObserver(note).observe({ type: 'longtask' })
    return durations
  })

  for (let turn = 0; turn < TURNS_OF_THE_WHEEL; turn++) {
    await page.mouse.wheel(0, name === 'Runs' ? 300 : -300)
  }
  expect(await part.innerHTML(), 'it has scrolled').not.toBe(before)
  return tasks.jsonValue()
}

async function search(page) {
  const start = performance.now()
  await page.getByRole('searchbox', { name: 'Search the runs' }).fill('sharper 4321:')
  await page.getByTitle('The long one').getByText('sharper').waitFor(PATIENCE)
  const time = performance.now() - start

  await page.getByRole('searchbox', { name: 'Search the runs' }).clear()
  return time
}

export function within(name, figure, most) {
  return { name, figure: ms(figure), target: `${most} ms`, met: figure <= most }
}

export function noLongTasks(name, tasks) {
  const figure = tasks.length === 0 ? 'none' : `${tasks.length}, up to ${ms(Math.max(...tasks))}`
  return { name, figure, target: 'no task over 50 ms', met: tasks.length === 0 }
}
