import { z } from 'zod'
import type { JsonObject } from '../../common/json.ts'
import type { InstrumentTool, ToolOperation } from '../contract.ts'
import { isOverload } from '../reading.ts'
import { act } from './act.ts'
import { resultOfBlock } from './blocks.ts'
import { parseNumber } from './profile/numbers.ts'
import type { Profile, ToolSpec } from './profile/schema.ts'
import { fill } from './profile/template.ts'
import { picked } from './reading.ts'
import type { Patience, Session } from './session/session.ts'
import { toolInput } from './tool-input.ts'

type Arguments = Record<string, string | number>

/** The profile's own commands, and the terminal's `send`. */
export function toolsOf(
  instrument: string,
  profile: Profile,
  current: () => Session,
): InstrumentTool[] {
  const own = Object.entries(profile.tools).map(([name, spec]) => ({
    name,
    moves: spec.moves.map((parameter) => `${instrument}.${parameter}`),
    ...profileTool(spec, profile, current),
  }))
  return [...own, sendTool(profile, current)]
}

function profileTool(spec: ToolSpec, profile: Profile, current: () => Session) {
  const { description, effect, busy, block, timeoutMs } = spec
  const inputs = new Map(
    Object.entries(spec.input).map(([name, each]) => [name, toolInput(each, profile)]),
  )
  const shape = Object.fromEntries([...inputs].map(([name, { schema }]) => [name, schema]))

  async function run(given: Arguments, operation: ToolOperation): Promise<JsonObject> {
    const session = current()
    const command = fill(spec.command, (name) => inputs.get(name)?.write(given[name] ?? '') ?? '')
    const patience = { signal: operation.signal, timeoutMs }
    const perform = <Result>(send: () => Promise<Result>) =>
      effect === 'act'
        ? act(session, { ...patience, command, busy, send })
        : session.longTransaction(send)

    if (!block) return perform(() => exchange(session, command, spec, patience))
    const bytes = await perform(() => session.queryBlock(command, patience))
    return resultOfBlock(bytes, block, operation)
  }

  // A block that keeps coming is given its time. There, `timeoutMs` bounds each silence.
  const input = z.strictObject(shape)
  return { description, effect, input, timeoutMs: block ? undefined : timeoutMs, run }
}

async function exchange(
  session: Session,
  command: string,
  { reply, match }: ToolSpec,
  patience: Patience,
): Promise<JsonObject> {
  if (!reply) {
    await session.command(command, patience)
    return {}
  }

  const parse = (line: string) => {
    const text = picked(line, match)
    return reply === 'number' ? parseNumber(text ?? '') : text
  }
  const value = await session.query(command, parse, patience)
  return isOverload(value) ? { value: null, quality: 'overload' } : { value }
}

function sendTool(
  { terminator }: Profile,
  current: () => Session,
): InstrumentTool<{ command: string; expectReply?: boolean }> {
  const isOneLine = (text: string) => /^[ -~]+$/.test(text) && !text.includes(terminator)

  return {
    name: 'send',
    description: 'Sends one line as it is typed, and returns the reply. No limit is checked.',
    operatorOnly: true,
    input: z.strictObject({
      command: z.string().max(1024).refine(isOneLine, 'must be one line of ASCII'),
      expectReply: z.boolean().optional().describe('Wait for a reply, however slow the device is'),
    }),

    async run({ command, expectReply = false }, { signal }) {
      const session = current()
      const lines = await session.longTransaction(() =>
        session.sendRaw(command, expectReply, signal),
      )
      return { reply: lines.length > 0 ? lines.join('\n') : null }
    },
  }
}
