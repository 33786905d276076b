import { setTimeout as sleep } from 'node:timers/promises'
import { ContactLost, messageOf } from '../../../common/errors.ts'
import type { Json } from '../../../common/json.ts'
import type { Operation, Parameter, Value } from '../../contract.ts'
import { isOverload } from '../../reading.ts'
import { type Server, WEEK_MS } from '../server/server.ts'
import { companionsOf } from './companions.ts'
import { type Gauge, measuredGauge, rememberedGauge } from './gauges.ts'
import type { MappedOptions, ParameterOptions } from './options.ts'
import { Readout } from './readout.ts'
import { inputFor, type Placed } from './tool-input.ts'

type Write = (target: Value, operation: Operation) => Promise<void>

const WATCH = { readings: 3, intervalMs: 150 }

const NOT_MEASURED = 'Not measured: its value is the last that the server accepted'

/** Parameters that are set and read through a server's tools. */
export function mappedParameters(
  instrument: string,
  server: Server,
  all: MappedOptions['parameters'],
): Record<string, Parameter> {
  const readouts = new Map<string, Readout>()
  const gauges = new Map<string, Gauge>()

  function gaugeOf(name: string, { read, values }: ParameterOptions): Gauge {
    if (!read) return rememberedGauge(server)

    const key = JSON.stringify([read.tool, read.with])
    const readout = readouts.get(key) ?? new Readout(server, read)
    readouts.set(key, readout)
    return measuredGauge(`${instrument}.${name}`, readout, read.path, values)
  }

  async function heldStill(name: string, arg: string): Promise<Placed> {
    const reading = await gauges.get(name)?.read()
    const isValue = !Number.isNaN(reading?.value) && !isOverload(reading?.value)
    if (reading?.quality === 'good' && isValue) return [arg, asSent(reading.value, all[name])]

    const id = `${instrument}.${name}`
    throw new Error(`${id} goes in the same call, and has no good reading. Nothing was sent.`)
  }

  function writerOf(name: string, options: ParameterOptions, gauge: Gauge): Write | undefined {
    const { set } = options
    if (!set) return undefined

    return async (target, operation) => {
      const companions = companionsOf(server, all, name)
      const others = await Promise.all(companions.map((each) => heldStill(each.name, each.arg)))
      const input = inputFor(server, set, [...others, [set.arg, asSent(target, options)]])
      try {
        await gauge.during(target, () => server.act(set.tool, input, operation))
      } catch (error) {
        const isKnown = error instanceof ContactLost || operation.signal.aborted
        if (isKnown || !(await isClosingOn(target, gauge, options))) throw error
        throw new ContactLost(`${messageOf(error)} ${instrument}.${name} is still moving.`)
      }
    }
  }

  const parameters = Object.entries(all).map(([name, options]) => {
    const gauge = gaugeOf(name, options)
    gauges.set(name, gauge)
    return [name, parameterOf(name, options, gauge, writerOf(name, options, gauge))] as const
  })
  return Object.fromEntries(parameters)
}

/** Whatever words a server found for its error, the hardware may be going on. */
async function isClosingOn(target: Value, gauge: Gauge, { tolerance = 0 }: ParameterOptions) {
  const misses: number[] = []

  while (misses.length < WATCH.readings) {
    if (misses.length > 0) await sleep(WATCH.intervalMs)
    const reading = await gauge.read().catch(() => undefined)
    const miss = Math.abs(Number(reading?.value) - Number(target))
    if (reading?.quality !== 'good' || !(miss < (misses.at(-1) ?? Infinity))) return false
    misses.push(miss)
  }
  return Math.max(...misses) - Math.min(...misses) > tolerance
}

function parameterOf(
  name: string,
  options: ParameterOptions,
  { read }: Gauge,
  write: Write | undefined,
): Parameter {
  const { description: named = name, unit = '', limits, settleMs } = options
  const { tolerance, wraps, overshoot } = options
  const description = options.read ? named : `${named}. ${NOT_MEASURED}`
  const noReadback = !options.read
  const common = { description, settleMs, timeoutMs: WEEK_MS, noReadback, read, write }

  return options.values
    ? { ...common, kind: 'choice', choices: options.values.map(String) }
    : { ...common, kind: 'number', unit, limits, tolerance, wraps, overshoot }
}

/** A choice is sent as the lab file wrote it, which may be a number, `true` or `false`. */
function asSent(value: Value, options: ParameterOptions | undefined): Json {
  return options?.values?.find((choice) => String(choice) === value) ?? value
}
