/** A waterfall of 10,000 spans, in real Chromium. */
import { join } from 'node:path'
import { hostEngine } from '../../../main/server/host.ts'
import { Store } from '../../../main/store/store.ts'
import { scratchFolder } from '../scratch.ts'
import { launchChromium } from './chromium.ts'
import { noLongTasks, scroll, within } from './long-run.ts'

const SPANS = 10_000

export default async function* trace() {
  const host = await hostLongTrace()
  const browser = await launchChromium()

  try {
    const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } })
    await page.goto(host.address)
    await page.getByTitle('The long one').first().click()
    await page.locator('[aria-label="Timeline"][aria-busy="false"]').waitFor()

    const start = performance.now()
    await page.getByRole('button', { name: 'Trace', exact: true }).click()
    await page.getByText('10,000 spans').waitFor()
    yield within('10,000 spans: all are loaded', performance.now() - start, 1000)

    await page.getByRole('tree').press('End')
    yield noLongTasks('Scrolling them', await scroll(page, 'Spans'))
  } finally {
    await browser.close()
    await host.close()
  }
}

/** One real call, copied to follow itself. */
async function hostLongTrace() {
  process.env.FIDUCIAL_HOME = scratchFolder()
  const choice = { db: join(process.env.FIDUCIAL_HOME, 'experiment.db') }

  const first = await hostEngine(choice)
  const { id: run } = await first.api.call({ tool: 'scope.read' })
  await first.drain()
  await first.close()

  const store = new Store(choice.db)
  const { id: _id, seq: _seq, step: _step, ...call } = store.calls.get(1)
  store.commit(() => {
    let endedAt = call.endedAt
    for (let step = 1; step < SPANS - 1; step++) {
      const startedAt = endedAt + 5
      endedAt = startedAt + 50
      store.calls.append({ run, step }, { ...call, startedAt, endedAt })
    }
    store.runs.update(run, { workflow: 'scan', title: 'The long one', updatedAt: endedAt })
  })
  store.close()
  return hostEngine(choice)
}
