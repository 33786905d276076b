import { execFileSync } from 'node:child_process'
import { closeSync, fsyncSync, openSync, writeSync } from 'node:fs'
import { join } from 'node:path'
import { blueskyPython } from '../peers/install.ts'
import { median, ms } from '../report.ts'
import { scratchFolder } from '../scratch.ts'
import { openRig } from './rig.ts'

const TRIALS = 5
export const POINTS = 1000

/** Bluesky 1.14 on a two-core build machine. Used only where it can't be installed. */
const RECORDED = { version: '1.14, not rerun,', pointMs: 2.7 }

export default async function* scan() {
  const python = blueskyPython()
  const ours = []
  const theirs = []

  for (let trial = 0; trial < TRIALS; trial++) {
    ours.push(await pointMs())
    theirs.push(python ? blueskyScan(python) : RECORDED)
  }

  const figure = median(ours)
  const peer = median(theirs.map((trial) => trial.pointMs))
  yield {
    name: `A scan point (one sync takes ${ms(syncMs())})`,
    figure: ms(figure),
    peer: `Bluesky ${theirs[0].version} ${ms(peer)}`,
    target: 'no slower',
    met: figure <= peer,
  }
}

async function pointMs() {
  const { api, settled, close } = await openRig({ database: join(scratchFolder(), 'bench.db') })
  const axes = [{ parameter: 'rig.x', from: 1, to: POINTS, points: POINTS }]

  const began = performance.now()
  const run = await api.start({ workflow: 'scan', input: { axes, measure: 'rig.height' } })
  await settled(run, 'completed')
  const elapsed = performance.now() - began

  const { measurements } = await api.record({ run: run.id })
  await close()
  if (measurements.length !== POINTS) throw new Error(`${measurements.length} points were stored.`)
  return elapsed / POINTS
}

export function blueskyScan(python) {
  const script = join(import.meta.dirname, '../peers/bluesky_scan.py')
  // The devices are in memory. This keeps ophyd from loading EPICS, which broadcasts.
  const env = { ...process.env, OPHYD_CONTROL_LAYER: 'dummy' }
  return JSON.parse(execFileSync(python, [script, String(POINTS)], { env, encoding: 'utf8' }))
}

/** Appending one page and syncing it, on the disk that the databases are on. */
function syncMs() {
  const file = openSync(join(scratchFolder(), 'pages'), 'w')
  const page = Buffer.alloc(4096, 1)

  const times = Array.from({ length: 200 }, () => {
    const began = performance.now()
    writeSync(file, page)
    fsyncSync(file)
    return performance.now() - began
  })

  closeSync(file)
  return median(times)
}
