import { InputError } from '../../common/errors.ts'
import { formatNumber } from '../../common/frames/units.ts'
import type {
  ChoiceParameter,
  NumberParameter,
  Operation,
  Parameter,
  Range,
  TextParameter,
} from '../contract.ts'
import type { Channel } from './channel-access/channel.ts'
import type { Client } from './channel-access/client.ts'
import type { Pv } from './channel-access/pv.ts'
import { TextChannel } from './channel-access/text-channel.ts'
import type { NumericType } from './channel-access/values.ts'
import type { ParameterOptions } from './options.ts'
import { type Part, stopBy } from './part.ts'
import { readPv } from './reading.ts'
import { formatLimits, limitsOf, unitOf } from './scale.ts'
import { type Setpoint, writeSetpoint } from './setpoint.ts'

interface Source {
  readonly id: string
  readonly options: ParameterOptions
  readonly setpoint: Setpoint<Channel>
  /** The readback, or else the PV itself. */
  readonly measured: Channel
}

/** What each integer type holds. An IOC would wrap a larger value round. */
const INTEGER_RANGES: Partial<Record<NumericType, Range>> = {
  char: [0, 2 ** 8 - 1],
  enum: [0, 2 ** 16 - 1],
  short: [-(2 ** 15), 2 ** 15 - 1],
  long: [-(2 ** 31), 2 ** 31 - 1],
}

const WORD_TIMEOUT_MS = 60_000
const NUMBER_TIMEOUT_MS = 600_000

/** A PV, with or without a readback, as a number or a choice. */
export function pvParameter(
  client: Client,
  id: string,
  name: string,
  options: ParameterOptions,
): Part<Parameter> {
  const pv = client.channel(name)
  const readback = options.readback ? client.channel(options.readback) : undefined
  const stop = stopBy(client, options.stop)
  const setpoint = { pv, readback, canStop: stop !== undefined }
  const source = { id, options, setpoint, measured: readback ?? pv }

  function describe(): Parameter | undefined {
    if (options.values) return choiceParameter(source, options.values)
    if (options.unit) return numberParameter(source)
    if (!pv.last) return undefined

    const isNumber = options.limits || options.tolerance || namedStates(pv).length === 0
    return isNumber ? numberParameter(source) : choiceParameter(source, namedStates(pv))
  }

  return { describe, stop }
}

/** A PV that holds text, with or without a readback. */
export function textParameter(
  client: Client,
  name: string,
  options: ParameterOptions,
): Part<TextParameter> {
  const pv = client.open(TextChannel, name)
  const readback = options.readback ? client.open(TextChannel, options.readback) : undefined
  const setpoint = { pv, readback, canStop: false }
  const write = (text: string, operation: Operation) => writeSetpoint(setpoint, text, operation)

  const describe = (): TextParameter => ({
    kind: 'text',
    ...commonTo({ options, setpoint }, WORD_TIMEOUT_MS),
    maxBytes: pv.maxBytes,
    read: () => readPv(readback ?? pv),
    ...(options.readOnly ? {} : { write }),
  })
  return { describe }
}

function numberParameter(source: Source): NumberParameter {
  const { id, options, setpoint, measured } = source
  const { pv } = setpoint
  const integers = () => pv.last && INTEGER_RANGES[pv.last.type]
  const limits = () => limitsOf(id, options.limits, pv.last?.limits)
  const asSent = (target: number) => (integers() ? Math.round(target) : target)

  async function write(target: number, operation: Operation): Promise<void> {
    const value = asSent(target)

    for (const range of [limits(), integers()]) {
      if (!range || (value >= range[0] && value <= range[1])) continue
      throw new Error(
        `${id}: ${formatNumber(value)} is outside the range of ${pv.name}, ` +
          `${formatLimits(range)}. Nothing was sent.`,
      )
    }

    await writeSetpoint(setpoint, value, operation)
  }

  return {
    kind: 'number',
    ...commonTo(source, NUMBER_TIMEOUT_MS),
    unit: unitOf(id, options.unit, [pv, measured]),
    ...precisionOf(source),
    wraps: options.wraps,
    read: () => readPv(measured),
    updatedAt: () => measured.updatedAt(),
    ...(options.readOnly ? {} : { limits: limits(), asSent, write }),
  }
}

