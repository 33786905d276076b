import { InputError } from '../../../common/errors.ts'
import { stitchOffThread } from '../../analysis/stitch/stitch.ts'
import { SERIES, type SurveyRun } from './visit-log.ts'

/**
 * Stitches the tiles of the `sites` steps before this one, and returns the frame's id. A mosaic that
 * can't be made is marked, and the survey goes on: its tiles are all stored.
 */
export async function stitchRound(run: SurveyRun, sites: number, round: number) {
  const visits = Array.from({ length: sites }, (_, index) => run.recorded(SERIES, sites - index))
  const tiles = visits.flatMap((visit) => visit?.frame ?? [])

  const record = (frame: number | null, mark: string | null) => {
    const position = [{ name: 'round', unit: '', value: round }]
    const values = [{ name: 'tiles', unit: '', value: tiles.length }]
    run.record({ series: 'stitch', position, values, frame, mark })
    return frame
  }
  if (tiles.length === 0) return record(null, 'No tile was taken.')

  try {
    const { id } = await run.keep(
      async (load) => {
        const frames = []
        for (const tile of tiles) frames.push(await load(tile))
        return stitchOffThread(frames, run.input.channel)
      },
      { source: 'stitch', labels: { round } },
    )
    return record(id, null)
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return record(null, error.message)
  }
}
