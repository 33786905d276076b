import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { type Field, type Frame, MAX_FRAME_PIXELS } from '../../../common/frames/frame.ts'
import { pixelSizeOf, viewOf } from '../../../common/frames/geometry.ts'
import { formatNumber, formatValue } from '../../../common/frames/units.ts'
import { withoutOverloads } from '../../../instruments/reading.ts'
import { calibrated } from '../calibration.ts'
import { planApproach, usualFieldOf } from '../lab-camera.ts'
import type { LabImager } from '../lab-imager.ts'
import { defineTool, HOUR_MS, type Tool, type ToolContext } from '../tool.ts'
import { centreShape, describeCentre, frameKeeper, lengthSchema } from './acquisition.ts'

type FieldSize = Pick<Field, 'width' | 'height' | 'step'>

export function acquireImageTool(imager: LabImager): Tool {
  const { name, driver } = imager

  return defineTool({
    name: `${name}.acquire_image`,
    description: describeTool(imager),
    effect: 'act',
    kind: 'acquisition',
    instruments: imager.instruments,
    input: z.strictObject({
      ...(driver.settings as Record<never, never>),
      ...centreShape(imager),
      ...sizeShape(imager),
    }),

    async plan(input) {
      const field = await planField(imager, input)

      return {
        sent: field.sent,
        summary: `Acquire ${field.size || 'an image'} at ${field.place}`,
        moves: field.moves,
        timeoutMs: field.timeoutMs + (driver.timeoutMs ?? HOUR_MS),
        async run(context) {
          const { aimed, describe } = await field.reach(context)
          const keep = frameKeeper(imager, context)
          const taken = await driver.acquire(aimed, field.settings, context)
          const { frame, covered, settings } = describe(taken)
          return {
            frame: await keep(frame, settings),
            width: frame.width,
            height: frame.height,
            channels: frame.channels.map((channel) => channel.name),
            field: covered,
            pixelSize: frame.geometry && { ...pixelSizeOf(frame.geometry), unit: driver.unit },
          }
        },
      }
    },
  })
}

/** The way to the field of an image or a series. `size` and `place` are in words. */
export async function planField(imager: LabImager, input: Partial<Field>) {
  const { name, driver } = imager
  const { x, y, width, height, step, ...settings } = input
  const size = sizeTakenBy(imager, { width, height, step })
  const extent = { x: size?.width ?? 0, y: size?.height ?? 0 }
  const approach = await planApproach(imager, { x, y }, extent)
  const field = { ...approach.centre, ...size }
  const calibration = imager.calibrations.current()

  async function reach(context: ToolContext) {
    const centre = await approach.run(context)
    context.signal.throwIfAborted()

    /** The frame as it is stored, and the settings that are stored with it. */
    function describe(taken: Frame) {
      const { frame, note } = calibrated(withoutOverloads(taken), centre, calibration)
      const covered = { ...field, ...(driver.isCamera && viewOfFrame(frame)) }
      return { frame, covered, settings: { ...covered, ...settings, ...note } }
    }
    return { aimed: { ...centre, ...(size ?? driver.defaultField) }, describe }
  }

  // A camera takes all that it sees, whatever was asked.
  const seen = driver.isCamera ? usualFieldOf(imager) : size
  return {
    sent: { ...field, ...settings },
    settings,
    size: size ? `${formatNumber(size.width)} × ${formatValue(size.height, driver.unit)}` : '',
    place: `${describeCentre(field)} with ${name}`,
    pixels: seen && Math.round(seen.width / seen.step) * Math.round(seen.height / seen.step),
    moves: approach.moves,
    timeoutMs: approach.timeoutMs,
    reach,
  }
}

/** Fills in what is left out, keeping the default field's shape and number of pixels. */
export function fieldSizeOf(imager: LabImager, given: Partial<FieldSize>): FieldSize {
  const { name, driver, axes } = imager
  const known = usualFieldOf(imager)
  if (!known && axes && !(given.width && given.height)) {
    throw new InputError(
      `${name}: how much it sees is not known yet. Give the field a rough width and height, ` +
        'or take one image first if the imager has a pixel size.',
    )
  }

  const usual = known ?? driver.defaultField
  const zoom = given.width
    ? given.width / usual.width
    : (given.height ?? usual.height) / usual.height
  const { width = usual.width * zoom, height = usual.height * zoom } = given
  const { step = usual.step * zoom } = given

  const columns = Math.round(width / step)
  const rows = Math.round(height / step)
  if (columns < 1 || rows < 1) throw new InputError(`${name}: the step is larger than the field.`)
  if (columns * rows > MAX_FRAME_PIXELS) {
    throw new InputError(
      `${name}: ${columns} x ${rows} pixels is more than the limit of ${MAX_FRAME_PIXELS}. ` +
        'Use a larger step or a smaller field.',
    )
  }
  return { width, height, step }
}

/** A camera takes all that it sees, whatever was asked. Undefined if nobody knows how much that is. */
function sizeTakenBy(imager: LabImager, given: Partial<FieldSize>): FieldSize | undefined {
  if (!imager.driver.isCamera) return fieldSizeOf(imager, given)

  const { width = given.height, height = given.width } = given
  const known = usualFieldOf(imager)
  return known || !width ? known : fieldSizeOf(imager, { ...given, width, height })
}

function viewOfFrame(frame: Frame): FieldSize | null {
  return frame.geometry && viewOf(frame, frame.geometry)
}

function describeTool({ name, driver, axes }: LabImager): string {
  if (driver.isCamera && !axes) {
    return `Takes a picture with the camera ${name}. Nothing moves: x and y only label its centre.`
  }

  const opening = `Takes an image with ${name}, centred on (x, y), and leaves the instrument there.`
  return driver.isCamera
    ? `${opening} It is a camera, so it can't zoom. The result tells the field that it covers.`
    : `${opening} x grows to the right and y downward. It has round(width / step) columns.`
}

export function sizeShape(imager: LabImager) {
  const { isCamera, defaultField } = imager.driver
  const length = (size: keyof FieldSize, what: string, usual: string) =>
    lengthSchema(
      imager,
      size,
      isCamera ? `${what} to assume if its own is unknown` : `${what}, ${usual}`,
    )

  return {
    width: length('width', 'The width', `by default ${formatNumber(defaultField.width)}`),
    height: length('height', 'The height', 'by default in proportion to the width'),
    step: length('step', 'The pixel size', 'by default in proportion to the width'),
  }
}
