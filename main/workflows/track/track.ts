import { z } from 'zod'
import type { Point } from '../../../common/frames/frame.ts'
import { distance } from '../../../common/frames/geometry.ts'
import { formatValue } from '../../../common/frames/units.ts'
import { describeImage } from '../../executor/image-source.ts'
import {
  AXES,
  type Axis,
  type LabImager,
  limitsAlong,
  unitOfPlaces,
} from '../../executor/lab-imager.ts'
import { agrees, legsOf } from '../../executor/lab-parameter.ts'
import { describeCentre } from '../../executor/tools/acquisition.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import { defineWorkflow, done, next } from '../../tasks/workflow.ts'
import { FRAMES_TO_MEASURE_LAG, freshFrame, lagReport, measureLag } from '../camera-lag.ts'
import { Precedent, precedentOf } from './precedent.ts'
import { type Decision, decide, type Miss, NO_PURSUIT, Pursuit, seemsLate } from './pursuit.ts'
import {
  asideOf,
  clampTo,
  MOST_LOOKS,
  mostImagesOf,
  planSearch,
  type SearchPlan,
} from './search-plan.ts'
import { type Sighting, sight } from './sighting.ts'
import { trackGrant } from './track-grant.ts'
import { TrackInput } from './track-input.ts'

type TrackRun = RunContext<TrackInput>

const State = z.object({
  reference: z.int().nullable(),
  pursuit: Pursuit,
  precedent: Precedent.optional(),
  /** How many frames late the camera is, once that has been measured. */
  lag: z.int().optional(),
  /** How many images were taken that the pursuit doesn't count. */
  spent: z.int().optional(),
})

type State = z.infer<typeof State>

export const track = defineWorkflow({
  name: 'track',
  description:
    'Finds an earlier image of a field again after drift, spiralling outward if it has left the ' +
    'field, and centres on it. If it is not found, the stage goes back to where it began.',
  version: 1,
  input: TrackInput,
  state: State,
  title: ({ imager, reference }) => `Track ${describeImage(reference)} with ${imager}`,
  grant: trackGrant,
  images: ({ reference }) => [reference],
  start: (): State => ({ reference: null, pursuit: NO_PURSUIT }),

  presentation({ imager, reference }, lab) {
    const place = unitOfPlaces(lab.imager(imager))
    return {
      units: { x: place, y: place, drift: place, confidence: '' },
      summary: 'Drifted by {drift.x}, {drift.y}',
      drift: { kind: 'result', subject: `${imager} ${reference}` },
      frames: { role: 'aid' },
    }
  },

  async step(saved, run) {
    const imager = run.lab.imager(run.input.imager)
    const plan = planSearch(run.input, imager, homeOf(run, imager))
    const { state, decision, at, frame } = await lookOnce(run, plan, saved)
    const { pursuit, lag = 0, spent = 0 } = state
    const acquisitions = pursuit.searched + pursuit.looks + spent

    const isSpent = lag > 0 && acquisitions + lag >= mostImagesOf(plan)
    if (decision.kind === 'go-on' && !isSpent) {
      const label = `${pursuit.lead ? 'Sighted from' : 'Not at'} ${describeCentre(at)}`
      const progress = Math.min(1, acquisitions / (plan.spiral.length + MOST_LOOKS))
      return next(state, { label, progress })
    }

    const end = decision.kind === 'go-on' ? ({ kind: 'camera-lags' } as const) : decision
    const ending =
      end.kind === 'found'
        ? { ...(await centreOn(run, plan, at, end.sighting)), frame }
        : await giveUp(run, plan, end)
    const isPrompt = end.kind === 'found' && end.isPrompt
    const timing = lagReport(imager.name, lag) ?? (isPrompt && { lag: 0 })
    return done<never>({ ...ending, outcome: end.kind, acquisitions, ...timing })
  },
})

