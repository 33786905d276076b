import { setTimeout as sleep } from 'node:timers/promises'
import { ContactLost, InputError, messageOf } from '../../../common/errors.ts'
import type { ChoiceParameter, NumberParameter, Parameter } from '../../contract.ts'
import { goodReading } from '../../reading.ts'
import type { Bus } from './bus.ts'
import { choicesOf, codingOf, isWritable, type ParameterOptions, placeOf } from './options.ts'
import { decode, encode, nearest, rangeOf, wordCount } from './registers.ts'

type Register = ReturnType<typeof register>

const POLL_MS = 100

/** A float32 has about seven digits. */
const FLOAT_SHARE = 1e-6

/** `name` is in full, as `instrument.name`. */
export function modbusParameter(
  name: string,
  spec: ParameterOptions & { readonly unitId: number },
  bus: () => Bus,
): Parameter {
  const choices = choicesOf(spec)
  const held = register(name, spec, bus)
  const parameter = choices
    ? choiceParameter(name, choices, held)
    : numberParameter(name, spec, held)

  return isWritable(spec) ? parameter : { ...parameter, write: undefined }
}

function numberParameter(name: string, spec: ParameterOptions, held: Register): NumberParameter {
  const coding = codingOf(spec)
  const isFloat = coding.type === 'float32'
  const hasRange = isWritable(spec) && !isFloat
  const tolerance = spec.tolerance ?? (isFloat ? 0 : Math.abs(coding.scale) / 2)

  return {
    ...held.described,
    kind: 'number',
    unit: spec.unit ?? '',
    limits: spec.limits ?? (hasRange ? rangeOf(coding) : undefined),
    tolerance,
    asSent(target) {
      const sent = nearest(target, coding)
      if (Number.isFinite(sent)) return sent
      throw new InputError(`${name}: ${target} does not fit a register of type ${coding.type}.`)
    },
    read: async () => goodReading(await held.read()),
    write: (target, { signal }) =>
      held.write(target, tolerance || Math.abs(target) * FLOAT_SHARE, signal),
  }
}

function choiceParameter(
  name: string,
  choices: ReadonlyMap<string, number>,
  held: Register,
): ChoiceParameter {
  return {
    ...held.described,
    kind: 'choice',
    choices: [...choices.keys()],
    async read() {
      const number = await held.read()
      const [choice] = [...choices].find(([, code]) => code === number) ?? []
      if (choice === undefined) throw new Error(`${name} reads ${number}, which "values" lacks.`)
      return goodReading(choice)
    },
    write: (choice, { signal }) => held.write(choices.get(choice) ?? Number.NaN, 0, signal),
  }
}

function register(name: string, spec: ParameterOptions & { unitId: number }, bus: () => Bus) {
  const { unitId, settleMs, timeoutMs } = spec
  const coding = codingOf(spec)
  const setpoint = { name, unitId, ...placeOf(spec) }
  const readback = { name, unitId, ...placeOf(spec.readback ?? spec) }
  const description = spec.description ?? `Unit ${unitId}, ${setpoint.table} ${setpoint.address}`

  async function read(): Promise<number> {
    const value = decode(await bus().read(readback, wordCount(coding.type)), coding)
    if (Number.isFinite(value)) return value
    throw new Error(`${name} reads ${value}. Check its sensor, and its "wordOrder".`)
  }

  /** A separate readback follows the process, such as a temperature, and takes time to arrive. */
  async function write(value: number, tolerance: number, signal: AbortSignal): Promise<void> {
    await bus().write(setpoint, encode(value, coding), signal)

    while (spec.readback) {
      signal.throwIfAborted()
      const now = await read().catch((error: unknown) => {
        throw new ContactLost(`${name} was set, but can't be read back: ${messageOf(error)}`)
      })
      if (Math.abs(now - value) <= tolerance) return
      await sleep(POLL_MS, undefined, { signal })
    }
  }

  return { read, write, described: { description, settleMs, timeoutMs } }
}
