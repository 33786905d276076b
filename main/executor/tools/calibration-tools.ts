import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { describeCalibration } from '../calibration.ts'
import type { LabImager } from '../lab-imager.ts'
import { ImagerName } from '../named-inputs.ts'
import { defineTool, MINUTE_MS, type Tool } from '../tool.ts'

type FindImager = (name: string) => LabImager

const input = z.strictObject({ imager: ImagerName.describe("The imager's name") })

export function calibrationTools(findImager: FindImager): Tool[] {
  return [showTool(findImager), dropTool(findImager)]
}

function showTool(findImager: FindImager): Tool {
  return defineTool({
    name: 'calibration.show',
    description: "Gives the calibration that is applied to an imager's frames, if there is one.",
    effect: 'read',
    instruments: [],
    input,

    async plan({ imager }) {
      const { calibrations } = findImager(imager)
      return {
        sent: { imager },
        summary: `Show the calibration of ${imager}`,
        moves: [],
        timeoutMs: MINUTE_MS,
        async run() {
          const kept = calibrations.current()
          if (!kept) return { calibrated: false }

          const measuredAt = new Date(kept.at).toISOString()
          return { calibrated: true, id: kept.id, measuredAt, ...describeCalibration(kept) }
        },
      }
    },
  })
}

function dropTool(findImager: FindImager): Tool {
  return defineTool({
    name: 'calibration.drop',
    description: "Stops applying an imager's calibration. Frames already taken keep theirs.",
    effect: 'act',
    instruments: [],
    input,

    async plan({ imager }) {
      const { calibrations } = findImager(imager)
      const kept = calibrations.current()
      if (!kept) throw new InputError(`${imager} has no calibration.`)

      return {
        sent: { imager },
        summary: `Drop the calibration of ${imager}`,
        moves: [],
        timeoutMs: MINUTE_MS,
        async run() {
          calibrations.drop()
          return { dropped: kept.id }
        },
      }
    },
  })
}
