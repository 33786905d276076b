/** What a visit costs as a survey grows, on an instrument that takes no time. And how it stitches. */
import { join } from 'node:path'
import { openRig } from './engine/rig.ts'
import { median, ms } from './report.ts'
import { scratchFolder } from './scratch.ts'
import { stitching } from './stitching.ts'

const VISITS = 90
const TRIALS = 3
const field = { width: 16 }

const listed = (count) => ({ sites: Array.from({ length: count }, (_, x) => ({ x, y: 0.5 })) })

const SURVEYS = {
  '100 listed sites': listed(100),
  '10,000 listed sites': listed(10_000),
  '10,000 tiles': { area: { x: [0, 1600], y: [0, 1600] }, overlap: 0 },
}

export default async function* () {
  const times = Object.fromEntries(Object.keys(SURVEYS).map((name) => [name, []]))
  for (let trial = 0; trial < TRIALS; trial++) {
    for (const [name, input] of Object.entries(SURVEYS)) times[name].push(await visitMs(input))
  }

  const [[, few], ...many] = Object.entries(times)
  for (const [name, taken] of many) {
    yield {
      name: `A visit, among ${name}`,
      figure: ms(median(taken)),
      target: `within 25% of 100 sites (${ms(median(few))})`,
      met: median(taken) <= 1.25 * median(few),
    }
  }
  yield* stitching()
}

/** The engine thread's mean CPU time between exposures, over the first few. */
async function visitMs(input) {
  const starts = []
  const enough = Promise.withResolvers()
  function onAct() {
    const { user, system } = process.threadCpuUsage()
    if (starts.push((user + system) / 1000) > VISITS) enough.resolve()
  }

  const lab = await openRig({ database: join(scratchFolder(), 'bench.db'), onAct })
  await lab.api.start({ workflow: 'survey', input: { imager: 'rig', field, ...input } })
  await enough.promise
  await lab.close()
  return (starts[VISITS] - starts[0]) / VISITS
}
