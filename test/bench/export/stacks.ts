/** A survey's stacks, beside a plain copy of the same bytes. */
import { closeSync, copyFileSync, fsyncSync, openSync, readdirSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { runChild } from '../child.ts'
import { noisyFrame, openInstantCamera } from '../frames/camera.ts'
import { median, megabytes, ms } from '../report.ts'
import { scratchFolder } from '../scratch.ts'

const FORMATS = ['ome-tiff', 'ome-zarr']
const TURNS = 3

export default async function* stacks() {
  const lab = await recordSurvey()
  const database = lab.engine.store.file
  const copies = []
  const trials = Object.fromEntries(FORMATS.map((format) => [format, []]))

  // In turn, so that a busy moment falls on all alike.
  for (let turn = 0; turn < TURNS; turn++) {
    copies.push(copy(`${database}.frames`))
    for (const format of FORMATS) trials[format].push(await exportOnce(database, format))
  }
  await lab.close()

  for (const format of FORMATS) yield* rowsOf(format, trials[format], median(copies))
}

function* rowsOf(format, trials, copySeconds) {
  const seconds = median(trials.map((trial) => trial.seconds))
  const most = (figure) => Math.max(...trials.map((trial) => trial[figure]))

  yield {
    name: `2,000 frames as ${format}, ${(seconds / copySeconds).toFixed(2)} x a copy`,
    figure: `${seconds.toFixed(1)} s`,
    peer: `a synced copy ${copySeconds.toFixed(1)} s`,
    target: '2 x',
    met: seconds <= 2 * copySeconds,
  }
  const [peak, stall] = [most('peakBytes'), most('stallMs')]
  yield { name: 'Its peak memory', figure: megabytes(peak), target: '500 MB', met: peak <= 500e6 }
  yield {
    name: "Its stall of the engine's thread",
    figure: ms(stall),
    target: '50 ms',
    met: stall <= 50,
  }
}

async function exportOnce(database, format) {
  const folder = join(scratchFolder(), 'out')
  const trial = await runChild(join(import.meta.dirname, 'export-once.ts'), {
    database,
    folder,
    format,
  })
  rmSync(folder, { recursive: true })
  return trial
}

/** In seconds, until it is on the disk, as an export is when it ends. */
function copy(frames) {
  const folder = scratchFolder()
  const began = performance.now()

  for (const name of readdirSync(frames)) {
    copyFileSync(join(frames, name), join(folder, name))
    const file = openSync(join(folder, name), 'r+')
    fsyncSync(file)
    closeSync(file)
  }
  const seconds = (performance.now() - began) / 1000
  rmSync(folder, { recursive: true })
  return seconds
}

/** Four sites, two channels, ten planes and 25 rounds, of 512 x 512 pixels. */
async function recordSurvey() {
  const lab = await openInstantCamera(noisyFrame(512))
  const input = {
    imager: 'scope',
    sites: [1, 2, 3, 4].map((z) => ({ x: 0, y: 0, set: { 'scope.z': 100 * z } })),
    channels: [{ name: 'DAPI' }, { name: 'FITC' }],
    stack: { parameter: 'scope.z', range: [-4.5, 4.5], points: 10 },
    times: 25,
  }
  await lab.time(() => lab.api.start({ workflow: 'survey', input }))
  return lab
}
