import { createRouterClient } from '@orpc/server'
import { z } from 'zod'
import { shapeOfField } from '../../../common/frames/geometry.ts'
import { openEngine } from '../../../main/lab/engine.ts'
import { parseLab } from '../../../main/lab/file/read-lab.ts'
import { createRouter } from '../../../main/server/router.ts'

const SIDE = 256

/**
 * The real engine on `rig`, an instrument that takes no time: a stage, a detector and a camera.
 * `onAct` is awaited in each move and exposure. `instruments` are added to the lab file.
 */
export async function openRig({ database, baseUrl, instruments, ...behaviour }) {
  const driver = { options: z.strictObject({}), connect: async () => rig(behaviour) }
  const lab = {
    instruments: { rig: { driver: 'rig' }, ...instruments },
    approval: { '*': 'allow' },
    models: baseUrl ? [{ provider: 'openai-compatible', baseUrl, model: 'instant' }] : [],
  }

  const config = await parseLab(JSON.stringify(lab), { drivers: { rig: async () => driver } })
  const engine = await openEngine(config, database)
  const api = createRouterClient(createRouter(engine))

  /** Waits until nothing runs. Throws unless `run` then has one of the statuses `expected`. */
  async function settled(run, ...expected) {
    await engine.idle()
    const { status, error } = (await api.overview()).runs.find(({ id }) => id === run.id)
    if (!expected.includes(status)) throw new Error(`The run is ${status}. ${error ?? ''}`)
  }

  return { api, settled, close: () => engine.close() }
}

function rig({ stage = { x: 0 }, onAct, onStop }) {
  const number = (description, read) => ({
    kind: 'number',
    description,
    unit: 'um',
    tolerance: 0.001,
    read: async () => ({ value: read(), at: Date.now(), quality: 'good' }),
  })

  async function write(target, operation) {
    await onAct?.(target, operation)
    stage.x = target
  }

  async function acquire(field, _settings, operation) {
    await onAct?.(field, operation)
    const channels = [{ name: 'counts', pixels: noisyStripes() }]
    return { ...shapeOfField(field, 'um'), dtype: 'uint16', channels }
  }

  return {
    description: 'An instrument that takes no time.',
    parameters: {
      x: { ...number('Stage position.', () => stage.x), limits: [0, 1e6], write },
      height: number('Height of the surface.', () => Math.sin(stage.x)),
    },
    imager: { unit: 'um', defaultField: { width: SIDE, height: SIDE, step: 1 }, acquire },
    stop: async () => onStop?.(),
  }
}

/** New noise in each frame, because noise is what makes a picture slow to encode and to send. */
function noisyStripes() {
  const pixels = new Uint16Array(SIDE * SIDE)
  for (let index = 0; index < pixels.length; index++) {
    pixels[index] = (index & 16) * 100 + Math.random() * 1000
  }
  return pixels
}
