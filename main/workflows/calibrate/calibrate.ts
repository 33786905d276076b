import { z } from 'zod'
import type { Point } from '../../../common/frames/frame.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import { defineWorkflow, next, type StepResult } from '../../tasks/workflow.ts'
import { FRAMES_TO_MEASURE_LAG } from '../camera-lag.ts'
import { CalibrateInput } from './calibrate-input.ts'
import { Course, calibrateGrant, PointState, planCourse, pointOn } from './course.ts'
import { type Attempt, finish, verdictOn } from './finish.ts'
import { LOOP } from './fit.ts'
import { beginProbing, judgeProbe, Probing } from './probe.ts'
import { type CalibrateRun, compare, Shot, shoot, shootToMeasureLag } from './shots.ts'

/** The camera's `lag` is known only once an attempt has failed. */
const underWay = { course: Course, last: Shot, acquisitions: z.int(), lag: z.int().optional() }

const Probe = z.object({ phase: z.literal('probe'), ...underWay, probing: Probing })

const Loop = z.object({
  phase: z.literal('loop'),
  ...underWay,
  corner: z.number(),
  leg: z.number(),
  moves: z.array(z.object({ stage: PointState, pixels: PointState })),
})

const GiveUp = z.object({
  phase: z.literal('give-up'),
  ...underWay,
  why: z.enum(['no-detail', 'no-motion']),
})

const State = z.discriminatedUnion('phase', [
  z.object({ phase: z.literal('begin') }),
  Probe,
  Loop,
  GiveUp,
])

type Step = Promise<StepResult<z.infer<typeof State>>>

export const calibrate = defineWorkflow({
  name: 'calibrate',
  description:
    "Measures an imager's pixel size, rotation and flip, and its stage's backlash, in about " +
    'eight images of a detailed, focused field. Later frames get the measured geometry.',
  version: 1,
  input: CalibrateInput,
  state: State,
  title: ({ imager }) => `Calibrate ${imager}`,
  grant: calibrateGrant,
  start: () => ({ phase: 'begin' as const }),

  presentation({ imager }, lab) {
    const { unit } = lab.imager(imager).driver
    return {
      units: { pixelSize: unit, matrix: unit, backlash: unit, rotation: '°', residual: 'px' },
      summary: 'A pixel is {pixelSize.x} by {pixelSize.y}, turned by {rotation}',
      frames: { role: 'aid' },
    }
  },

  step(state, run): Step {
    switch (state.phase) {
      case 'begin':
        return begin(run)
      case 'probe':
        return probe(state, run)
      case 'loop':
        return goRound(state, run)
      case 'give-up':
        return conclude(state, run, state.why)
    }
  },
})

async function begin(run: CalibrateRun): Step {
  const imager = run.lab.imager(run.input.imager)
  const startAlong = (axis: keyof Point) => {
    return Number(run.input.field[axis] ?? (imager.axes && run.origin(imager.axes[axis].id)))
  }

  const course = planCourse(run.input, imager, { x: startAlong('x'), y: startAlong('y') })
  const probing = firstProbe(run, course)
  const last = await shoot(run, course.start)

  const note = { label: 'First image', progress: 0.1 }
  return next({ phase: 'probe', course, last, acquisitions: 1, probing }, note)
}

function firstProbe(run: CalibrateRun, { travel }: Course): Probing {
  const { width, height } = fieldSizeOf(run.lab.imager(run.input.imager), run.input.field)
  return beginProbing(Math.min(width, height), travel)
}

async function probe(state: z.infer<typeof Probe>, run: CalibrateRun): Step {
  const { course, probing, lag } = state
  const along = probing.offset + probing.stride
  const last = await shoot(run, pointOn(course, { x: along, y: along }), lag)
  const move = await compare(run, state.last, last)

  const { width, height } = run.frame(last.frame)
  const pixels = move && Math.hypot(move.pixels.x, move.pixels.y)
  const bounds = { side: Math.min(width, height), travel: course.travel }
  const verdict = judgeProbe(probing, pixels, bounds)

  const common = { course, last, lag, acquisitions: state.acquisitions + 1 + (lag ?? 0) }
  const label = pixels === null ? 'No match' : `A trial move of ${pixels.toFixed(1)} px`
  const note = { label, progress: 0.3 }

  if (verdict.kind === 'again') {
    return next({ phase: 'probe', ...common, probing: verdict.probing }, note)
  }
  if (verdict.kind !== 'found') {
    return next({ phase: 'give-up', ...common, why: verdict.kind }, note)
  }
  return next(
    { phase: 'loop', ...common, corner: verdict.corner, leg: verdict.leg, moves: [] },
    note,
  )
}

async function goRound(state: z.infer<typeof Loop>, run: CalibrateRun): Step {
  const { course, corner, leg, lag } = state
  const to = LOOP[state.moves.length]?.to
  if (!to) return conclude(state, run, state.moves)

  const centre = pointOn(course, { x: corner + leg * to.x, y: corner + leg * to.y })
  const last = await shoot(run, centre, lag)
  const move = await compare(run, state.last, last)
  const common = { course, last, lag, acquisitions: state.acquisitions + 1 + (lag ?? 0) }
  if (!move) return next({ phase: 'give-up', ...common, why: 'no-detail' }, { label: 'No match' })

  const moves = [...state.moves, move]
  const label = `Move ${moves.length} of ${LOOP.length}`
  const progress = 0.3 + (0.7 * moves.length) / LOOP.length
  return next({ ...state, ...common, moves }, { label, progress })
}

/** Late frames credit each shift to the wrong move, so no attempt succeeds until that is known. */
async function conclude(
  state: z.infer<typeof Loop | typeof GiveUp>,
  run: CalibrateRun,
  attempt: Attempt,
): Step {
  const verdict = verdictOn(attempt)
  if ('fit' in verdict || state.lag !== undefined) return finish(run, state, verdict)

  const { course } = state
  const elsewhere = pointOn(course, { x: course.travel / 8, y: course.travel / 8 })
  const { lag, shot } = await shootToMeasureLag(run, course.start, elsewhere)
  const taken = { last: shot, lag, acquisitions: state.acquisitions + 1 + FRAMES_TO_MEASURE_LAG }
  if (lag === 0) return finish(run, taken, verdict)

  const note = { label: 'The camera lags: starting again', progress: 0.1 }
  return next({ phase: 'probe', course, ...taken, probing: firstProbe(run, course) }, note)
}
