/** What a monitor does, once, as an excursion begins. */
import { formatValue } from '../../../common/frames/units.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import type { MonitorInput } from './monitor-input.ts'

type MonitorRun = RunContext<MonitorInput>

export const SERIES = 'monitor'

const READINGS_TOLD = 10

const BY_DEFAULT = 'Find the likely cause, and say what you advise. Prefer reading to moving.'

/** What it will do beyond telling the operator. */
export function describeResponse({ onAnomaly, instructions = BY_DEFAULT }: MonitorInput): string[] {
  if (onAnomaly === 'notify') return []
  if (onAnomaly === 'stop') return ['On an anomaly, stop the whole lab and apply the safe state.']
  return [`On an anomaly, hand over to the model, telling it ${JSON.stringify(instructions)}.`]
}

export function respond(run: MonitorRun, anomaly: string): Promise<void> {
  const { onAnomaly } = run.input
  if (onAnomaly === 'stop') return stopLab(run, anomaly)
  return run.alert(onAnomaly === 'model' ? `${anomaly} The model is taking over.` : anomaly)
}

/** A step of its own, so that the bad reading is already on the plot while the model works. */
export async function handOver(run: MonitorRun, anomaly: string): Promise<void> {
  const frame = run.recorded(SERIES, 1)?.frame
  const opening = { message: briefing(run, anomaly), frames: frame ? [frame] : [] }

  const { status, error } = await run.child('chat', opening, { author: 'A monitor' })
  if (status === 'failed') await run.alert(`The model could not take over. ${error}`)
}

async function stopLab(run: MonitorRun, anomaly: string): Promise<void> {
  const stopping = run.stopLab(`A monitor stopped the lab: ${anomaly}`)
  await run.alert(`${anomaly} The monitor is stopping the lab.`)

  const problems = await stopping
  if (problems.length > 0) await run.alert(['Stop was not complete.', ...problems].join(' '))
}

function briefing(run: MonitorRun, anomaly: string): string {
  const { interval, instructions = BY_DEFAULT } = run.input
  const latest = Array.from({ length: READINGS_TOLD }, (_, index) => READINGS_TOLD - index)
    .flatMap((stepsAgo) => run.recorded(SERIES, stepsAgo)?.values[0] ?? [])
    .map(({ value, unit }) => (value === null ? 'none' : formatValue(value, unit)))

  return [
    `A monitor found an anomaly: ${anomaly}`,
    `Its latest readings (interval: ${interval}), oldest first: ${latest.join(', ')}.`,
    instructions,
  ].join('\n\n')
}
