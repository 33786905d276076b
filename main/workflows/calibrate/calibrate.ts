import { z } from 'zod'
import type { Point } from '../../../common/frames/frame.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import { defineWorkflow, next, type StepResult } from '../../tasks/workflow.ts'
import { CalibrateInput } from './calibrate-input.ts'
import { Course, calibrateGrant, PointState, planCourse, pointOn } from './course.ts'
import { finish } from './finish.ts'
import { LOOP } from './fit.ts'
import { beginProbing, judgeProbe, Probing } from './probe.ts'
import { type CalibrateRun, compare, Shot, shoot } from './shots.ts'

const underWay = { course: Course, last: Shot, acquisitions: z.int() }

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
        return finish(run, state, state.why)
    }
  },
})

async function begin(run: CalibrateRun): Step {
  const imager = run.lab.imager(run.input.imager)
  const startAlong = (axis: keyof Point) => {
    return Number(run.input.field[axis] ?? (imager.axes && run.origin(imager.axes[axis].id)))
  }

  const course = planCourse(run.input, imager, { x: startAlong('x'), y: startAlong('y') })
  const { width, height } = fieldSizeOf(imager, run.input.field)
  const probing = beginProbing(Math.min(width, height), course.travel)
  const last = await shoot(run, course.start)

  const note = { label: 'First image', progress: 0.1 }
  return next({ phase: 'probe', course, last, acquisitions: 1, probing }, note)
}

async function probe(state: z.infer<typeof Probe>, run: CalibrateRun): Step {
  const { course, probing } = state
  const along = probing.offset + probing.stride
  const last = await shoot(run, pointOn(course, { x: along, y: along }))
  const move = await compare(run, state.last, last)

  const { width, height } = run.frame(last.frame)
  const pixels = move && Math.hypot(move.pixels.x, move.pixels.y)
  const bounds = { side: Math.min(width, height), travel: course.travel }
  const verdict = judgeProbe(probing, pixels, bounds)

  const common = { course, last, acquisitions: state.acquisitions + 1 }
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
  const { course, corner, leg } = state
  const to = LOOP[state.moves.length]?.to
  if (!to) return finish(run, state, state.moves)

  const last = await shoot(run, pointOn(course, { x: corner + leg * to.x, y: corner + leg * to.y }))
  const move = await compare(run, state.last, last)
  const common = { course, last, acquisitions: state.acquisitions + 1 }
  if (!move) return next({ phase: 'give-up', ...common, why: 'no-detail' }, { label: 'No match' })

  const moves = [...state.moves, move]
  const label = `Move ${moves.length} of ${LOOP.length}`
  const progress = 0.3 + (0.7 * moves.length) / LOOP.length
  return next({ ...state, ...common, moves }, { label, progress })
}
