import { describeCalibration } from '../../executor/calibration.ts'
import { done } from '../../tasks/workflow.ts'
import { lagReport } from '../camera-lag.ts'
import { type Fit, fitLoop, type LoopMove } from './fit.ts'
import { type CalibrateRun, reportedMatrixOf, type Shot } from './shots.ts'

const REASONS = {
  'no-detail':
    'The images could not be matched. Focus on a field with detail that does not repeat.',
  'no-motion':
    'The image hardly moved along one axis or both. Check that the stage carries the sample, or ' +
    'give a larger travel.',
} as const

/** What an attempt came to: the moves of a whole loop, or why it ended early. */
export type Attempt = readonly LoopMove[] | keyof typeof REASONS

type Verdict = { readonly fit: Fit } | { readonly outcome: string; readonly reason: string }

type Taken = { readonly last: Shot; readonly acquisitions: number; readonly lag?: number }

export function verdictOn(attempt: Attempt): Verdict {
  if (typeof attempt === 'string') return { outcome: attempt, reason: REASONS[attempt] }

  const fit = fitLoop(attempt)
  if (!fit) return verdictOn('no-motion')
  if (fit.residual <= fit.allowed) return { fit }

  const reason =
    `A move disagrees with the fit by ${fit.residual.toFixed(1)} px, and the limit is ` +
    `${fit.allowed.toFixed(1)} px. The sample may be drifting, or the stage slipping.`
  return { outcome: 'poor-fit', reason }
}

/** Goes back to the start, and keeps the calibration if there is one. */
export async function finish(run: CalibrateRun, taken: Taken, verdict: Verdict) {
  const { imager } = run.input
  const { axes } = run.lab.imager(imager)
  for (const { id } of Object.values(axes ?? {})) await run.set(id, run.origin(id))

  const { last, acquisitions, lag } = taken
  const found = 'fit' in verdict ? keep(run, last, verdict.fit) : verdict
  return done<never>({
    ...found,
    reliable: 'fit' in verdict,
    acquisitions,
    ...lagReport(imager, lag),
  })
}

/** A step that is entered again appends the same calibration again, which does no harm. */
function keep(run: CalibrateRun, last: Shot, { matrix, backlash, residual }: Fit) {
  const { driver, calibrations } = run.lab.imager(run.input.imager)
  const frame = run.frame(last.frame)
  const { width, height } = frame
  const reported = reportedMatrixOf(frame)
  const measured = { matrix, backlash, residual, unit: driver.unit, width, height, reported }

  calibrations.keep(measured)
  return { outcome: 'calibrated', ...describeCalibration(measured) }
}
