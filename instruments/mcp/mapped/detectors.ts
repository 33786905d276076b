import type { Json } from '../../../common/json.ts'
import type { Detector, Operation } from '../../contract.ts'
import { goodReading } from '../../reading.ts'
import { type Server, WEEK_MS } from '../server/server.ts'
import type { ToolCall } from '../server/server-instrument.ts'
import { numberOf, pick } from './gauges.ts'
import type { DetectorOptions, MappedOptions } from './options.ts'
import { inputFor, type Placed } from './tool-input.ts'

/** Detectors that are made of a server's tools. Those with the same trigger count together. */
export function mappedDetectors(
  instrument: string,
  server: Server,
  all: MappedOptions['detectors'],
): Record<string, Detector> {
  const counters = new Map<string, ReturnType<typeof counterOf>>()
  const keyOf = ({ trigger }: DetectorOptions) => JSON.stringify(trigger)

  const detectors = Object.entries(all).map(([name, options]): [string, Detector] => {
    const { description = name, unit, trigger, read } = options
    const key = keyOf(options)
    const timed = Object.values(all).find((each) => each.countTime && keyOf(each) === key)
    const counter = counters.get(key) ?? counterOf(server, trigger, timed?.countTime)
    counters.set(key, counter)

    async function readValue() {
      const id = `${instrument}.${name}`
      const call = read.tool && { tool: read.tool, with: read.with }
      const answer = call ? await ask(server, call) : counter.result()
      return goodReading(numberOf(id, pick(id, server.withoutSecrets(answer), read.path)))
    }
    return [name, { description, unit, timeoutMs: WEEK_MS, ...counter.controls, read: readValue }]
  })
  return Object.fromEntries(detectors)
}

function counterOf(server: Server, call: ToolCall, countTime: DetectorOptions['countTime']) {
  let timing: Placed[] = []
  let result: Json = null

  async function trigger(operation: Operation): Promise<void> {
    result = (await server.act(call.tool, inputFor(server, call, timing), operation)).value
  }

  async function setCountTime(seconds: number, operation: Operation): Promise<void> {
    if (!countTime) return

    const { tool, arg } = countTime
    const placed: Placed[] = [[arg, seconds]]
    if (!tool) timing = placed
    else await server.act(tool, inputFor(server, { ...countTime, tool }, placed), operation)
  }

  return { controls: { trigger, ...(countTime && { setCountTime }) }, result: () => result }
}

async function ask(server: Server, call: ToolCall): Promise<Json> {
  return (await server.ask(call.tool, inputFor(server, call, []))).value
}
