import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import { formatValue } from '../../../common/frames/units.ts'
import type { Json } from '../../../common/json.ts'
import type { Detector, Operation, Reading } from '../../../instruments/contract.ts'
import { markedIfOverload } from '../../../instruments/reading.ts'
import { defineTool, HOUR_MS, type Tool } from '../tool.ts'
import { resultOfReadings } from './read.ts'

/** A driver's detector, named in full. */
export interface LabDetector {
  /** `instrument.name` */
  readonly id: string
  readonly instrument: string
  readonly name: string
  readonly unit: string
  readonly driver: Detector
}

export const CountTime = z
  .number()
  .positive()
  .max(86_400)
  .optional()
  .meta(form({ unit: 's', about: 'How long each detector counts. By default as it is set' }))
  .describe('How long each detector counts, in s. By default as it is set')

export function countTool(instrument: string, detectors: readonly LabDetector[]): Tool {
  const listed = detectors.map(({ name, unit }) => (unit ? `${name} (${unit})` : name))
  const Name = z.enum(detectors.map(({ name }) => name))

  return defineTool({
    name: `${instrument}.count`,
    description: `Triggers detectors of ${instrument} together, waits, and reads them: ${listed.join(', ')}.`,
    effect: 'act',
    kind: 'acquisition',
    instruments: [instrument],
    input: z.strictObject({
      detectors: z.array(Name).min(1).optional().describe('The default is all of them'),
      countTime: CountTime,
    }),

    async plan(input) {
      const { countTime } = input
      const wanted = detectors.filter(({ name }) => input.detectors?.includes(name) ?? true)
      const names = wanted.map(({ id }) => id).join(', ')
      if (countTime && !wanted.some(({ driver }) => driver.setCountTime)) {
        throw new InputError(`${names}: the count time can't be set.`)
      }

      const allowedMs = Math.max(...wanted.map(({ driver }) => driver.timeoutMs ?? HOUR_MS))
      return {
        sent: input,
        summary: `Count ${names}${countTime ? ` for ${formatValue(countTime, 's')}` : ''}`,
        moves: [],
        timeoutMs: allowedMs + 1000 * (countTime ?? 0),
        run: (context) => count(wanted, countTime, context),
      }
    },
  })
}

async function count(
  detectors: readonly LabDetector[],
  seconds: number | undefined,
  operation: Operation,
): Promise<Json> {
  if (seconds !== undefined) {
    for (const each of distinct(detectors, 'setCountTime')) {
      operation.signal.throwIfAborted()
      await each.setCountTime?.(seconds, operation)
    }
  }

  // One that fails must not leave the others counting into the next call.
  operation.signal.throwIfAborted()
  const counts = distinct(detectors, 'trigger').map(async (each) => each.trigger(operation))
  await Promise.allSettled(counts)
  await Promise.all(counts)

  const readings = new Map<string, Reading>()
  for (const { id, name, driver } of detectors) {
    const reading = await driver.read()
    if (!reading?.quality) throw new Error(`${id}: its read() must give { value, at, quality }.`)
    readings.set(name, markedIfOverload(reading))
  }
  return resultOfReadings(readings)
}

/** One detector for each function. A method that instances of a class inherit is not shared. */
function distinct(detectors: readonly LabDetector[], key: 'trigger' | 'setCountTime'): Detector[] {
  const byFunction = detectors.map(({ driver }) => {
    return [Object.hasOwn(driver, key) ? driver[key] : driver, driver] as const
  })
  return [...new Map(byFunction).values()]
}
