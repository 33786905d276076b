/** Live view in Chromium: how many frames it draws, how old they are by then, and Stop meanwhile. */
import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { killHard, openInChromium } from '../../e2e/shells.ts'
import { launchChromium } from '../console/chromium.ts'
import { median, ms } from '../report.ts'
import { scratchFolder } from '../scratch.ts'

const FRAMES_PER_SECOND = { 1024: 20, 2048: 10 }
const LATENCY_MS = 100
const STOP_MS = 50

const WARM_UP_MS = 2000
const WATCH_MS = 5000
const PRESSES = 10

export default async function* () {
  const python = process.env.FIDUCIAL_TEST_PYTHON

  for (const side of [1024, 2048]) {
    const folder = scratchFolder()
    const stopFile = join(folder, 'stopped')
    const scope = { driver: join(import.meta.dirname, 'live-camera.ts'), side, stopFile }

    yield* inConsole({ instruments: { scope } }, async function* (page) {
      yield* watch(page, `Live ${side}², ready-made frames`, side)
      const slowest = await slowestStop(page, stopFile)
      yield atMost(`Stop during that, slowest of ${PRESSES}`, slowest, STOP_MS)
    })

    if (!python) continue
    const demo = { driver: 'micro-manager', config: demoCamera(folder, side) }
    yield* inConsole({ python, instruments: { scope: demo } }, (page) => {
      return watch(page, `Live ${side}², Micro-Manager`, side)
    })
  }
  if (!python) console.log('  Without FIDUCIAL_TEST_PYTHON, Micro-Manager is left out.')
}

/** With `FastImage` it copies one picture, as a real camera's adapter does, and draws none. */
function demoCamera(folder, side) {
  const settings = {
    OnCameraCCDXSize: side,
    OnCameraCCDYSize: side,
    PixelType: '16bit',
    Exposure: 20,
    FastImage: 1,
  }
  const lines = [
    'Device,Camera,DemoCamera,DCam',
    'Property,Core,Initialize,1',
    'Property,Core,Camera,Camera',
    ...Object.entries(settings).map(([name, value]) => `Property,Camera,${name},${value}`),
  ]
  const file = join(folder, 'demo.cfg')
  writeFileSync(file, lines.join('\n'))
  return file
}

async function* inConsole(lab, rowsOf) {
  const home = scratchFolder()
  const file = join(home, 'lab.yaml')
  writeFileSync(file, JSON.stringify(lab))

  const browser = await launchChromium()
  let kill = async () => {}
  try {
    yield* rowsOf(
      await openInChromium(browser, {
        args: [`--lab=${file}`],
        env: { ...process.env, FIDUCIAL_HOME: home },
        onProcess: (child) => (kill = () => killHard(child)),
      }),
    )
  } finally {
    await browser.close()
    await kill()
  }
}

async function startLive(page) {
  await page.getByRole('button', { name: 'Live', exact: true, pressed: false }).click()
  await page.getByRole('region', { name: 'Live view' }).waitFor()
}

async function* watch(page, name, side) {
  await startLive(page)
  await sleep(WARM_UP_MS)
  const ages = await page.evaluate(agesOnScreen, WATCH_MS)

  const [rate, least] = [(1000 * ages.length) / WATCH_MS, FRAMES_PER_SECOND[side]]
  yield { name, figure: `${rate.toFixed(1)} /s`, target: `${least} frames/s`, met: rate >= least }

  const slow = ages.toSorted((a, b) => a - b)[Math.floor(0.95 * ages.length)]
  yield {
    ...atMost('Camera to screen, median', median(ages), LATENCY_MS),
    peer: `95% within ${ms(slow)}`,
  }
}

/** Runs in the page, which shares the camera's clock. Gives the age of each frame that was drawn. */
async function agesOnScreen(watchMs) {
  const { arrayBuffer } = Response.prototype
  const { putImageData } = CanvasRenderingContext2D.prototype
  const ages = new Map()
  let [received, painted] = [0, 0]

  Response.prototype.arrayBuffer = async function () {
    const packed = await arrayBuffer.call(this)
    const header = new Uint8Array(packed, 8, new DataView(packed).getUint32(0, true))
    received = JSON.parse(new TextDecoder().decode(header)).frame.at
    return packed
  }

  // The second animation frame begins only once the first has been drawn.
  CanvasRenderingContext2D.prototype.putImageData = function (...args) {
    putImageData.apply(this, args)
    painted = received
    requestAnimationFrame(() => {
      const at = painted
      requestAnimationFrame(() => at && !ages.has(at) && ages.set(at, Date.now() - at))
    })
  }

  await new Promise((resolve) => setTimeout(resolve, watchMs))
  Response.prototype.arrayBuffer = arrayBuffer
  CanvasRenderingContext2D.prototype.putImageData = putImageData
  return [...ages.values()]
}

/** From when the browser got the key, so that time spent behind a busy page counts. */
async function slowestStop(page, stopFile) {
  await page.evaluate(() => {
    const note = ({ timeStamp }) =>
      (window.pressedAt = Date.now() - (performance.now() - timeStamp))
    window.addEventListener('keydown', note, { capture: true })
  })

  let slowest = 0
  for (let press = 0; press < PRESSES; press++) {
    if (press > 0) await startLive(page)
    await sleep(500 + 7 * press)
    await page.keyboard.press('Escape')
    await sleep(500)

    const delay = Number(readFileSync(stopFile, 'utf8')) - (await page.evaluate('pressedAt'))
    slowest = Math.max(slowest, delay < -1 ? Infinity : delay)
  }
  return slowest
}

function atMost(name, figure, most) {
  return { name, figure: ms(figure), target: `${most} ms`, met: figure <= most }
}
