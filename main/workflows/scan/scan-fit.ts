/** Fitting a finished scan, and where its centre puts each axis. */
import { withoutNoise } from '../../../common/frames/units.ts'
import { clamp } from '../../../common/numbers.ts'
import type { Centring } from '../../analysis/profile/find-centre.ts'
import { fitCentre } from '../../analysis/profile/fit-profile.ts'
import type { Measurement } from '../../store/records.ts'
import { type Axis, extentOf, placeAlong, pointsAlong } from './axis.ts'
import { pointsOf } from './scan-data.ts'
import type { ScanInput } from './scan-input.ts'
import { type ScanRun, targetOf } from './scan-point.ts'
import { COUNT_TIME, mainSignalOf } from './scan-signals.ts'
import { countPoints } from './snake.ts'

type Asked = NonNullable<ScanInput['fit']>

/** `seconds` is its count time, where regions have their own, and otherwise 1. */
type Reading = { readonly x: number; readonly y: number | null; readonly seconds: number }

/** A longer scan's points are averaged with their neighbours, down to about so many. */
const MOST_FITTED = 2000

/** As it goes in the result. */
export async function fitScan(run: ScanRun, { shape }: Asked) {
  const signal = mainSignalOf(run.input, run.lab).name
  const found = await run.analyse(async () => bestFit(await readingsOf(run, signal), shape))

  if (!found.reliable) {
    const unknown = { centre: null, centreError: null, fwhm: null, at: undefined }
    const fit = { reliable: false, signal, shape, ...unknown, reason: found.reason }
    return { fit, warning: `The fit of ${signal} is not reliable. ${found.reason}` }
  }

  const { centre, centreError, width: fwhm, widthError: fwhmError, amplitude: height } = found
  const fit = { reliable: true, signal, shape, centre, centreError, fwhm, fwhmError, height }
  return { fit: { ...fit, at: targetsAtCentre(run, centre) }, curve: found.curve }
}

/** Each axis's target where the first is at `centre`. None is outside what was scanned. */
function targetsAtCentre(run: ScanRun, centre: number): Record<string, number> {
  const { axes } = run.input
  const [leader] = axes as [Axis]
  const place = clamp(centre - targetOf(run, leader, 0), ...extentOf(leader))
  const { index, share } = stepAround(leader, place)

  const targets = axes.map((axis) => {
    const [from, to] = [placeAlong(axis, index), placeAlong(axis, index + 1)]
    const between = withoutNoise(from + share * (to - from), Math.abs(from) + Math.abs(to))
    return [axis.parameter, targetOf(run, axis, clamp(between, ...extentOf(axis)))] as const
  })
  return Object.fromEntries(targets)
}

/** The first step that passes a place, and how far along that step it lies. */
function stepAround(axis: Axis, place: number) {
  const steps = pointsAlong(axis) - 1
  for (let index = 0; index < steps; index++) {
    const from = placeAlong(axis, index)
    const share = (place - from) / (placeAlong(axis, index + 1) - from)
    if (share >= 0 && share <= 1) return { index, share }
  }
  throw new Error(`${axis.parameter} was not scanned across ${place}.`)
}

/**
 * Where count times differ, counts jump from region to region, and a rate or a ratio doesn't.
 * Nothing says which a signal is, so it is fitted as each.
 */
async function bestFit(readings: readonly Reading[], shape: Asked['shape']): Promise<Centring> {
  const positions = readings.map(({ x }) => x)
  const values = readings.map(({ y }) => y)
  const rates = readings.map(({ y, seconds }) => (y === null ? null : y / seconds))
  if (jumpsIn(readings, rates) >= jumpsIn(readings, values))
    return fitCentre(positions, values, shape)

  const found = await fitCentre(positions, rates, shape)
  if (!found.reliable) return found

  const secondsAt = (x: number) => {
    return readings.reduce((a, b) => (Math.abs(b.x - x) < Math.abs(a.x - x) ? b : a)).seconds
  }
  const { x, y } = found.curve
  const curve = { x, y: y.map((rate, index) => rate * secondsAt(Number(x[index]))) }
  return { ...found, curve, amplitude: found.amplitude * secondsAt(found.centre) }
}

/** By what share of their size the values change where the count time does, in all. */
function jumpsIn(readings: readonly Reading[], values: readonly (number | null)[]): number {
  const good = readings.flatMap(({ seconds }, index) => {
    const value = values[index]
    return typeof value === 'number' ? { seconds, value } : []
  })

  return good.reduce((sum, { seconds, value }, index) => {
    const before = good[index - 1]
    if (!before || before.seconds === seconds) return sum
    return sum + (Math.abs(value - before.value) / (Math.abs(value) + Math.abs(before.value)) || 0)
  }, 0)
}

async function readingsOf(run: ScanRun, signal: string): Promise<Reading[]> {
  const size = Math.ceil(countPoints(run.input.axes) / MOST_FITTED)
  const readings: Reading[] = []
  let bin: Reading[] = []

  for await (const point of pointsOf(run)) {
    const reading = readingOf(point, signal)
    if (bin[0] && (bin.length === size || bin[0].seconds !== reading.seconds)) {
      readings.push(meanOf(bin))
      bin = []
    }
    bin.push(reading)
  }
  return [...readings, meanOf(bin)]
}

function readingOf({ position, values, mark }: Measurement, signal: string): Reading {
  const numberOf = (wanted: string) => {
    const value = values.find(({ name }) => name === wanted)?.value
    return typeof value === 'number' ? value : null
  }
  const y = mark === null ? numberOf(signal) : null
  return { x: Number(position[0]?.value), y, seconds: numberOf(COUNT_TIME.name) ?? 1 }
}

function meanOf(bin: readonly Reading[]): Reading {
  const good = bin.filter(({ y }) => y !== null)
  const mean = (key: 'x' | 'y') =>
    good.reduce((sum, each) => sum + Number(each[key]), 0) / good.length
  return good[0] ? { ...good[0], x: mean('x'), y: mean('y') } : (bin[0] as Reading)
}
