import { z } from 'zod'
import { InputError } from '../../common/errors.ts'
import { form } from '../../common/form-hints.ts'
import type { Field, Frame, FrameShape, Point } from '../../common/frames/frame.ts'
import { viewOf } from '../../common/frames/geometry.ts'
import { geometryAround } from '../../common/frames/matrix.ts'
import { convertLength, isLengthUnit } from '../../common/frames/units.ts'
import {
  type DriverContext,
  defineDriver,
  type Imager,
  type Instrument,
  type Operation,
} from '../contract.ts'
import { changeOfScale, Length, matrixOf, scaling } from './optics.ts'
import { rememberShape, USUAL_SENSOR } from './view.ts'

const ParameterId = z.string().regex(/^[^.]+\../, 'Name a parameter in full, such as stage.x.')

const Options = z
  .strictObject({
    camera: z.string().min(1).describe('The name of the instrument that takes the pictures'),
    x: ParameterId.describe('The axis that moves the sample along x, such as stage.x'),
    y: ParameterId.describe('The axis that moves it along y, in the same unit'),
    pixelSize: Length.optional().describe(
      "A pixel's size on the sample, with its unit, such as 0.65 um",
    ),
    pixelSizeAt: z
      .union([z.int().positive(), z.literal('any')])
      .optional()
      .describe('The width of the pictures for which that holds, if the binning changes')
      .meta(form({ unit: 'px' })),
    rotation: z
      .number()
      .optional()
      .describe('The direction of a row, from +x toward +y')
      .meta(form({ unit: '°' })),
    flip: z.boolean().optional().describe('Whether the picture is mirrored top to bottom'),
  })
  .refine(({ x, y }) => x !== y, { path: ['y'], error: 'x and y must be different parameters.' })
  .refine(({ pixelSize, rotation, flip }) => pixelSize || !(rotation || flip), {
    error: 'rotation and flip need a pixelSize. The calibrate workflow measures all three.',
  })
  .refine(({ pixelSize, pixelSizeAt }) => pixelSize || !pixelSizeAt, {
    path: ['pixelSizeAt'],
    error: 'pixelSizeAt needs a pixelSize.',
  })

/** A camera and two axes as one imager. The lab moves the axes, as it would for a `set`. */
export const cameraOnStage = defineDriver({
  options: Options,

  async connect(options, context) {
    const { x, y } = options
    const reaches = [...new Set([options.camera, split(x).instrument, split(y).instrument])]
    const parts = await Promise.all(reaches.map((name) => context.instrument(name)))
    const camera = await context.instrument(options.camera)
    const stage = await context.instrument(split(x).instrument)
    const shape = await rememberShape(context)

    if (!camera.imager) {
      throw new InputError(`${context.name}: its camera, ${options.camera}, takes no images.`)
    }

    /** The lab refuses an axis that is not a length, once the stage has described it. */
    function unitOfStage(): string {
      const axis = stage.parameters[split(x).name]
      return axis?.kind === 'number' && isLengthUnit(axis.unit) ? axis.unit : 'um'
    }

    /** A picture for which the lab file's pixel size is in doubt would be measured wrongly. */
    async function noteShape(frame: FrameShape): Promise<void> {
      const { pixelSize } = options
      const microns = pixelSize && convertLength(pixelSize.value, pixelSize.unit, 'um')
      const last = shape.last()

      const change = microns && last?.pixelSize === microns && changeOfScale(options, last, frame)
      if (change) throw new Error(`${context.name}: ${change}`)
      await shape.note(frame, microns)
    }

    function mount(inner: Imager, unit: string): Imager {
      const last = shape.last() ?? (inner.sensor && { ...inner.sensor, geometry: null })
      const known = matrixOf(options, last, unit)
      const guessed = scaling(convertLength(1, 'um', unit))

      async function ownField({ signal }: Operation): Promise<Field> {
        const own = { ...(await restingPlaceOf(inner, context)), ...inner.defaultField }
        signal.throwIfAborted()
        return own
      }

      async function placed(frame: Frame, centre: Point): Promise<Frame> {
        await noteShape(frame)
        const matrix = matrixOf(options, frame, unit)
        return { ...frame, geometry: matrix && geometryAround(centre, frame, matrix, unit) }
      }

      const stream: Imager['stream'] = async function* (field, settings, request, operation) {
        const exposures = inner.stream?.(await ownField(operation), settings, request, operation)
        for await (const exposure of exposures ?? []) {
          yield { ...exposure, frame: await placed(exposure.frame, field) }
        }
      }

      return {
        unit,
        axes: { x, y },
        isCamera: true,
        isSizeGuessed: !last || !known,
        defaultField: viewOf(last ?? USUAL_SENSOR, known ?? guessed),
        bitDepth: inner.bitDepth,
        bytesPerPixel: inner.bytesPerPixel,
        settings: inner.settings,
        timeoutMs: inner.timeoutMs,
        ...(inner.stream && { stream }),

        async acquire(field, settings, operation) {
          return placed(await inner.acquire(await ownField(operation), settings, operation), field)
        },
      }
    }

    return {
      description: `The camera ${options.camera}, over a sample that ${x} and ${y} move.`,
      simulated: parts.every(({ simulated }) => simulated),
      parameters: {},
      reaches,
      get imager(): Instrument['imager'] {
        return camera.imager && mount(camera.imager, unitOfStage())
      },
      // The lab stops the camera and the stage, since this instrument reaches them.
      stop: async () => {},
    }
  },
})

/** An imager that can aim by itself is asked for where it is, or else the middle of its range. */
async function restingPlaceOf({ axes, limits }: Imager, context: DriverContext): Promise<Point> {
  async function along(axis: keyof Point): Promise<number> {
    const [low, high] = limits?.[axis] ?? [0, 0]
    if (!axes) return (low + high) / 2

    const { instrument, name } = split(axes[axis])
    const reading = await (await context.instrument(instrument)).parameters[name]?.read()
    if (reading?.quality === 'good') return Number(reading.value)
    throw new Error(`${context.name}: the camera's own axis ${axes[axis]} gives no good reading.`)
  }

  return { x: await along('x'), y: await along('y') }
}

function split(id: string) {
  const dot = id.indexOf('.')
  return { instrument: id.slice(0, dot), name: id.slice(dot + 1) }
}
