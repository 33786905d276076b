import { setTimeout as sleep } from 'node:timers/promises'
import { median, megabytes, ms } from '../report.ts'
import { startServe } from './serve.ts'

const TRIALS = 5

export default async function* start() {
  const trials = []
  while (trials.length < TRIALS) trials.push(await serve())

  const readyMs = median(trials.map((trial) => trial.readyMs))
  const bytes = median(trials.map((trial) => trial.bytes))

  yield { name: 'Start to ready', figure: ms(readyMs), target: '700 ms', met: readyMs <= 700 }
  yield {
    name: 'Memory when idle',
    figure: megabytes(bytes),
    target: '120 MB',
    met: bytes <= 120e6,
  }
}

/** `fiducial serve` on the built-in lab and a new database, until it prints its address. */
async function serve() {
  const began = performance.now()
  const engine = await startServe()
  const readyMs = performance.now() - began

  await sleep(2000)
  const { rss } = await engine.memory({ collect: false })
  await engine.end()
  return { readyMs, bytes: rss }
}
