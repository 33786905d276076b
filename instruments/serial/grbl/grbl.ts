import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import { defineDriver, type NumberParameter } from '../../contract.ts'
import { keepConnected } from '../../keep-connected.ts'
import { checkPort, openPort, portName, portShape } from '../port.ts'
import { AXES, type Axis, toleranceMm, toMicrometre } from './reports.ts'
import { Stage } from './stage.ts'
import { stageTools } from './tools.ts'

const BAUD = 115_200

/** A slow move is no reason for doubt: a board that falls silent is noticed within a second. */
const MOVE_TIMEOUT_MS = 3_600_000

const Options = z
  .strictObject({
    ...portShape,
    axes: z
      .array(z.enum(AXES))
      .min(1)
      .optional()
      .describe('The axes that the board homes. By default x, y and z'),
    feed: z
      .number()
      .min(1)
      .optional()
      .describe("The speed of a move. By default the axis's top speed")
      .meta(form({ unit: 'mm/min' })),
    settleMs: z
      .int()
      .nonnegative()
      .optional()
      .describe('A pause after each move')
      .meta(form({ label: 'Settle', unit: 'ms' })),
  })
  .superRefine(checkPort)

export const grbl = defineDriver({
  options: Options,

  async connect(options, context) {
    const axes = AXES.filter((axis) => options.axes?.includes(axis) ?? true)
    let latest: Stage | undefined

    const kept = await keepConnected(context, async (onLost) => {
      const stage = new Stage(await openPort({ baud: BAUD, ...options }, onLost), context)
      await stage.start().catch(async (error: unknown) => {
        await stage.close()
        throw error
      })
      latest = stage
      return stage
    })

    const parameter = (axis: Axis): NumberParameter => ({
      kind: 'number',
      description: `The stage's ${axis} position`,
      unit: 'mm',
      settleMs: options.settleMs,
      timeoutMs: MOVE_TIMEOUT_MS,
      get tolerance() {
        return toleranceMm(axis, latest?.settings ?? new Map())
      },
      asSent: toMicrometre,
      read: async () => kept.current().read(axis),
      write: async (target, { signal }) => kept.current().move(axis, target, options.feed, signal),
    })

    return {
      description: `A GRBL stage on ${portName(options)}`,
      port: options,
      parameters: Object.fromEntries(axes.map((axis) => [axis, parameter(axis)])),
      tools: stageTools(context.name, axes, kept.current),
      stop: async () => kept.current().stop(),
      reconnect: kept.reconnect,
      close: kept.close,
    }
  },
})
