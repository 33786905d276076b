import { InputError } from '../../../common/errors.ts'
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

/** One channel and plane of a round: its tiles, by site. */
type Layer = Map<number, FrameRecord>

/**
 * Stitches the tiles of the `count` visits before this step. A mosaic that can't be made or trusted is
 * marked, and the survey goes on: its tiles are all stored.
 */
export async function stitchRound(run: SurveyRun, count: number, round: number): Promise<Mosaic> {
  const visits = Array.from({ length: count }, (_, index) => run.recorded(SERIES, count - index))
  const { lead, others } = layersOf(
    run,
    visits.filter((visit) => visit !== undefined),
  )
  const mosaic = await mosaicOf(run, lead, others, round)

  const { stitched, overlaps = null, matched = null, warning = null } = mosaic
  const counts = { tiles: lead.size, overlaps, matched }
  run.record({
    series: 'stitch',
    position: [{ name: 'round', unit: '', value: round }],
    values: Object.entries(counts).map(([name, value]) => ({ name, unit: '', value })),
    frame: stitched,
    mark: warning,
  })
  return mosaic
}

/** The `lead` is the one that was focused and measured, if this round has that. */
function layersOf(run: SurveyRun, visits: readonly Measurement[]) {
  const keyOf = ({ index }: FrameRecord) => `${index.channel} ${index.plane}`
  const layers = new Map<string, Layer>()

  for (const [order, visit] of visits.entries()) {
    for (const frame of visit.frame === null ? [] : run.framesBeside(visit)) {
      const layer: Layer = layers.get(keyOf(frame)) ?? new Map()
      layers.set(keyOf(frame), layer.set(frame.index.site ?? order, frame))
    }
  }

  const measured = visits.find(({ frame, values }) => frame !== null && values[0]?.value !== null)
  const all = [...layers.values()]
  const lead = measured ? layers.get(keyOf(run.frame(Number(measured.frame)))) : all[0]
  return { lead: lead ?? (new Map() as Layer), others: all.filter((layer) => layer !== lead) }
}

/** The tiles are registered once. Each channel and plane is then a mosaic of the same layout. */
async function mosaicOf(
  run: SurveyRun,
  lead: Layer,
  others: readonly Layer[],
  round: number,
): Promise<Mosaic> {
  if (lead.size === 0) return { stitched: null, warning: 'No tile was taken.' }

  try {
    const tiles = tilesOf([...lead.values()])
    const channel = Math.max(tiles[0].channels.indexOf(frameChannelOf(run.input) ?? ''), 0)
    const fit = await run.analyse(() => {
      return fitTiles(tiles, (tile, into) => run.readInto(tile.id, channel, into))
    })

    const layout = layOut(tiles, fit.corrections)
    for (const layer of others) await stitchLayer(run, layer, alike(layout, lead, layer), round)
    const shown = await stitchLayer(run, lead, layout, round)

    const { overlaps, matched } = fit
    return { ...shown, overlaps, matched, ...warningOf(fit, run.input.imager) }
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    return { stitched: null, warning: error.message }
  }
}

/** The lead's layout, for the tiles of another layer. */
function alike(layout: Layout, lead: Layer, layer: Layer): Layout {
  const places = [...layer].flatMap(([site, { id }]) => {
    const place = layout.places.get(Number(lead.get(site)?.id))
    return place ? [[id, place] as const] : []
  })
  return { ...layout, places: new Map(places) }
}

async function stitchLayer(run: SurveyRun, layer: Layer, layout: Layout, round: number) {
  const frames = [...layer.values()]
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
