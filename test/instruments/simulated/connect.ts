import { join } from 'node:path'
import { onTestFinished } from 'vitest'
import { systemClock } from '../../../common/clock.ts'
import { microscope } from '../../../instruments/simulated/microscope.ts'
import { scratchFolder } from '../../support/scratch.ts'

/** Every effect off. */
export const IDEAL = {
  travelMs: false,
  backlash: false,
  blur: false,
  focusShift: false,
  drift: false,
  noise: false,
  hotPixels: false,
}

export async function connect(
  options = {},
  stateFile = join(scratchFolder(), 'scope.json'),
  clock = systemClock,
) {
  const context = { clock, name: 'scope', stateFile, resolvePath: (path) => path }
  const instrument = await microscope.connect(microscope.options.parse(options), context)
  const { parameters, imager, tools } = instrument
  const operation = (signal = new AbortController().signal) => ({ signal, progress() {} })
  onTestFinished(() => instrument.close())

  return {
    instrument,
    stateFile,
    read: async (name) => (await parameters[name].read()).value,
    set: (name, value, signal?) => parameters[name].write(value, operation(signal)),
    acquire: (field = {}, signal?) =>
      imager.acquire({ x: 0, y: 0, ...imager.defaultField, ...field }, {}, operation(signal)),
    stream: (request, field = {}, signal?) =>
      imager.stream(
        { x: 0, y: 0, ...imager.defaultField, ...field },
        {},
        request,
        operation(signal),
      ),
    lineScan: (line) => imager.lineScan(line, {}, operation()),
    fault: (input) => tools[0].run(input, operation()),
  }
}

export const signalOf = (frame) => frame.channels[0].pixels

export const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length

export const largestDifference = (a, b) =>
  a.reduce((largest, value, i) => Math.max(largest, Math.abs(value - b[i])), 0)

/** The centre and the standard deviation along x of what stands above the corner, in um. */
export function momentsOf(frame) {
  const { origin, perColumn, perRow } = frame.geometry
  const weights = Array.from(signalOf(frame), (value) => value - signalOf(frame)[0])
  const average = (of) => mean(weights.map((weight, i) => weight * of(i))) / mean(weights)
  const xOf = (i) => origin.x + (i % frame.width) * perColumn.x

  const x = average(xOf)
  const y = average((i) => origin.y + Math.floor(i / frame.width) * perRow.y)
  return { x, y, spread: Math.sqrt(average((i) => (xOf(i) - x) ** 2)) }
}
