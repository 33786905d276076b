import { z } from 'zod'
import type { Point } from '../../../common/frames/frame.ts'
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
import { decide, type Miss, Pursuit } from './pursuit.ts'
import { clampTo, MOST_LOOKS, planSearch, type SearchPlan } from './search-plan.ts'
import { type Sighting, sight } from './sighting.ts'
import { trackGrant } from './track-grant.ts'
import { TrackInput } from './track-input.ts'

type TrackRun = RunContext<TrackInput>

export const track = defineWorkflow({
  name: 'track',
  description:
    'Finds an earlier image of a field again after drift, spiralling outward if it has left the ' +
    'field, and centres on it. If it is not found, the stage goes back to where it began.',
  version: 1,
  input: TrackInput,
  state: z.object({ reference: z.int().nullable(), pursuit: Pursuit }),
  title: ({ imager, reference }) => `Track ${describeImage(reference)} with ${imager}`,
  grant: trackGrant,
  images: ({ reference }) => [reference],
  start: () => ({ reference: null, pursuit: { searched: 0, looks: 0, lead: null, ruledOut: [] } }),

  presentation({ imager, reference }, lab) {
    const place = unitOfPlaces(lab.imager(imager))
    return {
      units: { x: place, y: place, drift: place, confidence: '' },
      summary: 'Drifted by {drift.x}, {drift.y}',
      drift: { kind: 'result', subject: `${imager} ${reference}` },
    }
  },

  async step(state, run) {
    const { pursuit } = state
    const imager = run.lab.imager(run.input.imager)
    const plan = planSearch(run.input, imager, homeOf(run, imager))
    const reference = await run.image(state.reference ?? run.input.reference)

    const { x, y } = pursuit.lead ?? plan.spiral[pursuit.searched] ?? plan.field
    const at = { x, y }
    const purpose = pursuit.lead ? 'confirm' : 'search'
    const frame = await run.acquire(imager.name, { ...plan.field, ...at }, { purpose })
    const sighting = await sight(run, reference, frame)
    record(run, imager, at, frame.id, sighting)

    const acquisitions = pursuit.searched + pursuit.looks + 1
    const decision = decide(plan, pursuit, at, sighting)
    if (decision.kind === 'go-on') {
      const label = `${decision.pursuit.lead ? 'Sighted from' : 'Not at'} ${describeCentre(at)}`
      const progress = acquisitions / (plan.spiral.length + MOST_LOOKS)
      return next({ reference: reference.id, pursuit: decision.pursuit }, { label, progress })
    }

    const ending =
      decision.kind === 'found'
        ? { ...(await centreOn(run, plan, at, decision.sighting)), frame: frame.id }
        : await giveUp(run, plan, decision)
    return done<never>({ ...ending, outcome: decision.kind, acquisitions })
  },
})

function homeOf(run: TrackRun, { axes }: LabImager): Point {
  const along = (axis: Axis) => run.input.field?.[axis] ?? Number(axes && run.origin(axes[axis].id))
  return { x: along('x'), y: along('y') }
}

function record(run: TrackRun, imager: LabImager, at: Point, frame: number, seen: Sighting | null) {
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
  if (miss.kind === 'not-found') return `Nothing within ${radius} matches the reference reliably.`

  const seen = `The reference was seen at ${describeCentre(miss.sighting)}`
  return miss.kind === 'out-of-reach'
    ? `${seen}, but a field centred there is beyond the radius of ${radius} or the limits.`
    : `${seen}, but moving there didn't centre it. Check the stage, or run calibrate.`
}
