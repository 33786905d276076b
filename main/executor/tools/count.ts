import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { form } from '../../../common/form-hints.ts'
import { formatValue } from '../../../common/frames/units.ts'
import type { JsonObject } from '../../../common/json.ts'
import { MAX_CHANNELS, sumOf } from '../../../common/spectrum.ts'
import type { Count, Detector, Operation, Spectrum } from '../../../instruments/contract.ts'
import { markedIfOverload } from '../../../instruments/reading.ts'
import type { BackgroundReader } from '../background-reader.ts'
import type { LabParameter } from '../lab-parameter.ts'
import { defineTool, HOUR_MS, type Tool, type ToolContext } from '../tool.ts'
import { frameKeeper } from './acquisition.ts'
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

/** A spectrum with no values is `empty`. */
type Counted = Omit<Count, 'quality'> & { readonly quality: Count['quality'] | 'empty' }

/** What a detector's frame records of the lab. */
interface Surroundings {
  readonly parameters: readonly LabParameter[]
  readonly reader: BackgroundReader
}

export const CountTime = z
  .number()
  .positive()
  .max(86_400)
  .optional()
  .meta(form({ unit: 's', about: 'How long each detector counts. By default as it is set' }))
  .describe('How long each detector counts, in s. By default as it is set')

export function countTool(
  instrument: string,
  detectors: readonly LabDetector[],
  lab: Surroundings,
): Tool {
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
        async run(context) {
          await trigger(wanted, countTime, context)
          return readCounts(wanted, lab, input, context)
        },
      }
    },
  })
}

async function trigger(
  detectors: readonly LabDetector[],
  seconds: number | undefined,
  operation: Operation,
): Promise<void> {
  await allEnded(distinct(detectors, 'trigger').map(async (each) => each.stage?.(operation)))

  if (seconds !== undefined) {
    for (const each of distinct(detectors, 'setCountTime')) {
      operation.signal.throwIfAborted()
      await each.setCountTime?.(seconds, operation)
    }
  }

  operation.signal.throwIfAborted()
  await allEnded(distinct(detectors, 'trigger').map(async (each) => each.trigger(operation)))
}

/** One that fails must not leave the others going on into the next call. */
async function allEnded(acts: readonly Promise<void>[]): Promise<void> {
  await Promise.allSettled(acts)
  await Promise.all(acts)
}

/** An array is stored beside the result, which has its sum and its id. */
async function readCounts(
  detectors: readonly LabDetector[],
  lab: Surroundings,
  settings: JsonObject,
  context: ToolContext,
): Promise<JsonObject> {
  const counts = new Map<string, Counted>()
  const spectrumIds: Record<string, number> = {}
  const frameIds: Record<string, number> = {}

  for (const detector of detectors) {
    const { id, name, unit } = detector
    const count = await readCount(detector)
    const { spectrum, frame } = count
    counts.set(name, count)

    if (spectrum?.values.length) {
      spectrumIds[name] = context.saveSpectrum(spectrum, { source: id, unit })
    }
    if (frame) frameIds[name] = await keeperFor(detector, lab, context)(frame, settings)
  }

  const ids = Object.entries({ spectrumIds, frameIds })
  const given = ids.filter(([, byName]) => Object.keys(byName).length > 0)
  return { ...resultOfReadings(counts), ...Object.fromEntries(given) }
}

async function readCount({ id, driver }: LabDetector): Promise<Counted> {
  const count = await driver.read()
  if (!count?.quality) throw new Error(`${id}: its read() must give { value, at, quality }.`)
  if (!count.spectrum) return { ...count, ...markedIfOverload(count) }

  const { values } = checked(id, count.spectrum)
  if (values.length === 0) return { ...count, value: Number.NaN, quality: 'empty' }
  return { ...count, ...markedIfOverload({ ...count, value: sumOf(values) }) }
}

function checked(id: string, spectrum: Spectrum): Spectrum {
  const { values, axis } = spectrum
  if (values.length > MAX_CHANNELS) {
    throw new Error(
      `${id}: the spectrum has ${values.length} values. The limit is ${MAX_CHANNELS}.`,
    )
  }
  if (axis && values.length > 0 && axis.values.length !== values.length) {
    throw new Error(
      `${id}: the spectrum has ${values.length} values, and its axis ${axis.values.length}.`,
    )
  }
  if (axis && Number.isNaN(sumOf(axis.values))) {
    throw new Error(`${id}: the spectrum's axis has a value that is not a finite number.`)
  }
  return spectrum
}

function keeperFor({ id, instrument }: LabDetector, lab: Surroundings, context: ToolContext) {
  const parameters = lab.parameters.filter((each) => each.instrument === instrument)
  const surroundings = lab.parameters.filter((each) => each.instrument !== instrument)
  const source = { name: id, axes: undefined, parameters, surroundings, reader: lab.reader }
  return frameKeeper(source, context)
}

/** One detector for each function. A method that instances of a class inherit is not shared. */
function distinct(detectors: readonly LabDetector[], key: 'trigger' | 'setCountTime'): Detector[] {
  const byFunction = detectors.map(({ driver }) => {
    return [Object.hasOwn(driver, key) ? driver[key] : driver, driver] as const
  })
  return [...new Map(byFunction).values()]
}
