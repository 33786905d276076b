import { describeCalibration } from '../../executor/calibration.ts'
import { done } from '../../tasks/workflow.ts'
import { fitLoop, type LoopMove } from './fit.ts'
import { type CalibrateRun, reportedMatrixOf, type Shot } from './shots.ts'

const REASONS = {
  'no-detail':
    'The images could not be matched. Focus on a field with detail that does not repeat.',
  'no-motion':
    'The image hardly moved along one axis or both. Check that the stage carries the sample, or ' +
    'give a larger travel.',
} as const

/** Goes back to the start, and keeps the calibration if it is a good one. */
export async function finish(
  run: CalibrateRun,
  { last, acquisitions }: { readonly last: Shot; readonly acquisitions: number },
  found: readonly LoopMove[] | keyof typeof REASONS,
) {
  const { axes } = run.lab.imager(run.input.imager)
  for (const { id } of Object.values(axes ?? {})) await run.set(id, run.origin(id))

  const verdict = typeof found === 'string' ? giveUp(found) : keepIfGood(run, last, found)
  return done<never>({ ...verdict, acquisitions })
}

/** A step that is entered again appends the same calibration again, which does no harm. */
function keepIfGood(run: CalibrateRun, last: Shot, moves: readonly LoopMove[]) {
  const fit = fitLoop(moves)
  if (!fit) return giveUp('no-motion')

  const { allowed, ...fitted } = fit
  if (fit.residual > allowed) {
    const reason =
      `A move disagrees with the fit by ${fit.residual.toFixed(1)} px, and the limit is ` +
      `${allowed.toFixed(1)} px. The sample may be drifting, or the stage slipping.`
    return { outcome: 'poor-fit', reason }
  }

  const { driver, calibrations } = run.lab.imager(run.input.imager)
  const frame = run.frame(last.frame)
  const { width, height } = frame
  const reported = reportedMatrixOf(frame)
  const measured = { ...fitted, unit: driver.unit, width, height, reported }

  calibrations.keep(measured)
  return { outcome: 'calibrated', ...describeCalibration(measured) }
}

function giveUp(outcome: keyof typeof REASONS) {
  return { outcome, reason: REASONS[outcome] }
}
