/** What a kept calibration does to an imager's frames. */
import type { Frame, FrameShape, Point } from '../../common/frames/frame.ts'
import { centrePixelOf, pixelSizeOf, pixelToStage } from '../../common/frames/geometry.ts'
import {
  compose,
  determinantOf,
  geometryAround,
  invert,
  type Matrix,
} from '../../common/frames/matrix.ts'
import type { JsonObject } from '../../common/json.ts'
import type { Calibration, MeasuredCalibration } from '../store/notebook.ts'
import type { FrameRecord } from '../store/records.ts'
import type { LabImager } from './lab-imager.ts'

export type Calibrated = {
  readonly frame: Frame
  /** For the frame's settings: which calibration was applied, and what the driver had said. */
  readonly note: JsonObject
}

/** Turns and scales a frame's geometry about its middle. `aimedAt` is that, if it has none. */
export function calibrated(frame: Frame, aimedAt: Point, calibration?: Calibration): Calibrated {
  const matrix = calibration && trueMatrixOf(frame, calibration)
  if (!matrix) return { frame, note: {} }

  const reported = frame.geometry
  const centre = reported ? pixelToStage(reported, centrePixelOf(frame)) : aimedAt
  return {
    frame: { ...frame, geometry: geometryAround(centre, frame, matrix, calibration.unit) },
    note: { calibration: { id: calibration.id, reported } },
  }
}

/**
 * A stored frame, made comparable with those that its imager takes now, if it dates from before any
 * calibration. One that had a calibration keeps it, since the optics may have changed since.
 */
export function calibratedSince(frame: Frame, record: FrameRecord, imager: LabImager): Frame {
  const { source, settings } = record
  if (source !== imager.name || settings.calibration) return frame

  const aimedAt = { x: Number(settings.x), y: Number(settings.y) }
  return calibrated(frame, aimedAt, imager.calibrations.current()).frame
}

/**
 * The driver's error is taken to be the same at any step or binning. Where the driver gives no
 * scale, nothing tells of a change of binning, so only frames of the measured size are trusted.
 */
export function trueMatrixOf(shape: FrameShape, calibration: Calibration): Matrix | undefined {
  const { matrix, reported, width, height } = calibration
  if (shape.geometry && reported) return compose(shape.geometry, compose(invert(reported), matrix))

  const isAlike = !shape.geometry && !reported && shape.width === width && shape.height === height
  return isAlike ? matrix : undefined
}

/** In the terms that people use. `rotation` is that of the columns, in degrees from +x toward +y. */
export function describeCalibration({ unit, matrix, backlash, residual }: MeasuredCalibration) {
  return {
    unit,
    pixelSize: pixelSizeOf(matrix),
    rotation: (Math.atan2(matrix.perColumn.y, matrix.perColumn.x) * 180) / Math.PI,
    flipped: determinantOf(matrix) < 0,
    matrix,
    backlash,
    residual,
  }
}
