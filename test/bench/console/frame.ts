/** From a frame's pixels being committed to Chromium having drawn them. */
import { killHard, openInChromium } from '../../e2e/shells.ts'
import { median, ms } from '../report.ts'
import { scratchFolder } from '../scratch.ts'
import { launchChromium } from './chromium.ts'

const FRAMES = 20
const TARGET_MS = 150
const FIELD = { width: 102.4, height: 102.4, step: 0.1 }

export default async function* () {
  const browser = await launchChromium()
  const env = { ...process.env, FIDUCIAL_HOME: scratchFolder() }
  let kill = async () => {}

  try {
    const page = await openInChromium(browser, {
      args: [],
      env,
      onProcess: (child) => (kill = () => killHard(child)),
    })
    await page.getByRole('region', { name: 'Viewer' }).waitFor()

    const delays = []
    for (let id = 1; id <= FRAMES; id++)
      delays.push(await page.evaluate(timeFrame, { id, field: FIELD }))

    const target = `${TARGET_MS} ms`
    const row = (name, delay) => ({ name, figure: ms(delay), target, met: delay <= TARGET_MS })
    yield row(`1024² frame on screen, median of ${FRAMES}`, median(delays))
    yield row(`1024² frame on screen, slowest of ${FRAMES}`, Math.max(...delays))
  } finally {
    await browser.close()
    await kill()
  }
}

/** Runs in the page, which shares the engine's clock. */
async function timeFrame({ id, field }) {
  async function rpc(route, json) {
    const headers = { 'Content-Type': 'application/json' }
    const response = await fetch(`/rpc/${route}`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ json }),
    })
    if (!response.ok) throw new Error(await response.text())
    return (await response.json()).json
  }

  const painted = new Promise((resolve) => {
    const observer = new MutationObserver(() => {
      if (document.querySelector(`figure[aria-label="Frame ${id}"] canvas`)?.width !== 1024) return
      observer.disconnect()
      resolve()
    })
    observer.observe(document.body, { subtree: true, childList: true, attributes: true })
  })
  await rpc('call', { tool: 'scope.acquire_image', input: field })
  await painted

  // The second animation frame begins only once the first has been drawn.
  await new Promise(requestAnimationFrame)
  await new Promise(requestAnimationFrame)
  const shownAt = Date.now()
  return shownAt - (await rpc('frame', { id })).at
}