/** Takes the next frame, and decides what follows. The state that it returns counts that frame. */
async function lookOnce(run: TrackRun, plan: SearchPlan, saved: State) {
  const { pursuit, lag = 0 } = saved
  const reference = await run.image(saved.reference ?? run.input.reference)
  const precedent =
    saved.precedent ??
    (await run.decide(async ({ store }) => precedentOf(store, run.input, plan.field)))

  const { x, y } = pursuit.lead ?? plan.spiral[pursuit.searched] ?? plan.field
  const at = { x, y }
  const frame = await freshFrame(lag, () =>
    acquire(run, plan, at, pursuit.lead ? 'confirm' : 'search'),
  )
  const sighting = await sight(run, reference, frame)
  record(run, at, frame.id, sighting)

  const look = { plan, precedent, at, sighting }
  const decision = decide(pursuit, look)
  const counted =
    decision.kind === 'go-on' ? decision.pursuit : { ...pursuit, looks: pursuit.looks + 1 }
  const spent = (saved.spent ?? 0) + lag
  const state = { ...saved, reference: reference.id, precedent, pursuit: counted, spent }

  const isAmiss = decision.kind === 'go-on' ? seemsLate(pursuit, look) : decision.kind !== 'found'
  const mayLag = saved.lag === undefined && !precedent.isPrompt
  const outcome =
    isAmiss && mayLag ? await allowForLag(run, plan, at, state, decision) : { state, decision }
  return { ...outcome, at, frame: frame.id }
}

/** Measures the lag, at a place that looks unlike the `last`. If there is any, the search begins again. */
async function allowForLag(
  run: TrackRun,
  plan: SearchPlan,
  last: Point,
  state: State,
  decision: Decision,
): Promise<{ state: State; decision: Decision }> {
  const aside = asideOf(plan, last)
  const at = distance(plan.field, last) > distance(aside, last) ? plan.field : aside
  const { lag } = await measureLag(run, () => acquire(run, plan, at, 'lag'), run.input.channel)
  const spent = (state.spent ?? 0) + FRAMES_TO_MEASURE_LAG
  if (lag === 0) return { state: { ...state, lag, spent }, decision }

  const wasted = state.pursuit.searched + state.pursuit.looks
  return {
    state: { ...state, lag, spent: spent + wasted, pursuit: NO_PURSUIT },
    decision: { kind: 'go-on', pursuit: NO_PURSUIT },
  }
}

function acquire(run: TrackRun, { field }: SearchPlan, { x, y }: Point, purpose: string) {
  return run.acquire(run.input.imager, { ...field, x, y }, { purpose })
}

function homeOf(run: TrackRun, { axes }: LabImager): Point {
  const along = (axis: Axis) => run.input.field?.[axis] ?? Number(axes && run.origin(axes[axis].id))
  return { x: along('x'), y: along('y') }
}

function record(run: TrackRun, at: Point, frame: number, seen: Sighting | null) {
  const imager = run.lab.imager(run.input.imager)
  const position = AXES.map((axis) => {
    const { id, unit } = limitsAlong(imager, axis)
    return { name: id, unit, value: at[axis] }
  })
  const values = [{ name: 'confidence', unit: '', value: seen?.confidence ?? 0 }]
  run.record({ series: 'track', position, values, frame })
}

async function centreOn(run: TrackRun, plan: SearchPlan, at: Point, sighting: Sighting) {
  const { axes } = run.lab.imager(run.input.imager)
  const goal = clampTo(plan.centres, sighting)

  for (const axis of AXES) {
    // An overshoot would take up backlash that the frame included, and spoil more than it mends.
    const isDirect = axes && legsOf(axes[axis], at[axis], goal[axis]).length === 1
    if (isDirect) await run.set(axes[axis].id, goal[axis])
  }

  const { x, y, confidence } = sighting
  return { found: true, x, y, drift: { x: x - plan.field.x, y: y - plan.field.y }, confidence }
}

async function giveUp(run: TrackRun, plan: SearchPlan, miss: Miss) {
  const { axes, driver } = run.lab.imager(run.input.imager)

  for (const parameter of Object.values(axes ?? {})) {
    const origin = run.origin(parameter.id)
    const isBack = agrees(parameter, await run.position(parameter.id), origin)
    if (!isBack) await run.set(parameter.id, origin)
  }

  const reason = explain(miss, formatValue(plan.radius, driver.unit))
  return { found: false, x: null, y: null, drift: null, reason }
}

function explain(miss: Miss, radius: string): string {
  if (!('sighting' in miss)) {
    return miss.kind === 'not-found'
      ? `Nothing within ${radius} matches the reference reliably.`
      : `The camera lags, so the images ran out before all within ${radius} was searched.`
  }

  const seen = `The reference was seen at ${describeCentre(miss.sighting)}`
  return miss.kind === 'out-of-reach'
    ? `${seen}, but a field centred there is beyond the radius of ${radius} or the limits.`
    : `${seen}, but moving there didn't centre it. Check the stage, or run calibrate.`
}
