import { InputError } from '../../../common/errors.ts'
import type { Point } from '../../../common/frames/frame.ts'
import { type Fault, fitTiles, type TileFit } from '../../analysis/stitch/seams.ts'
import {
  type Layout,
  layOut,
  type Stitching,
  stitch,
  tilesOf,
} from '../../analysis/stitch/stitch.ts'
import type { FrameRecord, Measurement } from '../../store/records.ts'
import { describeLag, LAG_REMEDY } from '../camera-lag.ts'
import { frameChannelOf } from './survey-input.ts'
import { SERIES, type SurveyRun } from './visit-log.ts'

/** For the survey's result. `stitched` is the mosaic's frame. */
export type Mosaic = {
  readonly stitched: number | null
  readonly overlaps?: number
  readonly matched?: number
  /** By how much its light fell off across a tile, as a share, if that was corrected. */
  readonly shading?: number
  readonly warning?: string
}

/**
 * Stitches the tiles of the `sites` steps before this one. A mosaic that can't be made or trusted is
 * marked, and the survey goes on: its tiles are all stored.
 */
export async function stitchRound(run: SurveyRun, sites: number, round: number): Promise<Mosaic> {
  const visits = Array.from({ length: sites }, (_, index) => run.recorded(SERIES, sites - index))
  const tiles = visits.filter((visit) => visit !== undefined).filter(({ frame }) => frame !== null)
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

/** The tiles are registered once. Each channel and plane is then a mosaic of the same layout. */
async function mosaicOf(
  run: SurveyRun,
  visits: readonly Measurement[],
  round: number,
): Promise<Mosaic> {
  const leads = visits.map(({ frame }) => run.frame(Number(frame)))
  const [lead] = leads
  if (!lead) return { stitched: null, warning: 'No tile was taken.' }

  try {
    const tiles = tilesOf(leads)
    const channel = Math.max(lead.channels.indexOf(frameChannelOf(run.input) ?? ''), 0)
    const fit = await run.analyse(() => {
      return fitTiles(tiles, (tile, into) => run.readInto(tile.id, channel, into))
    })

    const layout = layOut(tiles, fit.corrections)
    const layers = layersOf(run, visits, layout)
    let shown: Pick<Mosaic, 'stitched' | 'shading'> = { stitched: null }
    for (const [key, layer] of layers) {
      const made = await stitchLayer(run, layer, round)
      if (key === keyOf(lead)) shown = made
    }

    const { overlaps, matched } = fit
    return { ...shown, overlaps, matched, ...warningOf(fit, run.input.imager) }
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return { stitched: null, warning: error.message }
  }
}

/** The tiles of one channel and plane, and where they lie. */
type Layer = {
  readonly frames: FrameRecord[]
  readonly layout: Layout & { places: Map<number, Point> }
}

function layersOf(run: SurveyRun, visits: readonly Measurement[], layout: Layout) {
  const layers = new Map<string, Layer>()

  for (const visit of visits) {
    const place = layout.places.get(Number(visit.frame))
    const latest = new Map(run.framesBeside(visit).map((frame) => [keyOf(frame), frame]))

    for (const [key, frame] of latest) {
      const layer: Layer = layers.get(key) ?? {
        frames: [],
        layout: { ...layout, places: new Map() },
      }
      layers.set(key, layer)
      layer.frames.push(frame)
      if (place) layer.layout.places.set(frame.id, place)
    }
  }
  return layers
}

function keyOf({ index }: FrameRecord): string {
  return `${index.channel} ${index.plane}`
}

async function stitchLayer(run: SurveyRun, { frames, layout }: Layer, round: number) {
  const { site: _, ...index } = frames[0]?.index ?? {}
  const channel = frames[0]?.labels.channel
  const labels = { round, ...(channel !== undefined && { channel }) }
  const stitching: Stitching = {
    flatten: run.input.flatten ?? true,
    read: (tile, channel, into) => run.readInto(tile.id, channel, into),
  }

  const note = { source: 'stitch', labels, index: { ...index, round: round - 1 } }
  const kept = await run.keep(() => stitch(tilesOf(frames), layout, stitching), note)

  const { shading } = kept.settings
  return { stitched: kept.id, ...(typeof shading === 'number' && { shading }) }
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
