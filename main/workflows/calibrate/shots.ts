/** A calibration's exposures, compared in bare pixels so that no earlier calibration has a say. */
import { z } from 'zod'
import type { Point } from '../../../common/frames/frame.ts'
import type { Matrix } from '../../../common/frames/matrix.ts'
import { registerFrames } from '../../analysis/registration/register.ts'
import type { FrameRecord } from '../../store/records.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import type { CalibrateInput } from './calibrate-input.ts'
import { PointState } from './course.ts'
import type { LoopMove } from './fit.ts'

export type CalibrateRun = RunContext<CalibrateInput>

/** A frame, and where the stage read when it was taken. */
export const Shot = z.object({ frame: z.int(), at: PointState })

export type Shot = z.infer<typeof Shot>

const MatrixState = z.object({ perColumn: PointState, perRow: PointState })
const CalibrationNote = z.object({ reported: MatrixState.nullable() })

export async function shoot(run: CalibrateRun, centre: Point): Promise<Shot> {
  const { imager, field } = run.input
  const { id, parameters } = await run.acquire(imager, { ...field, ...centre })

  const { axes } = run.lab.imager(imager)
  const readback = (axis: keyof Point) =>
    Number((axes && parameters[axes[axis].id]) ?? centre[axis])
  return { frame: id, at: { x: readback('x'), y: readback('y') } }
}

/** Records the move from one shot to the next. Null if their images can't be matched. */
export async function compare(run: CalibrateRun, from: Shot, to: Shot): Promise<LoopMove | null> {
  const { dx, dy, reliable } = await run.analyse(async (load) => {
    const bare = async ({ frame }: Shot) => {
      return { ...(await load(frame, run.input.channel)), geometry: null }
    }
    const { dx, dy, reliable } = await registerFrames(await bare(from), await bare(to))
    return { dx, dy, reliable }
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
