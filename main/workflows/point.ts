/** How every workflow takes a point, once its moves have settled: trigger all, wait, and read. */
import type { Field } from '../../common/frames/frame.ts'
import { type Json, valueAt } from '../../common/json.ts'
import { isOverload } from '../../instruments/reading.ts'
import type { FrameTags } from '../store/frame-table.ts'
import type { Call, Quantity } from '../store/records.ts'
import type { CallOptions, RunContext } from '../tasks/run-context.ts'
import { expose } from './image-measure.ts'
import {
  countsOf,
  detectorOf,
  isImageMeasure,
  type Measure,
  type Measured,
  quantityOf,
  type ToolMeasure,
} from './measure.ts'
import { derive, signalOf } from './signals/signals.ts'

type Found = Omit<Measured, 'name' | 'unit'>

/** For the presentation of a workflow that takes points. */
export const FRAMES_BY_POINT = { role: 'data', axes: ['point'] } as const

export interface PointOptions {
  /** How many points came before it in its run. */
  readonly point: number
  /** Where a point is taken several times, how many times it has been. */
  readonly repeat?: number
  readonly countTime?: number
  readonly image?: {
    readonly imager: string
    readonly field: Partial<Field>
    /** It is taken by a camera where the stage already is, so detectors can count meanwhile. */
    readonly isStill: boolean
    readonly onFrame?: CallOptions['onFrame']
  }
}

/** `beside` is all else that was read or derived with it, with no value where that is in doubt. */
export type Signal = Measured & { readonly beside?: readonly Quantity[] }

/** Takes a workflow's one measure. All that a derived signal needs comes from the same trigger. */
export async function takeSignal(
  run: RunContext,
  asked: Parameters<typeof signalOf>[1],
  options: PointOptions,
): Promise<Signal> {
  const signals = signalOf(run.lab, asked)
  const { measured } = await takePoint(run, signals.measures, options)
  const all = [...measured, ...derive(signals, measured)]
  const signal = all.find(({ name }) => name === signals.name) as Measured

  const others = all.filter((each) => each !== signal)
  const beside = others.map(({ flaw, frame, ...each }) => (flaw ? { ...each, value: null } : each))
  const flaw = signal.flaw && [...others, signal].flatMap((each) => each.flaw ?? []).join(' ')
  return { ...signal, flaw, frame: all.find((each) => each.frame)?.frame, beside }
}

/** What may move something goes first, in the order given. Nothing is read until all has ended. */
export async function takePoint(
  run: RunContext,
  measures: readonly Measure[],
  options: PointOptions,
) {
  const found = new Map<Measure, Found>()
  const tags: FrameTags = options.image ? { role: 'aid' } : { index: indexOf(options) }

  for (const measure of measures.filter((each) => typeof each !== 'string')) {
    if (isImageMeasure(measure)) found.set(measure, await expose(run, measure, tags))
    else if (!onlyReads(run, measure)) found.set(measure, await callTool(run, measure, tags))
  }

  const { frame, counts } = await trigger(run, measures, options)
  const reads = await readParameters(run, measures, options)

  for (const measure of measures) {
    if (typeof measure === 'string') {
      found.set(measure, readingIn(run, detectorOf(run.lab, measure) ? counts : reads, measure))
    } else if (!isImageMeasure(measure) && onlyReads(run, measure)) {
      found.set(measure, await callTool(run, measure, tags))
    }
  }

  const measured = measures.map((measure): Measured => {
    return { ...quantityOf(run.lab, measure), value: null, ...found.get(measure) }
  })
  return { measured, frame }
}

/** A dropout shows only afterwards, so its points, by their place in the series, are marked at the end. */
export function markDropouts(
  run: RunContext,
  series: string,
  proven: readonly number[],
  suspected: readonly number[],
  spikes: readonly number[] = [],
): void {
  for (const [index, point] of run.measurements(series).entries()) {
    if (proven.includes(index)) run.mark(point, 'The signal had dropped out.')
    if (suspected.includes(index)) run.mark(point, 'The signal may have dropped out.')
    if (spikes.includes(index)) run.mark(point, 'It was a spike, which a repeat did not show.')
  }
}

