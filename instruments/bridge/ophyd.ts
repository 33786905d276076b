/** The devices of a user's own Python module, whether ophyd's or ophyd-async's. */
import { z } from 'zod'
import { form } from '../../common/form-hints.ts'
import { cameraOnStage } from '../cameras/camera-on-stage.ts'
import { Length, matrixOf } from '../cameras/optics.ts'
import { type DriverContext, defineDriver, type Instrument } from '../contract.ts'
import { bridgedDriver } from './bridge.ts'
import { Tuning } from './parts.ts'

const Name = z.string().min(1)

const Axis = z
  .strictObject({
    name: Name.optional(),
    unit: Name.optional(),
    signal: Name.optional().describe("The signal that holds the axis's values"),
    offset: z.number().optional(),
    slope: z.number().refine(Boolean, "the slope can't be 0").optional(),
    quadratic: z.number().optional(),
  })
  .refine(({ signal, slope }) => !signal || !slope, 'give either signal or slope')
  .refine(
    ({ offset, slope, quadratic }) => slope || (offset ?? quadratic) === undefined,
    'offset and quadratic need a slope',
  )

const Imager = z
  .strictObject({
    detector: Name.describe('The detector that gives the pictures'),
    x: Name.optional().describe('The positioner that moves the sample along x'),
    y: Name.optional().describe('The one that moves it along y, in the same unit'),
    pixelSize: Length.optional().describe("A pixel's size on the sample, such as 0.65 um"),
    pixelSizeAt: z.union([z.int().positive(), z.literal('any')]).optional(),
    rotation: z
      .number()
      .optional()
      .meta(form({ unit: '°' })),
    flip: z.boolean().optional(),
  })
  .refine(({ x, y }) => !x === !y, 'give both x and y, or neither')
  .refine(({ x, y }) => !x || x !== y, 'x and y must be different positioners')
  .refine(
    ({ pixelSize, pixelSizeAt, rotation, flip }) => pixelSize || !(pixelSizeAt || rotation || flip),
    'pixelSizeAt, rotation and flip need a pixelSize',
  )

const Options = z.strictObject({
  module: Name.describe('A Python file, or the name of a module such as ophyd.sim'),
  devices: z.array(Name).min(1).optional().describe('The default is every one that it defines'),
  parameters: z
    .record(z.string(), Tuning)
    .optional()
    .describe('Limits, tolerances and the like, by name'),
  detectors: z
    .record(z.string(), z.strictObject({ axis: Axis.optional(), fields: z.array(Name).optional() }))
    .optional()
    .describe("A spectrum's axis, or fields that come only with a count, by detector"),
  imager: Imager.optional().describe('Makes one of its detectors a camera'),
})

const bridged = bridgedDriver({
  name: 'ophyd',
  options: Options,
  resolve: ({ module, devices, parameters = {}, detectors, imager }, { resolvePath }) => ({
    module: /\.py$|[\\/]/i.test(module) ? resolvePath(module) : module,
    devices: devices ?? null,
    readOnly: Object.keys(parameters).filter((name) => parameters[name]?.readOnly),
    detectors: detectors ?? {},
    imager: imager ? { detector: offeredAs(imager.detector), matrix: fixedMatrixOf(imager) } : null,
  }),
})

export const ophyd = defineDriver({
  ...bridged,
  async connect(options, context) {
    const instrument = await bridged.connect(options, context)
    return options.imager ? withAxes(instrument, options.imager, context) : instrument
  },
})

/** A part may be named as in Python. */
function offeredAs(name: string): string {
  return name.replaceAll('.', '_')
}

/** In um, for a camera with no axes. */
function fixedMatrixOf(imager: z.infer<typeof Imager>) {
  const matrix = imager.x ? null : matrixOf(imager, undefined, 'um')
  return matrix && [matrix.perColumn, matrix.perRow].map(({ x, y }) => [x, y])
}

/** The same instrument, with its own camera over its own stage. */
async function withAxes(bare: Instrument, imager: z.infer<typeof Imager>, context: DriverContext) {
  const { detector: _, x, y, ...optics } = imager
  if (!x || !y) return bare

  const camera = context.name
  const axes = { x: `${camera}.${offeredAs(x)}`, y: `${camera}.${offeredAs(y)}` }
  const parts = { ...context, instrument: async () => bare }
  const mounted = await cameraOnStage.connect({ camera, ...axes, ...optics }, parts)

  return new Proxy(bare, {
    get(_bare, key) {
      const member: unknown = Reflect.get(key === 'imager' ? mounted : bare, key)
      return typeof member === 'function' ? member.bind(bare) : member
    },
  })
}
