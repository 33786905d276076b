/** One point of a scan: moving there, and taking it as many times as is asked. */
import { formatValue, offsetBy } from '../../../common/frames/units.ts'
import { agrees, nearestTurn } from '../../executor/lab-parameter.ts'
import type { Quantity } from '../../store/records.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import type { Measured } from '../measure.ts'
import { type PointOptions, takePoint } from '../point.ts'
import { derive } from '../signals/signals.ts'
import { summariser } from '../summariser.ts'
import { type Axis, countTimeAlong, hasOwnTimes } from './axis.ts'
import { fieldAt } from './scan-grant.ts'
import type { ScanInput } from './scan-input.ts'
import { COUNT_TIME, SERIES, signalsIn } from './scan-signals.ts'
import { snakeIndices, snakePoint } from './snake.ts'

export type ScanRun = RunContext<ScanInput>

type Point = {
  readonly point: number
  readonly position: readonly Quantity[]
  readonly countTime: number | undefined
}

/** Where a place along an axis is. A run keeps its origin through a resume, and so does its branch. */
export function targetOf(run: ScanRun, { parameter, relative }: Axis, place: number): number {
  return relative ? offsetBy(Number(run.origin(parameter)), place) : place
}

/** An axis that keeps its target is left alone, unless it has been moved off it. */
export async function moveTo(run: ScanRun, index: number): Promise<Quantity[]> {
  const targets = targetsAt(run, index)
  const earlier = index > 0 ? targetsAt(run, index - 1) : []
  const position: Quantity[] = []

  for (const [depth, axis] of run.input.axes.entries()) {
    const parameter = run.lab.parameter(axis.parameter)
    const target = Number(targets[depth])
    const present = target === earlier[depth] ? await run.position(parameter.id) : Number.NaN

    const value = agrees(parameter, present, target)
      ? nearestTurn(parameter, Number(present), target)
      : await run.set(parameter.id, target)
    position.push({ name: parameter.id, unit: parameter.unit, value })
  }
  return position
}

export async function measureAt(run: ScanRun, index: number, position: Quantity[]): Promise<void> {
  const { axes, repeats = 1 } = run.input
  const point = { point: index, position, countTime: countTimeAt(run.input, index) }

  const takes: Measured[][] = []
  for (let repeat = 0; repeat < repeats; repeat++) {
    const own = repeat === 0 ? run : run.named(`repeat ${repeat}`)
    takes.push(await take(own, point, repeats > 1 ? repeat : undefined))
  }

  const [first = []] = takes
  const values = first.map((_, column) => combined(takes.flatMap((each) => each[column] ?? [])))
  if (axes.some(hasOwnTimes)) values.push({ ...COUNT_TIME, value: point.countTime ?? null })

  const flaws = new Set(takes.flat().flatMap(({ flaw }) => flaw ?? []))
  const mark = [...flaws, ...(await strayed(run, position))].join(' ') || null
  const shown = (run.input.imager ? first.toReversed() : first).find(({ frame }) => frame)
  run.record({ series: SERIES, position, values, frame: shown?.frame ?? null, mark })
}

function targetsAt(run: ScanRun, index: number): number[] {
  const { axes } = run.input
  const places = snakePoint(axes, index)
  return axes.map((axis, depth) => targetOf(run, axis, Number(places[depth])))
}

function countTimeAt({ axes, countTime }: ScanInput, index: number): number | undefined {
  const depth = axes.findIndex(hasOwnTimes)
  const axis = axes[depth]
  return (axis && countTimeAlong(axis, Number(snakeIndices(axes, index)[depth]))) ?? countTime
}

/** One trigger, and all that comes of it. */
async function take(run: ScanRun, point: Point, repeat: number | undefined): Promise<Measured[]> {
  const { onFrame, summaryOf } = summariser(run)
  const signals = signalsIn(run.input, run.lab)
  const exposure = imageAt(run, point.point)
  const options = { ...point, repeat, image: exposure && { ...exposure, onFrame } }
  const { measured, frame } = await takePoint(run, signals.measures, options)

  const summary = frame === undefined ? [] : Object.entries(await summaryOf(frame))
  const readings = [
    ...measured,
    ...summary.map(([name, value]) => ({ name, unit: '', value, frame })),
  ]
  const given = [...point.position, { ...COUNT_TIME, value: point.countTime ?? null }]
  return [...readings, ...derive(signals, [...readings, ...given])]
}

/** The mean and its standard error. Leaving out a repeat with no value would bias it, so it has none. */
function combined(repeats: readonly Measured[]): Quantity {
  const { flaw, frame, ...first } = repeats[0] as Measured
  if (repeats.length === 1 || typeof first.value === 'string') return first

  const numbers = repeats.map(({ value }) => value).filter((value) => typeof value === 'number')
  const { length } = numbers
  if (length < repeats.length) return { ...first, value: null }

  // Taken about the first, so that equal readings give exactly their value, and an error of 0.
  const base = Number(first.value)
  const mean = base + numbers.reduce((sum, value) => sum + (value - base), 0) / length
  const squares = numbers.reduce((sum, value) => sum + (value - mean) ** 2, 0)
  return { ...first, value: mean, error: Math.sqrt(squares / (length - 1) / length) }
}

/** The operator may pause between a move and its measurement, move an axis, and keep that. */
async function strayed(run: ScanRun, position: readonly Quantity[]): Promise<string[]> {
  const flaws: string[] = []
  for (const { name, unit, value } of position) {
    const present = await run.position(name)
    if (agrees(run.lab.parameter(name), present, value ?? Number.NaN)) continue
    flaws.push(`${name} was moved to ${formatValue(present, unit)} during this point.`)
  }
  return flaws
}

function imageAt(run: ScanRun, index: number): PointOptions['image'] {
  const { input, lab } = run
  if (!input.imager) return undefined

  const imager = lab.imager(input.imager)
  const field = fieldAt(input, imager, targetsAt(run, index))
  const isAimed = input.field?.x !== undefined || input.field?.y !== undefined
  const isStill = imager.driver.isCamera === true && !isAimed
  return { imager: imager.name, field, isStill }
}
