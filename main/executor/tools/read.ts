import { z } from 'zod'
import type { Json, JsonObject } from '../../../common/json.ts'
import type { Reading, Value } from '../../../instruments/contract.ts'
import { readNoticingAge } from '../../../instruments/reading.ts'
import { type LabParameter, read } from '../lab-parameter.ts'
import { defineTool, MINUTE_MS, type Tool, type ToolContext } from '../tool.ts'

export function readTool(instrument: string, parameters: readonly LabParameter[]): Tool {
  const listed = parameters.map(({ name, unit }) => (unit ? `${name} (${unit})` : name))
  const Name = z.enum(parameters.map(({ name }) => name))

  return defineTool({
    name: `${instrument}.read`,
    description:
      `Reads parameters of ${instrument}: ${listed.join(', ')}. ` +
      'Any reading that is not good is also listed under "quality".',
    effect: 'read',
    instruments: [instrument],
    input: z.strictObject({
      parameters: z.array(Name).min(1).optional().describe('The default is all of them'),
    }),

    async plan(input) {
      const wanted = parameters.filter(({ name }) => input.parameters?.includes(name) ?? true)
      const subject = input.parameters ? wanted.map(({ id }) => id).join(', ') : instrument
      return {
        sent: input,
        summary: `Read ${subject}`,
        moves: [],
        timeoutMs: 2 * MINUTE_MS,
        run: (context) => readEach(wanted, context),
      }
    },
  })
}

/** Values by name, with the quality of those that aren't good. An overload has no value. */
export function resultOfReadings(
  readings: ReadonlyMap<string, { readonly value: Value; readonly quality: string }>,
): JsonObject {
  const values: Record<string, Json> = {}
  const quality: Record<string, string> = {}

  for (const [name, reading] of readings) {
    values[name] = reading.quality === 'overload' ? null : reading.value
    if (reading.quality !== 'good') quality[name] = reading.quality
  }
  return Object.keys(quality).length > 0 ? { ...values, quality } : values
}

/** An instrument is asked for one value at a time, but its updates are waited for side by side. */
async function readEach(parameters: readonly LabParameter[], context: ToolContext): Promise<Json> {
  const readings = new Map<string, Reading>()
  const updating: LabParameter[] = []

  for (const parameter of parameters) {
    const { reading, isRemembered } = await readNoticingAge(() => read(parameter))
    readings.set(parameter.name, reading)

    const { updatedAt, noReadback } = parameter.driver
    const mayBeOld = reading.quality !== 'stale' && !noReadback && (updatedAt || isRemembered)
    if (mayBeOld && !context.uses.includes(parameter.id)) updating.push(parameter)
  }

  const { actedAt } = context
  if (actedAt === undefined) return resultOfReadings(readings)

  const fresh = await Promise.all(updating.map((each) => readFresh(each, actedAt, context)))
  return resultOfReadings(new Map([...readings, ...fresh]))
}

async function readFresh(parameter: LabParameter, actedAt: number, context: ToolContext) {
  const { id, name, driver, last } = parameter
  const isFresh = await last.updates.untilFresh({
    stamp: async () => (driver.updatedAt ? driver.updatedAt() : (await read(parameter)).at),
    actedAt,
    isRepeat: context.isRepeat,
    signal: context.signal,
    onLongWait: () => context.tell(`Watching how ${id} updates, to read it after the move.`),
  })

  const reading = await read(parameter)
  return [name, isFresh ? reading : { ...reading, quality: 'stale' as const }] as const
}
