import type { Frame } from '../../../common/frames/frame.ts'
import { checkDepth, type Json, type JsonObject } from '../../../common/json.ts'
import type { InstrumentTool } from '../../../instruments/contract.ts'
import type { LabParameter } from '../lab-parameter.ts'
import { keepingLimits, metadataOf, snapshotOf } from '../snapshot.ts'
import { HOUR_MS, type Tool } from '../tool.ts'

/** Nothing but its name, after any prefix, tells that a server's tool exposes the sample. */
const ACQUIRES = /(^|[._-])(acquire|snap|scan|expose|capture|count|trigger)/i
const PREPARES = /(^|\.)(set|configure|abort|stop|cancel)(?![a-z])/

/** Homing goes to a switch, which may well lie outside the limits. */
const HOMES = /(^|[._-])home(?![a-z])/i

interface Reach {
  /** What it says that it may move. */
  readonly moved: readonly LabParameter[]
  /** What is read before and after it, in case it moves that too. */
  readonly watched: readonly LabParameter[]
  /** What is recorded with its frames. */
  readonly all: readonly LabParameter[]
}

/** A tool in a module of the user's. It belongs to no instrument, and must reach none. */
export type LabTool<Input extends JsonObject = JsonObject> = Omit<InstrumentTool<Input>, 'moves'>

/** Infers the type of a tool's input from its schema. */
export function defineLabTool<Input extends JsonObject>(tool: LabTool<Input>): LabTool<Input> {
  return tool
}

/** Offers one of a driver's own tools, or a lab's own. */
export function ownTool(
  instrument: string | undefined,
  tool: InstrumentTool,
  { moved, watched, all }: Reach = { moved: [], watched: [], all: [] },
): Tool {
  const name = instrument ? `${instrument}.${tool.name}` : tool.name
  const reached = [instrument ?? [], moved.map((parameter) => parameter.instrument)].flat()
  const instruments = tool.isRemote ? [] : [...new Set(reached)]
  const reachesHardware = tool.effect !== 'read' && instruments.length > 0
  const checked = reachesHardware && !HOMES.test(tool.name) ? watched : []
  const mayMove = (each: LabParameter) => moved.includes(each) || watched.includes(each)

  return {
    name,
    description: tool.description,
    effect: tool.effect ?? 'act',
    exposes: exposureOf(tool.name, reachesHardware),
    operatorOnly: tool.operatorOnly,
    input: tool.input,
    instruments,
    disturbs: moved.map(({ id }) => id),

    plan: async (input) => ({
      sent: input,
      summary: summarise(name, input, moved),
      moves: [],
      timeoutMs: tool.timeoutMs ?? HOUR_MS,
      async run(context) {
        // The tool may have moved what it reaches, whose last readings then say nothing of a frame.
        const began = context.clock.elapsed()
        const unmoved = all.filter((each) => !reachesHardware || !mayMove(each))
        const keep = (frame: Frame) =>
          context.saveFrame(frame, { source: name, settings: input, ...metadataOf(unmoved, began) })
        const { signal, progress, tell, loadFrame: load } = context

        const operation = { signal, progress, tell, keep, load }
        const result = await keepingLimits(checked, signal, () => tool.run(input, operation))
        context.readBack(await snapshotOf(moved))

        // A result that can't be stored must fail here, and not in the commit of its outcome.
        const storable: Json = JSON.parse(JSON.stringify(result ?? null))
        checkDepth(storable, 'Its result')
        return storable
      },
    }),
  }
}

function exposureOf(name: string, reachesHardware: boolean): Tool['exposes'] {
  if (/(^|\.)acquire[^.]*$/i.test(name)) return 'surely'
  if (!reachesHardware) return undefined
  return ACQUIRES.test(name) && !PREPARES.test(name) ? 'surely' : 'perhaps'
}

function summarise(name: string, input: JsonObject, moved: readonly LabParameter[]): string {
  const settings = Object.entries(input).map(([key, value]) => `${key} ${JSON.stringify(value)}`)
  const withSettings = settings.length > 0 ? ` with ${settings.join(', ')}` : ''
  const moving = moved.length > 0 ? `, which moves ${moved.map(({ id }) => id).join(', ')}` : ''
  return `Run ${name}${withSettings}${moving}`
}
