import { ContactLost } from '../../common/errors.ts'
import type { Value } from '../../instruments/contract.ts'
import type { Values } from '../store/records.ts'
import { isReadInPassing, type LabParameter, read } from './lab-parameter.ts'
import { checkStayedWithin } from './limits.ts'

/** The present values of these parameters, leaving out any that gives no good reading. */
export async function snapshotOf(parameters: readonly LabParameter[]): Promise<Values> {
  const values: Record<string, Value> = {}

  for (const parameter of parameters.filter(isReadInPassing)) {
    const reading = await read(parameter).catch(() => undefined)
    const isUsable = reading?.quality === 'good' && !Number.isNaN(reading.value)
    if (isUsable) values[parameter.id] = reading.value
  }
  return values
}

/** Throws LimitBroken if `work` leaves a parameter further outside its limits than it found it. */
export async function keepingLimits<Result>(
  parameters: readonly LabParameter[],
  signal: AbortSignal,
  work: () => Promise<Result>,
): Promise<Result> {
  if (parameters.length === 0) return work()

  const before = await snapshotOf(parameters)
  signal.throwIfAborted()

  async function check(): Promise<void> {
    const after = await snapshotOf(parameters)
    for (const each of parameters) checkStayedWithin(each, before[each.id], after[each.id])
  }

  // A tool that reports a failure may have moved something all the same.
  const result = await work().catch(async (error: unknown) => {
    if (!signal.aborted && !(error instanceof ContactLost)) await check()
    throw error
  })
  await check()
  return result
}

/** As `snapshotOf`, from the last readings. It asks no instrument. */
export function lastValuesOf(parameters: readonly LabParameter[]): Values {
  return Object.fromEntries(
    parameters.flatMap(({ id, last }) => (last.value === undefined ? [] : [[id, last.value]])),
  )
}

/** What a frame keeps of the last readings. Those from before `began` have their ages, in ms. */
export function metadataOf(all: readonly LabParameter[], began: number) {
  const units: Record<string, string> = {}
  const ages: Record<string, number> = {}

  for (const { id, unit, last } of all) {
    if (last.value === undefined || !last.good) continue
    if (unit) units[id] = unit
    if (last.good.askedAt < began) ages[id] = Math.ceil(began - last.good.askedAt)
  }
  return { parameters: lastValuesOf(all), units, ages }
}
