/** What a survey will cost, going by the images that this database already holds. */

import { roughDuration } from '../../../common/duration.ts'
import { isJsonObject, type Json } from '../../../common/json.ts'
import { medianOf } from '../../../common/numbers.ts'
import { counted } from '../../../common/text/counted.ts'
import { checkMosaicSize } from '../../analysis/stitch/stitch.ts'
import { bytesPerPixelOf } from '../../executor/disk-room.ts'
import type { LabImager } from '../../executor/lab-imager.ts'
import { MINUTE_MS } from '../../executor/tool.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import type { Call } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import { describeDisk, type Lab } from '../disk-space.ts'
import { countExposures, planOf } from './plan.ts'
import { countSites, coverOf, expectedTile, pixelsAcross, type TileShape } from './sites.ts'
import type { SurveyInput } from './survey-input.ts'

/** The images that a visit usually adds. */
const TO_FOCUS = 8
const TO_TRACK = 2

const CALLS_SEARCHED = 10_000
const CALLS_TIMED = 20

/** Also refuses a survey that can't fit on the disk, and a mosaic that can't fit in a frame. */
export async function estimateSurvey(
  survey: SurveyInput,
  { toolbox, store }: Lab,
): Promise<string[]> {
  const imager = toolbox.imager(survey.imager)
  const tile = expectedTile(survey, imager)
  const sites = countSites(survey, coverOf(tile))
  const images = countExposures(planOf(survey, sites))
  const aids = sites * ((survey.focus ? TO_FOCUS : 0) + (survey.track ? TO_TRACK : 0))
  const perRound = images / survey.times + aids

  const earlier = earlierImages(store, imager)
  const size = fieldSizeOf(imager, survey.field)
  const alike = earlier.filter(({ sent }) => hasSize(sent, size))

  const { area, times } = survey
  const places = `${counted(sites, area ? 'tile' : 'site')} in ${counted(times, 'round')}`
  const extra = aids > 0 ? `, or about ${perRound * times} with tracking and focusing` : ''
  return [
    `${places}: ${counted(images, 'image')}${extra}.`,
    ...describeTime(survey, perRound, alike),
    await describeFrames(survey, { store, tile, sites: images / times, perRound, earlier, alike }),
  ]
}

function earlierImages(store: Store, { name }: LabImager): Call[] {
  return store.calls.where(
    `id > (SELECT max(id) FROM calls) - ? AND tool = ? AND status = 'succeeded'
     ORDER BY id DESC LIMIT ?`,
    CALLS_SEARCHED,
    `${name}.acquire_image`,
    10 * CALLS_TIMED,
  )
}

function hasSize(sent: Json, size: Readonly<Record<string, number>>): boolean {
  return isJsonObject(sent) && Object.entries(size).every(([key, value]) => sent[key] === value)
}

function describeTime(survey: SurveyInput, perRound: number, alike: readonly Call[]): string[] {
  const { times, every = 0 } = survey
  const interval = every * MINUTE_MS
  const durations = alike
    .slice(0, CALLS_TIMED)
    .map((call) => Number(call.endedAt) - Number(call.startedAt))
  const typical = medianOf(durations)

  if (typical === undefined) {
    const least = interval > 0 ? `at least ${roughDuration((times - 1) * interval)}` : 'not known'
    return [`Time: ${least}. Take one image of this size first for an estimate.`]
  }

  const round = perRound * typical
  const total = (times - 1) * Math.max(round, interval) + round
  const ground = `${counted(durations.length, 'earlier image')} of this size`
  const time =
    `Time: about ${roughDuration(total)}, going by ${ground} at ${roughDuration(typical)} each. ` +
    'Longer moves, exposures and analysis add to it.'
  const overrun = `A round takes about ${roughDuration(round)}, so rounds will start late.`
  return interval > 0 && round > interval ? [time, overrun] : [time]
}

interface Basis {
  readonly store: Store
  readonly tile: TileShape
  readonly sites: number
  readonly perRound: number
  readonly earlier: readonly Call[]
  readonly alike: readonly Call[]
}

function describeFrames(survey: SurveyInput, basis: Basis): Promise<string> {
  const { store, tile, sites, perRound } = basis
  const [latest, latestAlike] = [basis.earlier, basis.alike].map(([call]) => {
    return call?.frames[0] === undefined ? undefined : store.frames.get(call.frames[0])
  })
  const depth = latest && bytesPerPixelOf(latest)

  // A camera's frames have their own size, whatever is asked.
  const { width, height } = latestAlike ?? tile
  const mosaic = mosaicPixels(survey, tile, depth ?? 1)
  const framesOf = (images: number) => [
    { pixels: survey.times * (images * width * height + mosaic), bytesPerPixel: depth },
  ]

  return describeDisk(store, { name: 'survey', input: survey }, framesOf(sites), framesOf(perRound))
}

function mosaicPixels({ area, stitch }: SurveyInput, tile: TileShape, depth: number): number {
  if (!area || !stitch) return 0

  // The outer tiles' centres span the area less one tile.
  const cover = coverOf(tile)
  const width = Math.max(area.x[1] - area.x[0] - cover.width, 0)
  const height = Math.max(area.y[1] - area.y[0] - cover.height, 0)
  const between = pixelsAcross({ width, height }, tile.matrix)

  const columns = Math.round(between.columns) + tile.width
  const rows = Math.round(between.rows) + tile.height
  checkMosaicSize(columns, rows, depth)
  return columns * rows
}
