import type { InstrumentTool } from '../../../instruments/contract.ts'
import type { Frame } from '../../../instruments/frames/frame.ts'
import { checkDepth, type Json, type JsonObject } from '../../../instruments/json.ts'
import type { LabParameter } from '../lab-parameter.ts'
import { snapshotOf } from '../snapshot.ts'
import { HOUR_MS, type Tool } from '../tool.ts'

/** Nothing but its name, after any prefix, tells that a server's tool exposes the sample. */
const ACQUIRES = /(^|\.)acquire[^.]*$/i

/** A tool in a module of the user's. It belongs to no instrument, and must reach none. */
export type LabTool<Input extends JsonObject = JsonObject> = Omit<InstrumentTool<Input>, 'moves'>

/** Infers the type of a tool's input from its schema. */
export function defineLabTool<Input extends JsonObject>(tool: LabTool<Input>): LabTool<Input> {
  return tool
}

/** Offers one of a driver's own tools, which moves the parameters `moved`, or a lab's own. */
export function ownTool(
  instrument: string | undefined,
  tool: InstrumentTool,
  moved: readonly LabParameter[],
): Tool {
  const name = instrument ? `${instrument}.${tool.name}` : tool.name
  const reached = [instrument ?? [], moved.map((parameter) => parameter.instrument)].flat()

  return {
    name,
    description: tool.description,
    effect: tool.effect ?? 'act',
    exposes: ACQUIRES.test(tool.name),
    operatorOnly: tool.operatorOnly,
    input: tool.input,
    instruments: tool.isRemote ? [] : [...new Set(reached)],
    disturbs: moved.map(({ id }) => id),

    plan: async (input) => ({
      sent: input,
      summary: summarise(name, input, moved),
      moves: [],
      timeoutMs: tool.timeoutMs ?? HOUR_MS,
      async run(context) {
        const origin = { source: name, settings: input, parameters: {} }
        const keep = (frame: Frame) => context.saveFrame(frame, origin)
        const { signal, progress, tell, loadFrame: load } = context

        const result = await tool.run(input, { signal, progress, tell, keep, load })
        context.readBack(await snapshotOf(moved))

        // A result that can't be stored must fail here, and not in the commit of its outcome.
        const storable: Json = JSON.parse(JSON.stringify(result ?? null))
        checkDepth(storable, 'Its result')
        return storable
      },
    }),
  }
}

function summarise(name: string, input: JsonObject, moved: readonly LabParameter[]): string {
  const settings = Object.entries(input).map(([key, value]) => `${key} ${JSON.stringify(value)}`)
  const withSettings = settings.length > 0 ? ` with ${settings.join(', ')}` : ''
  const moving = moved.length > 0 ? `, which moves ${moved.map(({ id }) => id).join(', ')}` : ''
  return `Run ${name}${withSettings}${moving}`
}
