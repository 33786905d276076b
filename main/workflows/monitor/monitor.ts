import { z } from 'zod'
import { exactDuration } from '../../../common/duration.ts'
import { messageOf } from '../../../common/errors.ts'
import { formatValue } from '../../../common/frames/units.ts'
import { defineAssisted } from '../../assistant/assisted-workflow.ts'
import type { Quantity } from '../../store/records.ts'
import { BACKGROUND } from '../../tasks/declaration.ts'
import { Halt } from '../../tasks/halt.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import { done, next } from '../../tasks/workflow.ts'
import { arraysOf, callsFor, describeDisk, framesOf, type Lab } from '../disk-space.ts'
import { grantToMeasure, type Measured } from '../measure.ts'
import { FRAMES_BY_POINT, type Signal, takeSignal } from '../point.ts'
import { signalOf } from '../signals/signals.ts'
import { Excursion, faultOf, follow } from './anomaly.ts'
import { checkThresholds, MonitorInput, tempoOf } from './monitor-input.ts'
import { describeResponse, handOver, respond, SERIES } from './respond.ts'
import { afterBeat, awaitBeat, Rhythm } from './rhythm.ts'

type MonitorRun = RunContext<MonitorInput>

const Watch = Excursion.extend({
  rhythm: Rhythm,
  readings: z.int(),
  anomalies: z.int(),
  last: z.union([z.number(), z.string()]).nullable(),
  isHandingOver: z.boolean(),
})

type Watch = z.infer<typeof Watch>

const UNBEGUN: Watch = {
  rhythm: null,
  readings: 0,
  anomalies: 0,
  last: null,
  anomaly: null,
  contrary: 0,
  isHandingOver: false,
}

export const monitor = defineAssisted({
  name: 'monitor',
  description:
    'Takes a measure on an interval, for a count or a duration, and tells the operator when it ' +
    'passes a threshold or gives no good reading.',
  policy: BACKGROUND,
  version: 1,
  input: MonitorInput,
  state: Watch,
  title: (input) => `Monitor ${subjectOf(input)} every ${exactDuration(tempoOf(input).intervalMs)}`,
  needsModel: ({ onAnomaly }) => onAnomaly === 'model',
  isEndless: ({ count, duration }) => count === undefined && duration === undefined,
  powers: describeResponse,
  estimate: async (input, lab) => [describeSpan(input), ...(await describeFrames(input, lab))],
  start: () => UNBEGUN,

  async grant(input, lab, folder) {
    const { count: times, countTime } = input
    const { measures } = signalOf(lab, input)
    const terms = await grantToMeasure(lab, measures, { folder, times, countTime })
    checkThresholds(input, lab)
    return terms
  },

  presentation: ({ measure, derive, min, max }, lab) => ({
    units: { last: { unit: signalOf(lab, { measure, derive }).unit, tolerance: 0 } },
    thresholds: { ...(min !== undefined && { min }), ...(max !== undefined && { max }) },
    frames: FRAMES_BY_POINT,
    signal: signalOf(lab, { measure, derive }).name,
  }),

  async step(watch, run) {
    if (watch.isHandingOver) {
      await handOver(run, watch.anomaly ?? '')
      return next({ ...watch, isHandingOver: false }, { label: 'Watching again' })
    }

    const tempo = tempoOf(run.input)
    const isCounted = watch.readings === run.input.count
    const rhythm = isCounted ? null : await awaitBeat(run, watch.rhythm, tempo)
    if (!rhythm) return finish(watch)

    const reading = await read(run, watch.readings)
    const elapsedMs = (await run.now()) - rhythm.began
    record(run, reading, elapsedMs)

    const judged = await judge(watch, run, reading)
    const byCount = judged.readings / (run.input.count ?? Infinity)
    const progress = Math.min(Math.max(byCount, elapsedMs / tempo.lifeMs), 1) || undefined
    const state = { ...judged, rhythm: afterBeat(rhythm, await run.now(), tempo) }
    return next(state, { label: describeReading(reading), progress })
  },
})

/** An instrument that doesn't answer is what a monitor is for, so that is a reading too. */
async function read(run: MonitorRun, point: number): Promise<Signal> {
  const { name, unit } = signalOf(run.lab, run.input)
  try {
    return await takeSignal(run, run.input, { point, countTime: run.input.countTime })
  } catch (error) {
    if (error instanceof Halt) throw error
    return { name, unit, value: null, flaw: messageOf(error) }
  }
}

function record(run: MonitorRun, reading: Signal, elapsedMs: number): void {
  const { flaw, frame, beside = [], ...quantity } = reading
  const position = [timeAxis(elapsedMs, tempoOf(run.input).intervalMs)]
  const notes = { frame: frame ?? null, mark: flaw ?? null }
  run.record({ series: SERIES, position, values: [quantity, ...beside], ...notes })
}

function timeAxis(elapsedMs: number, intervalMs: number): Quantity {
  if (intervalMs < 10_000) return { name: 'time', unit: 's', value: elapsedMs / 1000 }
  if (intervalMs < 300_000) return { name: 'time', unit: 'min', value: elapsedMs / 60_000 }
  return { name: 'time', unit: 'h', value: elapsedMs / 3_600_000 }
}

async function judge(watch: Watch, run: MonitorRun, reading: Measured): Promise<Watch> {
  const { anomaly, contrary } = follow(watch, faultOf(reading, run.input), run.input)
  const isNew = anomaly !== null && watch.anomaly === null
  const isOver = anomaly === null && watch.anomaly !== null

  run.showAlarm(anomaly ?? '')
  if (isNew) await respond(run, anomaly)
  if (isOver) await run.alert(`Back to normal: ${describeReading(reading)}.`)

  const counts = { readings: watch.readings + 1, anomalies: watch.anomalies + Number(isNew) }
  const isHandingOver = isNew && run.input.onAnomaly === 'model'
  return { ...watch, ...counts, last: reading.value, anomaly, contrary, isHandingOver }
}

function finish({ readings, anomalies, last, anomaly }: Watch) {
  return done<never>({ readings, anomalies, last, anomaly })
}

function describeReading({ name, unit, value }: Measured): string {
  return value === null ? `${name}: no reading` : `${name} ${formatValue(value, unit)}`
}

function subjectOf({ measure }: MonitorInput): string {
  if (typeof measure === 'string') return measure
  if ('tool' in measure) return [measure.tool, measure.path].filter(Boolean).join('.')
  return 'sharpness' in measure ? `${measure.sharpness} sharpness` : `${measure.width} width`
}

function describeSpan({ count, duration }: MonitorInput): string {
  const ends = [count && `${count} readings`, duration].filter(Boolean).join(' or ')
  return ends ? `It ends after ${ends}.` : 'It goes on until it is cancelled.'
}

/** Also refuses a monitor that only its count would end, if so many frames can't fit. */
async function describeFrames(input: MonitorInput, lab: Lab): Promise<string[]> {
  const { measure, count = 0 } = input
  const { measures } = signalOf(lab.toolbox, input)
  const likely = [...framesOf(lab, callsFor(measure), count), ...arraysOf(lab, measures, count)]
  if (input.count === undefined || likely.length === 0) return []

  const mayEndEarly = input.duration !== undefined || input.onAnomaly === 'stop'
  const certain = mayEndEarly ? [] : likely
  return [await describeDisk(lab.store, { name: 'monitor', input }, certain, likely)]
}
