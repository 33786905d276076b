/** The parameters being tuned: their place in the unit cube, and moves within their caps. */

import { withoutNoise } from '../../../common/frames/units.ts'
import { clamp } from '../../../common/numbers.ts'
import type { Range } from '../../../instruments/contract.ts'
import { nearestTurn } from '../../executor/lab-parameter.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import type { OptimizeInput } from './optimize-input.ts'

export type OptimizeRun = RunContext<OptimizeInput>

export type Knob = {
  readonly id: string
  readonly range: Range
  /** Where it is as the step begins. */
  readonly present: number
  /** Where one move can take it. */
  readonly reach: Range
}

/** A value for each parameter, by id. */
export type Setting = Record<string, number>

/** Targets are rounded to about a ten-millionth of their range. */
const COARSENING = 1e6

export async function knobsOf(run: OptimizeRun): Promise<Knob[]> {
  const knobs: Knob[] = []

  for (const [id, range] of Object.entries(run.input.parameters)) {
    const middle = (range[0] + range[1]) / 2
    const present = nearestTurn(run.lab.parameter(id), Number(await run.position(id)), middle)
    const cap = run.input.maxStep[id] ?? Infinity
    knobs.push({ id, range, present, reach: [present - cap, present + cap] })
  }
  return knobs
}

export function settingOf(knobs: readonly Knob[], value: (knob: Knob, axis: number) => number) {
  return Object.fromEntries(knobs.map((knob, axis) => [knob.id, value(knob, axis)]))
}

export function nearestInRange(knobs: readonly Knob[]): Setting {
  return settingOf(knobs, ({ present, range }) => clamp(present, ...range))
}

export function toShare({ range: [low, high] }: Pick<Knob, 'range'>, value: number): number {
  return clamp((value - low) / (high - low), 0, 1)
}

/** Rounding never takes a target out of range, or out of reach. */
export function fromShare({ range, reach }: Knob, share: number): number {
  const [low, high] = range
  const rounded = withoutNoise(low + share * (high - low), (high - low) * COARSENING)
  return clamp(clamp(rounded, ...reach), ...range)
}

/** As far toward a setting as one move may go. */
export function withinReach(knobs: readonly Knob[], setting: Setting): Setting {
  return settingOf(knobs, ({ id, present, reach }) => clamp(setting[id] ?? present, ...reach))
}

export function canReach(knobs: readonly Knob[], setting: Setting): boolean {
  return knobs.every(({ id, present, reach }) => {
    const target = setting[id] ?? present
    return clamp(target, ...reach) === target
  })
}

/** Moves each parameter as far toward its target as its cap allows. False if none had to move. */
export async function moveToward(run: OptimizeRun, knobs: readonly Knob[], setting: Setting) {
  const moves = knobs
    .map(({ id, present, reach }) => ({
      id,
      present,
      target: clamp(setting[id] ?? present, ...reach),
    }))
    .filter(({ present, target }) => target !== present)

  for (const { id, target } of moves) await run.set(id, target)
  return moves.length > 0
}
