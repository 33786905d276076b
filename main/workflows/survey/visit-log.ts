/** What a survey knows of a site is in the measurement of its last visit, and not in its state. */
import type { Point } from '../../../common/frames/frame.ts'
import type { FrameSummary } from '../../analysis/frame-summary.ts'
import { AXES } from '../../executor/lab-imager.ts'
import type { Measurement, Quantity } from '../../store/records.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import { holdingOf, type Site, type SurveyInput } from './survey-input.ts'

export type SurveyRun = RunContext<SurveyInput>

export const SERIES = 'survey'

/** A site's name or number, and the round. Both count from 1. */
export type Labels = { readonly site: string | number; readonly round: number }

export type SiteMemory = {
  /** The site's first good image, which tracking finds again. */
  readonly reference: number | null
  /** How far the site has moved since then. */
  readonly drift: Point
  readonly focus: number | null
  /** How often the operator has moved the site. */
  readonly moves: number
}

export type Visit = {
  readonly memory: SiteMemory
  readonly frames: readonly number[]
  /** That of the lead channel which is nearest to the focus, if it was among them. */
  readonly image: (FrameSummary & { readonly frame: number }) | null
  readonly mark: string | null
}

const NOTHING = { reference: null, drift: { x: 0, y: 0 }, focus: null }

/** A site that has been moved since its last visit begins afresh. */
export function memoryOf(last: Measurement | undefined, moves = 0): SiteMemory {
  function recall(wanted: string): number | null {
    const value = last?.values.find(({ name }) => name === wanted)?.value
    return typeof value === 'number' ? value : null
  }

  if (movesIn(last) !== moves) return { ...NOTHING, moves }

  const drift = { x: recall('drift x') ?? 0, y: recall('drift y') ?? 0 }
  return { reference: recall('reference'), drift, focus: recall('focus'), moves }
}

export function movesIn(last: Measurement | undefined): number {
  return Number(last?.values.find(({ name }) => name === 'moves')?.value ?? 0)
}

export function recordProbe(run: SurveyRun, site: Site, focus: number | null, mark: string | null) {
  const { unit } = run.lab.parameter(run.input.focusPlane?.parameter ?? '')
  const values = [{ name: 'focus', unit, value: focus }]
  run.record({ series: 'focus plane', position: positionOf(run, site), values, mark })
}

function positionOf(run: SurveyRun, site: Site): Quantity[] {
  const { unit } = run.lab.imager(run.input.imager).driver
  return AXES.map((name) => ({ name, unit, value: site[name] }))
}

export function recordVisit(
  run: SurveyRun,
  site: Site,
  labels: Labels,
  { memory, frames, image, mark }: Visit,
): void {
  const { imager, track } = run.input
  const focus = run.input.focus ?? holdingOf(run.input)
  const { unit } = run.lab.imager(imager).driver
  const values: Quantity[] = []
  const add = (name: string, value: Quantity['value'], unit = '') =>
    values.push({ name, unit, value })

  add('mean', image?.mean ?? null)
  add('sharpness', image?.sharpness ?? null)
  if (focus) add('focus', memory.focus, run.lab.parameter(focus.parameter).unit)
  if (track) {
    add('drift x', memory.drift.x, unit)
    add('drift y', memory.drift.y, unit)
    add('reference', memory.reference)
  }
  if (memory.moves > 0) add('moves', memory.moves)
  add('site', labels.site)
  add('round', labels.round)

  const position = positionOf(run, site)
  const frame = image?.frame ?? frames[0] ?? null
  run.record({ series: SERIES, position, values, frame, mark })
}