function choiceParameter(source: Source, choices: readonly string[]): ChoiceParameter {
  const { id, options, setpoint, measured } = source

  /** A state that is not a choice, such as "Moving", keeps the record's name. */
  function nameOf(number: number): string {
    const choice = choices[numbersOf(id, choices, measured).indexOf(number)]
    return choice ?? (measured.last?.states[number] || `state ${number}`)
  }

  async function write(target: string, operation: Operation): Promise<void> {
    const value = numbersOf(id, choices, setpoint.pv)[choices.indexOf(target)]
    if (value === undefined) throw new Error(`${id} has no state "${target}". Nothing was sent.`)

    await writeSetpoint(setpoint, value, operation)
  }

  for (const channel of [setpoint.pv, measured]) numbersOf(id, choices, channel)

  return {
    kind: 'choice',
    ...commonTo(source, WORD_TIMEOUT_MS),
    choices,
    async read() {
      const reading = await readPv(measured)
      return { ...reading, value: nameOf(reading.value) }
    },
    ...(options.readOnly ? {} : { write }),
  }
}

function commonTo(
  { options, setpoint }: { options: ParameterOptions; setpoint: Setpoint<Pv> },
  usualTimeoutMs: number,
) {
  const { description = setpoint.pv.name, timeoutMs = usualTimeoutMs, settleMs } = options
  const { readback, canStop } = setpoint
  return { description, timeoutMs, settleMs, follows: readback && { canStop } }
}

/** A PREC of 0 is what a record has if nobody gave it one. */
function precisionOf({ options: { tolerance }, setpoint, measured }: Source) {
  if (tolerance) return { tolerance }
  if (setpoint.pv.last && setpoint.pv.last.type in INTEGER_RANGES) {
    return { tolerance: 0.5, resolution: 1 }
  }

  const decimals = measured.last?.decimals || setpoint.pv.last?.decimals || 0
  return decimals > 0 ? { resolution: Number(`1e-${decimals}`) } : {}
}

/** The names that a record gives its states. */
function namedStates({ last }: Channel): string[] {
  return [...new Set(last?.states.filter(Boolean))]
}

/**
 * The PV's number for each choice. Choices that are all the record's own names go by name, in any
 * case and order. Others name the states from 0 up, unless the record says otherwise of one.
 */
function numbersOf(id: string, choices: readonly string[], channel: Channel): number[] {
  const states = channel.last?.states ?? []
  const byName = choices.map((choice) => indexOf(choice, states))
  if (!byName.includes(-1)) return byName

  const isMisplaced = choices.some(
    (choice, position) =>
      !isAlike(choice, states[position] ?? '') && states.some((state) => isAlike(choice, state)),
  )
  const isTooMany = states.some(Boolean) && choices.length > states.length
  if (!isMisplaced && !isTooMany) return choices.map((_, position) => position)

  throw new InputError(
    `${id}: [${choices.join(', ')}] does not fit ${channel.name}, whose states are ` +
      `[${states.join(', ')}]. In values, use those names, or give yours in that order.`,
  )
}

/** Close is like closed, and Opened like open. */
function isAlike(a: string, b: string): boolean {
  const stem = (name: string) => name.toLowerCase().replace(/(?<=...)(ed|e)$/, '')
  return stem(a) === stem(b)
}

function indexOf(choice: string, states: readonly string[]): number {
  if (states.includes(choice)) return states.indexOf(choice)
  return states.findIndex((state) => state.toLowerCase() === choice.toLowerCase())
}
