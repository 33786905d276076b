/** A calibration's exposures, compared in bare pixels so that no earlier calibration has a say. */
import { z } from 'zod'
import type { Point } from '../../../common/frames/frame.ts'
import type { Matrix } from '../../../common/frames/matrix.ts'
import { exactShift } from '../../analysis/exact-shift.ts'
import type { FrameRecord } from '../../store/records.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import { freshFrame, measureLag } from '../camera-lag.ts'
import type { CalibrateInput } from './calibrate-input.ts'
import { PointState } from './course.ts'
import type { LoopMove } from './fit.ts'

export type CalibrateRun = RunContext<CalibrateInput>

/** A frame, and where the stage read when it was taken. */
export const Shot = z.object({ frame: z.int(), at: PointState })

export type Shot = z.infer<typeof Shot>

const MatrixState = z.object({ perColumn: PointState, perRow: PointState })
const CalibrationNote = z.object({ reported: MatrixState.nullable() })

export async function shoot(run: CalibrateRun, centre: Point, lag = 0): Promise<Shot> {
  return shotOf(run, await freshFrame(lag, () => acquireAt(run, centre)), centre)
}

/** It looks `elsewhere` first, so that a late frame differs from a fresh one. */
export async function shootToMeasureLag(run: CalibrateRun, centre: Point, elsewhere: Point) {
  await acquireAt(run, elsewhere)
  const { lag, frame } = await measureLag(run, () => acquireAt(run, centre), run.input.channel)
  return { lag, shot: shotOf(run, frame, centre) }
}

function acquireAt(run: CalibrateRun, centre: Point): Promise<FrameRecord> {
  return run.acquire(run.input.imager, { ...run.input.field, ...centre })
}

function shotOf(run: CalibrateRun, { id, parameters }: FrameRecord, centre: Point): Shot {
  const { axes } = run.lab.imager(run.input.imager)
  const readback = (axis: keyof Point) =>
    Number((axes && parameters[axes[axis].id]) ?? centre[axis])
  return { frame: id, at: { x: readback('x'), y: readback('y') } }
}

/** Records the move from one shot to the next. Null if their images can't be matched. */
export async function compare(run: CalibrateRun, from: Shot, to: Shot): Promise<LoopMove | null> {
  const { dx, dy, reliable } = await run.analyse(async (load) => {
    const { channel } = run.input
    return exactShift(await load(from.frame, channel), await load(to.frame, channel))
  })

  const { unit } = run.lab.imager(run.input.imager).driver
  run.record({
    series: 'calibrate',
    position: [
      { name: 'x', unit, value: to.at.x },
      { name: 'y', unit, value: to.at.y },
    ],
    values: [{ name: 'shift', unit: 'px', value: reliable ? Math.hypot(dx, dy) : null }],
    frame: to.frame,
    mark: reliable ? null : 'The image could not be matched with the one before.',
  })

  const stage = { x: to.at.x - from.at.x, y: to.at.y - from.at.y }
  return reliable ? { stage, pixels: { x: -dx, y: -dy } } : null
}

/** The matrix that the driver itself gave a frame. */
export function reportedMatrixOf({ settings, geometry }: FrameRecord): Matrix | null {
  if (settings.calibration) return CalibrationNote.parse(settings.calibration).reported
  return geometry && { perColumn: geometry.perColumn, perRow: geometry.perRow }
}