function indexOf({ point, repeat }: PointOptions): Record<string, number> {
  return repeat === undefined ? { point } : { point, repeat }
}

function onlyReads(run: RunContext, { tool }: ToolMeasure): boolean {
  return run.lab.tool(tool).effect === 'read'
}

/** Returns the image's frame, and the result of each instrument's count. */
async function trigger(run: RunContext, measures: readonly Measure[], options: PointOptions) {
  const { image, countTime } = options
  const index = indexOf(options)
  const exposing = image && takeImage(run, image, { index })
  if (!image?.isStill) await exposing

  const counting = countsOf(run.lab, measures, countTime).map(async (count) => {
    const { result } = await run
      .named(count.tool)
      .call(count.tool, count.input, { index, isTrigger: true })
    return [count.instrument, result] as const
  })
  const [taken, ...counts] = await Promise.all([exposing, ...counting])
  return { frame: taken?.frames[0], counts: new Map(counts) }
}

function takeImage(
  run: RunContext,
  image: NonNullable<PointOptions['image']>,
  tags: FrameTags,
): Promise<Call> {
  const { imager, field, isStill, onFrame } = image
  return run.call(`${imager}.acquire_image`, field, { ...tags, isTrigger: isStill, onFrame })
}

/** Returns the result of one call for each instrument. */
async function readParameters(
  run: RunContext,
  measures: readonly Measure[],
  { repeat = 0 }: PointOptions,
) {
  const parameters = run.lab.parameters.filter(({ id }) => measures.includes(id))
  const results = new Map<string, Json>()

  for (const [instrument, own] of Map.groupBy(parameters, (each) => each.instrument)) {
    const input = { parameters: own.map(({ name }) => name) }
    const { result } = await run.call(`${instrument}.read`, input, { isRepeat: repeat > 0 })
    results.set(instrument, result)
  }
  return results
}

function readingIn(run: RunContext, results: ReadonlyMap<string, Json>, id: string): Found {
  const { instrument, name } = run.lab.measurable(id)
  const result = results.get(instrument) ?? null
  const spectrum = valueAt(result, `spectrumIds.${name}`)
  const frame = valueAt(result, `frameIds.${name}`)

  return {
    ...judged(id, valueAt(result, name), valueAt(result, `quality.${name}`)),
    ...(typeof spectrum === 'number' && { spectrum }),
    ...(typeof frame === 'number' && { frame }),
  }
}

function judged(id: string, value: Json | undefined, quality: Json | undefined): Found {
  if (quality === 'empty') return { value: null, flaw: `${id} gave an empty spectrum.` }
  if (quality === 'overload' || isOverload(value)) return overloaded(id)
  if (typeof value !== 'number' && typeof value !== 'string') return notFinite(id)
  return { value, ...(quality ? { flaw: `${id} was ${quality}.` } : {}) }
}

async function callTool(run: RunContext, measure: ToolMeasure, tags: FrameTags): Promise<Found> {
  const { tool, input, path } = measure
  const { name } = quantityOf(run.lab, measure)
  const { result } = await run.call(tool, input, { ...tags, needsResult: true })
  const value = valueAt(result, path)

  if (isOverload(value) || valueAt(result, 'quality') === 'overload') return overloaded(name)
  if (value === null) return notFinite(name)
  if (typeof value !== 'number')
    throw new Error(`The result of ${tool} has no number at "${path}".`)

  const quality = valueAt(result, `quality.${path}`)
  return quality === 'stale' ? { value, flaw: `${name} was stale.` } : { value }
}

function overloaded(name: string): Found {
  return { value: null, flaw: `${name} was overloaded.` }
}

function notFinite(name: string): Found {
  return { value: null, flaw: `${name} was not a finite number.` }
}
