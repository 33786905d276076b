/** How long Stop takes to reach the driver while frames pour in. */
import { setTimeout as sleep } from 'node:timers/promises'
import { bridgePython } from '../peers/install.ts'
import { ms, noPython } from '../report.ts'
import { noisyFrame, openDemoCamera, openInstantCamera } from './camera.ts'

const PRESSES = 10

export default async function* stop() {
  const instant = await openInstantCamera(noisyFrame())
  yield await slowestStop('a scan', instant, () => instant.scan(1000))
  yield await slowestStop('a series', instant, () => instant.series(1000))
  await instant.close()

  const python = bridgePython()
  if (!python) return yield noPython("Stop during Micro-Manager's series")

  const demo = await openDemoCamera(python)
  yield await slowestStop("Micro-Manager's series", demo, () => demo.series(100))
  await demo.close()
}

/** From when each press is due until the driver is told, so time behind a busy thread counts. */
async function slowestStop(during, { engine, api }, begin) {
  const scope = engine.toolbox.instruments.get('scope')
  const halt = scope.stop
  const frames = engine.store.sql('SELECT count(*) FROM frames').pluck()
  const [told, answered] = [[], []]

  for (let press = 0; press < PRESSES; press++) {
    const before = frames.get()
    const { id } = await begin()
    while (frames.get() === before) await sleep(5)

    const delay = 50 + 17 * press
    const due = performance.now() + delay
    scope.stop = async () => {
      told[press] ??= performance.now() - due
      await halt()
      answered[press] ??= performance.now() - due
    }
    await sleep(delay)
    await api.stop()
    await engine.idle()

    const { status } = engine.store.runs.get(id)
    if (status !== 'stopped' || told.length <= press) throw new Error(`Stop left it ${status}.`)
  }

  const slowest = Math.max(...told)
  return {
    name: `Stop during ${during}`,
    figure: ms(slowest),
    peer: `answered after ${ms(Math.max(...answered))}`,
    target: '50 ms',
    met: slowest <= 50,
  }
}
