import { z } from 'zod'
import { geometryAround } from '../../common/frames/matrix.ts'
import { effectsOf } from '../../instruments/simulated/effects.ts'
import { asMounted, Mounting } from '../../instruments/simulated/mounting.ts'
import { MicroscopeOptions } from '../../instruments/simulated/options.ts'
import { renderFrame } from '../../instruments/simulated/render.ts'
import { openSample } from '../../instruments/simulated/sample.ts'
import { initialState } from '../../instruments/simulated/state.ts'
import { viewOf } from '../../instruments/simulated/view.ts'

const SENSOR = { width: 160, height: 120 }
const PIXEL = 0.2

/**
 * An instant camera on a stage, for `openLab`, that looks at the simulator's sample. Its frames have
 * their own size, and with `hasScale: false` no geometry. A test moves the sample through `offset`,
 * and adds to it through `on.expose`, which is given the number of the exposure and its field.
 */
export function makeCamera({ mounting = {}, hasScale = true, hasAxes = true } = {}) {
  const camera = {
    values: { x: 0, y: 0, z: 0 },
    offset: { x: 0, y: 0 },
    bestFocus: (_field) => 0,
    isDark: (_field) => false,
    quality: 'good',
    exposures: 0,
    on: { expose: async (_count, _field, _operation) => {} },
    driver: { options: z.strictObject({}), connect: async (_options, { name }) => connect(name) },
  }

  const axis = (name) => ({
    kind: 'number',
    description: name,
    unit: 'um',
    limits: [-100, 100],
    tolerance: 0.001,
    read: async () => ({ value: camera.values[name], at: Date.now(), quality: camera.quality }),
    write: async (target) => {
      camera.values[name] = target
    },
  })

  async function acquire(field, _settings, operation) {
    Object.assign(camera.values, { x: field.x, y: field.y })
    await camera.on.expose(++camera.exposures, field, operation)

    const options = MicroscopeOptions.parse({
      focusShift: false,
      bestFocus: camera.bestFocus(field),
    })
    const focus = { motor: camera.values.z, carriage: camera.values.z }
    const state = { ...initialState, z: focus, frames: camera.exposures }
    const view = viewOf(state, effectsOf(options, PIXEL), !camera.isDark(field))

    const upright = { perColumn: { x: PIXEL, y: 0 }, perRow: { x: 0, y: PIXEL } }
    const geometry = geometryAround(field, SENSOR, upright, 'um')
    const grid = asMounted({ ...SENSOR, geometry }, field, Mounting.parse(mounting))
    const sample = await openSample(options, (path) => path)
    const frame = renderFrame(sample, grid, { ...view, offset: camera.offset })
    return { ...frame, geometry: hasScale ? geometry : null }
  }

  const connect = (name) => ({
    description: 'A camera on a stage',
    parameters: { ...(hasAxes && { x: axis('x'), y: axis('y') }), z: axis('z') },
    imager: {
      unit: 'um',
      axes: hasAxes ? { x: `${name}.x`, y: `${name}.y` } : undefined,
      defaultField: { width: SENSOR.width * PIXEL, height: SENSOR.height * PIXEL, step: PIXEL },
      acquire,
    },
    stop: async () => {},
  })

  return camera
}
