import { z } from 'zod'
import { convertLength } from '../../../common/frames/units.ts'
import { openLab } from '../../support/open-lab.ts'
import { makeCamera } from '../../support/stage-camera.ts'

/**
 * A stage and a camera from two drivers, joined as `optical`. The camera sees the simulator's sample
 * at 0.2 um a pixel, and knows neither that nor where the stage is. A test replaces members of `on`.
 */
export async function openBench(options = {}) {
  const { optical = { pixelSize: '0.2 um' }, axes = {}, mounting, keys } = options
  const optics = makeCamera({ mounting, hasScale: options.hasScale ?? false })
  const bench = {
    optics,
    values: { x: 0, y: 0, z: 0 },
    quality: {},
    ledger: [],
    stopped: [],
    contexts: {},
    on: {
      picture: (frame) => frame,
      write: async (name, target, _operation) => {
        bench.values[name] = target
      },
    },
  }

  const axis = (name) => ({
    kind: 'number',
    description: name,
    unit: 'mm',
    limits: [-0.1, 0.1],
    tolerance: 0.00001,
    read: async () => {
      return { value: bench.values[name], at: Date.now(), quality: bench.quality[name] ?? 'good' }
    },
    write(target, operation) {
      bench.ledger.push(`${name}=${target}`)
      return bench.on.write(name, target, operation)
    },
    ...axes[name],
  })

  const driverOf = (describe) => async () => ({
    options: z.strictObject({}),
    async connect(_options, context) {
      bench.contexts[context.name] = context
      const stop = async () => void bench.stopped.push(context.name)
      return { description: context.name, parameters: {}, stop, ...(await describe(context)) }
    },
  })

  async function camera(context) {
    const { imager } = await optics.driver.connect({}, context)
    function acquire(_field, settings, operation) {
      const [x, y, z] = Object.values(bench.values).map((mm) => convertLength(mm, 'mm', 'um'))
      bench.ledger.push('expose')
      optics.values.z = z
      return imager.acquire({ x, y }, settings, operation).then(bench.on.picture)
    }
    const exposure = { ...axis('z'), unit: 'ms', write: undefined }
    return { parameters: { exposure }, imager: { ...imager, axes: undefined, acquire } }
  }

  const lab = await openLab({
    drivers: {
      stage: driverOf(() => ({ parameters: { x: axis('x'), y: axis('y'), z: axis('z') } })),
      camera: driverOf(camera),
    },
    keys: {
      instruments: {
        optical: {
          driver: 'camera-on-stage',
          camera: 'cam',
          x: 'stage.x',
          y: 'stage.y',
          ...optical,
        },
        cam: { driver: 'camera' },
        stage: { driver: 'stage' },
      },
      ...keys,
    },
  })

  return {
    ...lab,
    bench,
    acquire: (input = {}) => lab.call('optical.acquire_image', input),
    run: async (workflow, input) => lab.settled(await lab.approved(workflow, input)),
    frameOf: ({ result }) => lab.store.frames.get(result.frame),
  }
}
