import { z } from 'zod'
import type { Json } from '../../../common/json.ts'
import { type LabParameter, read } from '../lab-parameter.ts'
import { defineTool, MINUTE_MS, type Tool } from '../tool.ts'

export function readTool(instrument: string, parameters: readonly LabParameter[]): Tool {
  const listed = parameters.map(({ name, unit }) => (unit ? `${name} (${unit})` : name))
  const Name = z.enum(parameters.map(({ name }) => name))

  return defineTool({
    name: `${instrument}.read`,
    description:
      `Reads parameters of ${instrument}: ${listed.join(', ')}. ` +
      'Any reading that is stale or unreferenced is also listed under "quality".',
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
        timeoutMs: MINUTE_MS,
        run: () => readEach(wanted),
      }
    },
  })
}

async function readEach(parameters: readonly LabParameter[]): Promise<Json> {
  const values: Record<string, Json> = {}
  const quality: Record<string, string> = {}

  for (const parameter of parameters) {
    const reading = await read(parameter)
    values[parameter.name] = reading.value
    if (reading.quality !== 'good') quality[parameter.name] = reading.quality
  }
  return Object.keys(quality).length > 0 ? { ...values, quality } : values
}
