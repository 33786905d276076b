/** Mosaics of real samples, through the engine, by cameras with flaws. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { SAMPLES } from '../support/scenes.ts'
import { openRig } from './engine/rig.ts'
import { FLAWED_CAMERAS } from './flawed-cameras.ts'
import { scratchFolder } from './scratch.ts'

const CAMERAS = {
  'no flaw': {},
  ...FLAWED_CAMERAS,
  mirrored: { mounting: { flip: true } },
  'on its side': { mounting: { rotation: 90 } },
  'scale 10% off': { mounting: { scale: 1.1 } },
}

/** Three by three tiles of 160 pixels. */
const SURVEY = {
  imager: 'scope',
  field: { width: 16, height: 16, step: 0.1 },
  area: { x: [-20, 20], y: [-20, 20] },
  overlap: 0.25,
  stitch: true,
}

const SIDE = 400

export async function* stitching() {
  const samples = SAMPLES.map((name) => join(process.env.FIDUCIAL_TEST_DATA ?? '', 'samples', name))
  if (!samples.every(existsSync)) {
    console.log('  Stitching is left out: FIDUCIAL_TEST_DATA does not hold the samples.')
    return
  }

  for (const [name, keys] of Object.entries(CAMERAS)) {
    const mosaics = []
    for (const sample of samples) mosaics.push(await mosaicOf({ sample, ...keys }))

    // The stage is exact, so any tile at the rim that is pulled aside changes the mosaic's size.
    const isWrong = ({ width, height }) =>
      Boolean(keys.mounting || keys.lag) ||
      Math.max(Math.abs(width - SIDE), Math.abs(height - SIDE)) > 1
    const unwarned = mosaics.filter(({ warning }) => !warning)
    const wrong = unwarned.filter(isWrong).length
    const total = (key) => mosaics.reduce((sum, mosaic) => sum + mosaic[key], 0)
    yield {
      name: `${name}: wrong with no warning`,
      figure: `${wrong} of ${mosaics.length}`,
      peer: `${total('matched')} of ${total('overlaps')} matched, ${mosaics.length - unwarned.length} warned`,
      target: '0',
      met: wrong === 0,
    }
  }
}

async function mosaicOf(keys) {
  const exact = { travelMs: false, drift: false, backlash: false, focusShift: false }
  const scope = { driver: 'simulated-microscope', pixelSize: 0.1, ...exact, ...keys }
  const database = join(scratchFolder(), 'stitch.db')
  const { api, settled, close } = await openRig({ database, instruments: { scope } })

  const run = await api.start({ workflow: 'survey', input: SURVEY })
  await settled(run, 'completed')
  const { result } = (await api.overview()).runs.find(({ id }) => id === run.id)
  const call = await api.call({ tool: 'image.inspect', input: { image: result.stitched } })
  await settled(call, 'completed')
  const { width, height } = (await api.overview()).runs.find(({ id }) => id === call.id).result

  await close()
  return { ...result, width, height }
}
