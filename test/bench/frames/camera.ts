/** The cameras that the frames' benchmarks use, each in a real engine. */
import { readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { createRouterClient } from '@orpc/server'
import { z } from 'zod'
import { shapeOfField } from '../../../common/frames/geometry.ts'
import { packagePath } from '../../../common/own-package.ts'
import { seededRandom } from '../../../common/random.ts'
import { drivers } from '../../../instruments/drivers.ts'
import { openEngine } from '../../../main/lab/engine.ts'
import { parseLab } from '../../../main/lab/file/read-lab.ts'
import { createRouter } from '../../../main/server/router.ts'
import { scratchFolder } from '../scratch.ts'

export const SIDE = 2048
export const FRAME_BYTES = 2 * SIDE * SIDE

/** Stripes with shot noise and hot pixels, since a smooth image is quicker to measure. */
export function noisyFrame(side = SIDE) {
  const random = seededRandom('frames')
  const pixels = new Uint16Array(side * side).map((_, index) => {
    const mean = index & 16 ? 2600 : 1000
    const noise = Math.sqrt(6 * mean) * (random.between(0, 1) - random.between(0, 1))
    return random.between(0, 1) < 1e-4 ? 65_535 : mean + noise
  })
  const shape = shapeOfField({ x: 0, y: 0, width: side, height: side, step: 1 }, 'um')
  return { ...shape, dtype: 'uint16', channels: [{ name: 'counts', pixels }] }
}

/** `scope` is a camera and a focus drive that take no time. Each frame is a copy of `frame`. */
export function openInstantCamera(frame) {
  const [{ name, pixels }] = frame.channels
  const copy = () => ({ ...frame, channels: [{ name, pixels: pixels.slice() }] })
  let height = 0

  const scope = {
    description: 'A camera that takes no time.',
    parameters: {
      z: {
        kind: 'number',
        description: 'Focus.',
        unit: 'um',
        limits: [0, 1e6],
        read: async () => ({ value: height, at: Date.now(), quality: 'good' }),
        write: async (target) => {
          height = target
        },
      },
    },
    imager: {
      unit: 'um',
      isCamera: true,
      defaultField: { width: frame.width, height: frame.height, step: 1 },
      acquire: async () => copy(),
      async *stream(_field, _settings, { count }, { signal }) {
        for (let n = 0; n < count && !signal.aborted; n++) yield { frame: copy(), at: Date.now() }
      },
    },
    stop: async () => {},
  }
  const instant = async () => ({ options: z.strictObject({}), connect: async () => scope })
  return openLab({ instruments: { scope: { driver: 'instant' } } }, { instant })
}

/**
 * `scope` is the example lab's demo camera, at full size. Drawing a frame takes it longer than
 * storing one does, so it draws one, and with FastImage gives that again and again.
 */
export async function openDemoCamera(python, side = SIDE) {
  const example = packagePath('resources', 'labs', 'micro-manager', 'demo.cfg')
  const settings = { OnCameraCCDXSize: side, OnCameraCCDYSize: side, Exposure: 10, Mode: 'Noise' }
  const lines = Object.entries(settings).map(([name, value]) => `Property,Camera,${name},${value}`)
  const config = join(scratchFolder(), 'demo.cfg')
  writeFileSync(config, [readFileSync(example, 'utf8'), ...lines].join('\n'))

  const scope = { driver: 'micro-manager', config, properties: { fast: 'Camera.FastImage' } }
  const lab = await openLab({ python, instruments: { scope } })
  await lab.time(() => lab.api.call({ tool: 'scope.acquire_image', input: {} }))
  await lab.time(() => lab.api.call({ tool: 'scope.set', input: { fast: 1 } }))
  await lab.time(() => lab.series(5))
  return { ...lab, config }
}

/** A lab on a new database, once its instruments are online. Closing it gives the disk back. */
export async function openLab(keys, ownDrivers = {}) {
  const folder = scratchFolder()
  const file = JSON.stringify({ approval: { '*': 'allow' }, models: [], ...keys })
  const config = await parseLab(file, { drivers: { ...drivers, ...ownDrivers } })
  const engine = await openEngine(config, join(folder, 'bench.db'))
  const api = createRouterClient(createRouter(engine))

  while (engine.description.instruments.some(({ connecting }) => connecting)) await sleep(50)

  /** Resolves with the milliseconds from `begin` until its run has completed. */
  async function time(begin) {
    const began = performance.now()
    const { id } = await begin()
    await engine.idle()
    const elapsed = performance.now() - began

    const { status, error } = engine.store.runs.get(id)
    if (status !== 'completed') throw new Error(`The run is ${status}. ${error ?? ''}`)
    return elapsed
  }

  return {
    engine,
    api,
    time,
    scan: (points) => {
      const axes = [{ parameter: 'scope.z', from: 1, to: points, points }]
      return api.start({ workflow: 'scan', input: { axes, imager: 'scope' } })
    },
    series: (count) => api.call({ tool: 'scope.acquire_series', input: { count } }),
    async close() {
      await engine.close()
      rmSync(folder, { recursive: true })
    },
  }
}
