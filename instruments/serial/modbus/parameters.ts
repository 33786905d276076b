import { InputError } from '../../../common/errors.ts'
import type { ChoiceParameter, NumberParameter, Parameter } from '../../contract.ts'
import { goodReading } from '../../reading.ts'
import type { Bus } from './bus.ts'
import { choicesOf, codingOf, isWritable, type ParameterOptions, placeOf } from './options.ts'
import { decode, encode, nearest, rangeOf, wordCount } from './registers.ts'

type Register = ReturnType<typeof register>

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
  const count = Math.abs(coding.scale)
  const isExact = !isFloat && !spec.tolerance

  return {
    ...held.described,
    kind: 'number',
    unit: spec.unit ?? '',
    limits: spec.limits ?? (hasRange ? rangeOf(coding) : undefined),
    ...(isExact ? { tolerance: count / 2, resolution: count } : { tolerance: spec.tolerance }),
    wraps: spec.wraps,
    asSent(target) {
      const sent = nearest(target, coding)
      if (Number.isFinite(sent)) return sent
      throw new InputError(`${name}: ${target} does not fit a register of type ${coding.type}.`)
    },
    read: async () => goodReading(await held.read()),
    write: (target, { signal }) => held.write(target, signal),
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
    write: (choice, { signal }) => held.write(choices.get(choice) ?? Number.NaN, signal),
  }
}

function register(name: string, spec: ParameterOptions & { unitId: number }, bus: () => Bus) {
  const { unitId, settleMs, timeoutMs } = spec
  const coding = codingOf(spec)
  const setpoint = { name, unitId, ...placeOf(spec) }
  const readback = { name, unitId, ...placeOf(spec.readback ?? spec) }
  const description = spec.description ?? `Unit ${unitId}, ${setpoint.table} ${setpoint.address}`

  // A separate readback follows the process, such as a temperature, and takes time to arrive.
  const follows = spec.readback && { canStop: false }

  return {
    read: async () => decode(await bus().read(readback, wordCount(coding.type)), coding),
    write: (value: number, signal: AbortSignal) =>
      bus().write(setpoint, encode(value, coding), signal),
    described: { description, settleMs, timeoutMs, follows },
  }
}
