import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../common/errors.ts'
import { formatValue } from '../../common/frames/units.ts'
import type { ChoiceParameter, NumberParameter, Operation, Parameter, Value } from '../contract.ts'
import { act } from './act.ts'
import { type NumberCodec, numberCodec, parseNumber } from './profile/numbers.ts'
import type { ParameterSpec, Profile } from './profile/schema.ts'
import { fill } from './profile/template.ts'
import { picked, readerOf } from './reading.ts'
import type { Session } from './session/session.ts'

const MINUTE_MS = 60_000
const LONGEST_TIMER_MS = 2 ** 30

type Described = ParameterSpec & { readonly description: string }

export function parametersOf(profile: Profile, current: () => Session): Record<string, Parameter> {
  const entries = Object.entries(profile.parameters).map(([name, given]) => {
    const spec = { description: name, format: profile.format, ...given }
    return [
      name,
      spec.choices ? choice(spec, spec.choices, current) : number(spec, profile, current),
    ]
  })
  return Object.fromEntries(entries)
}

function number(spec: Described, profile: Profile, current: () => Session): NumberParameter {
  const { description, unit = '', limits, tolerance, wraps, settleMs, ramp } = spec
  const codec = numberCodec(spec)
  const ask = askerOf(spec, codec.read)

  async function write(target: number, operation: Operation): Promise<void> {
    const session = current()
    if (!ramp) return set(session, spec, codec.write(target), operation)

    const from = await session.transaction(() => ask(session)).catch(refuseRamp)
    for (const value of stepsOf(from, target, ramp.step, codec)) {
      if (limits && (value < limits[0] || value > limits[1])) {
        refuseRamp(`It reads ${formatValue(from, unit)}, more than a step outside its limits.`)
      }
      await set(session, spec, codec.write(value), operation)
      operation.progress((value - from) / (target - from))
      await sleep(ramp.everyMs, undefined, { signal: operation.signal })
    }
    await set(session, spec, codec.write(target), operation)
  }

  return {
    kind: 'number',
    description,
    unit,
    limits,
    tolerance,
    wraps,
    settleMs,
    timeoutMs: timeAllowedMs(spec, profile),
    read: readerOf(current, ask),
    ...(spec.set && { write, asSent: codec.asSent }),
  }
}

function choice(
  spec: Described,
  codes: Readonly<Record<string, string>>,
  current: () => Session,
): ChoiceParameter {
  const { description, settleMs, timeoutMs } = spec
  const choices = Object.keys(codes)

  // A device that is sent 1 may answer +1.0, or ON.
  const parse = (reply: string) =>
    choices.find((name) => isSame(codes[name] ?? '', reply)) ??
    choices.find((name) => parseNumber(name) === undefined && isSame(name, reply))

  const write = async (target: string, operation: Operation) =>
    set(current(), spec, codes[target] ?? '', operation)

  return {
    kind: 'choice',
    description,
    choices,
    settleMs,
    timeoutMs,
    read: readerOf(current, askerOf(spec, parse)),
    ...(spec.set && { write }),
  }
}

function askerOf<V extends Value>(spec: ParameterSpec, parse: (text: string) => V | undefined) {
  return (session: Session) =>
    session.query(spec.read, (reply) => parse(picked(reply, spec.match) ?? ''))
}

function set(session: Session, spec: ParameterSpec, text: string, { signal }: Operation) {
  const command = fill(spec.set ?? '', () => text)
  const patience = { signal, timeoutMs: spec.timeoutMs }
  const send = () => session.command(command, patience)
  return act(session, { ...patience, command, busy: spec.busy, send })
}

function refuseRamp(cause: unknown): never {
  throw new Error(`The ramp has no starting point. ${messageOf(cause)} Nothing was set.`)
}

/** The values on the way, without the target. Rounding takes none of them past it. */
function* stepsOf(from: number, target: number, step: number, codec: NumberCodec) {
  const direction = Math.sign(target - from)
  for (let count = 1; ; count++) {
    const value = codec.asSent(from + direction * step * count)
    if ((target - value) * direction <= 0) return
    yield value
  }
}

/** A ramp is given the time to cross the whole range. */
function timeAllowedMs({ ramp, limits, timeoutMs }: ParameterSpec, { replyTimeoutMs }: Profile) {
  if (!ramp || !limits) return timeoutMs

  const steps = Math.ceil((limits[1] - limits[0]) / ramp.step)
  const stepMs = ramp.everyMs + (timeoutMs ?? replyTimeoutMs)
  return Math.min(MINUTE_MS + steps * stepMs, LONGEST_TIMER_MS)
}

function isSame(code: string, reply: string): boolean {
  const number = parseNumber(code)
  if (number !== undefined) return number === parseNumber(reply)
  return code.toLowerCase() === reply.toLowerCase()
}
