import { InputError } from '../../../common/errors.ts'
import type { Frame } from '../../../common/frames/frame.ts'
import type { Fault, TileFit } from '../../analysis/stitch/seams.ts'
import { fitTilesOffThread, stitchOffThread } from '../../analysis/stitch/stitch.ts'
import { describeLag, LAG_REMEDY } from '../camera-lag.ts'
import { frameChannelOf } from './survey-input.ts'
import { SERIES, type SurveyRun } from './visit-log.ts'

/** For the survey's result. `stitched` is the mosaic's frame. */
export type Mosaic = {
  readonly stitched: number | null
  readonly overlaps?: number
  readonly matched?: number
  readonly warning?: string
}

/**
 * Stitches the tiles of the `sites` steps before this one. A mosaic that can't be made or trusted is
 * marked, and the survey goes on: its tiles are all stored.
 */
export async function stitchRound(run: SurveyRun, sites: number, round: number): Promise<Mosaic> {
  const visits = Array.from({ length: sites }, (_, index) => run.recorded(SERIES, sites - index))
  const tiles = visits.flatMap((visit) => visit?.frame ?? [])
  const mosaic = await mosaicOf(run, tiles, round)

  const { stitched, overlaps = null, matched = null, warning = null } = mosaic
  const counts = { tiles: tiles.length, overlaps, matched }
  run.record({
    series: 'stitch',
    position: [{ name: 'round', unit: '', value: round }],
    values: Object.entries(counts).map(([name, value]) => ({ name, unit: '', value })),
    frame: stitched,
    mark: warning,
  })
  return mosaic
}

async function mosaicOf(run: SurveyRun, tiles: readonly number[], round: number): Promise<Mosaic> {
  if (tiles.length === 0) return { stitched: null, warning: 'No tile was taken.' }

  async function loadAll(load: (frame: number) => Promise<Frame>): Promise<Frame[]> {
    const frames = []
    for (const tile of tiles) frames.push(await load(tile))
    return frames
  }

  try {
    const fit = await run.analyse(async (load) => {
      return fitTilesOffThread(await loadAll((tile) => load(tile, frameChannelOf(run.input))))
    })
    const { id } = await run.keep(
      async (load) => stitchOffThread(await loadAll(load), fit.corrections),
      { source: 'stitch', labels: { round }, index: { round: round - 1 } },
    )
    const { overlaps, matched } = fit
    return { stitched: id, overlaps, matched, ...warningOf(fit, run.input.imager) }
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return { stitched: null, warning: error.message }
  }
}

function warningOf({ overlaps, matched, fault }: TileFit, imager: string) {
  const count = `${matched} of ${overlaps} overlaps matched`
  return fault && { warning: `${count}. ${explain(fault, imager)}` }
}

function explain(fault: Fault, imager: string): string {
  const remedy = `Run calibrate on ${imager}, and survey again.`

  switch (fault.kind) {
    case 'mirrored': {
      const axes = [fault.x && 'x', fault.y && 'y'].filter(Boolean)
      const mirrored = `${axes.join(' and ')} ${axes.length > 1 ? 'are' : 'is'} mirrored`
      const what = fault.isSwapped ? 'x and y are swapped' : mirrored
      return `The mosaic is wrong: the stage's ${what} against the camera. ${remedy}`
    }
    case 'late':
      return (
        `The mosaic is wrong: ${describeLag(imager, fault.frames)}, so each tile shows an earlier ` +
        `place. ${LAG_REMEDY}`
      )
    case 'miscalibrated':
      return (
        `The mosaic's scale or angle is wrong: the image moves ${fault.scale.toFixed(2)} times as ` +
        `far as the pixel size says, turned by ${fault.degrees.toFixed(1)}°. ${remedy}`
      )
    case 'mismatched':
      return `The mosaic may be wrong, as may the camera's pixel size, angle or direction. ${remedy}`
    case 'plain':
      return (
        'Most show too little detail, so their tiles lie where the stage put them. If the sample ' +
        `has detail there, raise overlap or run calibrate on ${imager}.`
      )
  }
}
