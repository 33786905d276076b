import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import type { Frame, Geometry, Line, Point } from '../../../common/frames/frame.ts'
import { centrePixelOf, pixelSizeOf } from '../../../common/frames/geometry.ts'
import { formatNumber, formatValue } from '../../../common/frames/units.ts'
import type { Imager } from '../../../instruments/contract.ts'
import { withoutOverloads } from '../../../instruments/reading.ts'
import { calibrated } from '../calibration.ts'
import { aim, type LabImager } from '../lab-imager.ts'
import { defineTool, HOUR_MS, type Tool } from '../tool.ts'
import { centreShape, describeCentre, frameKeeper, lengthSchema } from './acquisition.ts'

const MOST_POINTS = 65_536

export function lineScanTool(imager: LabImager, scan: NonNullable<Imager['lineScan']>): Tool {
  const { name, driver } = imager
  const usual = driver.defaultField

  return defineTool({
    name: `${name}.line_scan`,
    description:
      `Scans ${name} along a line centred on (x, y). Returns the values of the first channel, ` +
      'and their positions as distances from the centre.',
    effect: 'act',
    kind: 'acquisition',
    instruments: imager.instruments,
    input: z.strictObject({
      ...(driver.settings as Record<never, never>),
      ...centreShape(imager),
      length: lengthSchema(imager, 'width', `The length, by default ${formatNumber(usual.width)}`),
      step: lengthSchema(imager, 'step', 'The distance between points'),
      angle: z
        .number()
        .optional()
        .meta(form({ unit: '°' }))
        .describe('In degrees from +x toward +y, by default 0'),
    }),

    async plan(input) {
      const { x, y, length = usual.width, step: givenStep, angle = 0, ...settings } = input
      const step = givenStep ?? (usual.step * length) / usual.width
      checkPoints(name, Math.round(length / step))

      const { centre, moves } = await aim(imager, { x, y }, extentOf(length, angle))
      const line = { ...centre, length, step, angle }
      const calibration = imager.calibrations.current()
      const along = `${formatValue(length, driver.unit)} at ${formatNumber(angle)}°`

      return {
        sent: { ...line, ...settings },
        summary: `Scan a line of ${along} through ${describeCentre(centre)} with ${name}`,
        moves,
        timeoutMs: driver.timeoutMs ?? HOUR_MS,
        async run(context) {
          const keep = frameKeeper(imager, context)
          const taken = withoutOverloads(await scan(line, settings, context))
          const { frame, note } = calibrated(taken, centre, calibration)
          const id = await keep(frame, { ...line, ...settings, ...note })
          return { frame: id, line, unit: driver.unit, ...profileOf(frame, line) }
        },
      }
    },
  })
}

function checkPoints(name: string, points: number): void {
  if (points >= 2 && points <= MOST_POINTS) return
  throw new InputError(`${name}: a line takes 2 to ${MOST_POINTS} points, and this has ${points}.`)
}

export function extentOf(length: number, angle: number) {
  const radians = (angle * Math.PI) / 180
  return { x: Math.abs(length * Math.cos(radians)), y: Math.abs(length * Math.sin(radians)) }
}

/** A line may come back off centre, as from a server that leaves out its last point. */
function profileOf(frame: Frame, line: Line) {
  const { geometry } = frame
  const step = geometry ? pixelSizeOf(geometry).x : line.step
  const middle = geometry ? columnOf(line, geometry) : centrePixelOf(frame).x
  const values = Array.from(frame.channels[0]?.pixels ?? [])

  return {
    channels: frame.channels.map(({ name }) => name),
    values,
    positions: values.map((_, index) => Number(((index - middle) * step).toPrecision(12))),
  }
}

function columnOf({ x, y }: Point, { origin, perColumn }: Geometry): number {
  const along = (x - origin.x) * perColumn.x + (y - origin.y) * perColumn.y
  return Number((along / (perColumn.x ** 2 + perColumn.y ** 2)).toFixed(6))
}
