/** What a survey will cost, and what its approval card should say besides. */
import { roughDuration } from '../../../common/duration.ts'
import { isJsonObject, type Json } from '../../../common/json.ts'
import { counted } from '../../../common/text/counted.ts'
import { checkMosaicSize, storedPixelsOf } from '../../analysis/stitch/stitch.ts'
import { bytesPerPixelOf } from '../../executor/disk-room.ts'
import { agrees, formatReading } from '../../executor/lab-parameter.ts'
import { snapshotOf } from '../../executor/snapshot.ts'
import { MINUTE_MS } from '../../executor/tool.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import type { Call } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import { restingValueOf } from '../../tasks/conditions.ts'
import type { Estimate } from '../../tasks/declaration.ts'
import { estimateDisk, type Lab } from '../disk-space.ts'
import { describePlane } from './focus-plane.ts'
import { countExposures, countPasses, hasRoundsWithinSites, type Plan, planOf } from './plan.ts'
import { leftOutBy } from './settings.ts'
import { countSites, coverOf, expectedTile, pixelsAcross, type TileShape } from './sites.ts'
import { listedSites, type SurveyInput } from './survey-input.ts'
import { aidsPerSite, aidsToProbe, earlierCalls, type Timing, timingOf } from './timing.ts'

/** Also refuses a survey that can't fit on the disk, and a mosaic that is too large. */
export async function estimateSurvey(survey: SurveyInput, lab: Lab): Promise<Estimate> {
  const { toolbox, store } = lab
  const imager = toolbox.imager(survey.imager)
  const tile = expectedTile(survey, imager)
  const plan = planOf(survey, countSites(survey, coverOf(tile)))
  const images = countExposures(plan)
  const aids = countAids(survey, plan)

  const earlier = earlierCalls(store, `${imager.name}.acquire_image`)
  const size = fieldSizeOf(imager, survey.field)
  const alike = earlier.filter(({ sent }) => hasSize(sent, size))

  const timing = await timingOf(survey, lab, plan, alike)
  const disk = await diskFor(survey, { store, tile, images, aids, earlier, alike })
  const light = await describeLight(survey, toolbox)
  const overrun = describeOverrun(survey, timing)

  const places = `${counted(plan.sizes.site, survey.area ? 'tile' : 'site')} in ${counted(survey.times, 'round')}`
  const extra = aids > 0 ? `, or about ${images + aids} with tracking and focusing` : ''
  return {
    images,
    seconds: timing.total > 0 ? timing.total / 1000 : null,
    isLeastTime: timing.typical === undefined,
    bytes: disk.bytes,
    problems: [...overrun, ...(disk.mayNotFit ? [disk.line] : []), ...light.problems],
    lines: [
      `${places}: ${counted(images, 'image')}${extra}.`,
      describeTime(timing),
      ...overrun,
      disk.line,
      ...(await describeLeftOut(survey, toolbox)),
      ...describePlane(survey, toolbox),
      ...light.lines,
      ...light.problems,
    ],
  }
}

function countAids(survey: SurveyInput, plan: Plan): number {
  const sitesPerPass = hasRoundsWithinSites(plan) ? 1 : plan.sizes.site
  return countPasses(plan) * sitesPerPass * aidsPerSite(survey) + aidsToProbe(survey)
}

function hasSize(sent: Json, size: Readonly<Record<string, number>>): boolean {
  return isJsonObject(sent) && Object.entries(size).every(([key, value]) => sent[key] === value)
}

function describeTime({ total, typical, imagesTimed }: Timing): string {
  if (typical === undefined) {
    const least = total > 0 ? `at least ${roughDuration(total)}` : 'not known'
    return `Time: ${least}. Take one image of this size first for an estimate.`
  }

  const ground = `${counted(imagesTimed, 'earlier image')} of this size`
  return (
    `Time: about ${roughDuration(total)}, going by ${ground} at ${roughDuration(typical)} each. ` +
    'Longer moves and analysis add to it.'
  )
}

function describeOverrun(survey: SurveyInput, { longestRound, typical }: Timing): string[] {
  const every = Math.min(...[survey, ...(survey.later ?? [])].map((it) => it.every || Infinity))
  if (longestRound <= every * MINUTE_MS) return []

  const round = `${typical === undefined ? 'at least' : 'about'} ${roughDuration(longestRound)}`
  const interval = roughDuration(every * MINUTE_MS)
  return [
    `A round takes ${round}, so rounds will start late. It can't keep an interval of ${interval}.`,
  ]
}

async function describeLeftOut(survey: SurveyInput, lab: Toolbox): Promise<string[]> {
  const [site] = listedSites(survey)
  const lines = []

  for (const channel of survey.channels ?? []) {
    const ids = leftOutBy(channel, survey, lab).filter((id) => site?.set?.[id] === undefined)
    const present = await snapshotOf(ids.map((id) => lab.parameter(id)))

    for (const [id, value] of Object.entries(present)) {
      const now = formatReading(lab.parameter(id), value)
      lines.push(`${channel.name} gives no ${id}, so it has that as the run finds it, now ${now}.`)
    }
  }
  return lines
}

async function describeLight({ during = {} }: SurveyInput, lab: Toolbox) {
  const present = await snapshotOf(Object.keys(during).map((id) => lab.parameter(id)))
  const [lines, problems]: [string[], string[]] = [[], []]

  for (const [id, lit] of Object.entries(during)) {
    const parameter = lab.parameter(id)
    const resting = restingValueOf(lab, id, lit, present[id])
    const [on, off] = [lit, resting].map((value) => formatReading(parameter, value))

    if (agrees(parameter, resting, lit)) {
      problems.push(`${id} is ${on} already, and would stay so throughout. Turn it down first.`)
    } else
      lines.push(`${id} is ${on} for exposures, and ${off} between sites, in waits and at the end.`)
  }
  return { lines, problems }
}

interface Basis {
  readonly store: Store
  readonly tile: TileShape
  readonly images: number
  readonly aids: number
  readonly earlier: readonly Call[]
  readonly alike: readonly Call[]
}

function diskFor(survey: SurveyInput, basis: Basis) {
  const { store, tile, images, aids } = basis
  const [latest, latestAlike] = [basis.earlier, basis.alike].map(([call]) => {
    return call?.frames[0] === undefined ? undefined : store.frames.get(call.frames[0])
  })
  const depth = latest && bytesPerPixelOf(latest)

  // A camera's frames have their own size, whatever is asked.
  const { width, height } = latestAlike ?? tile
  const mosaics = (mosaicPixels(survey, tile) * images) / countSites(survey, coverOf(tile))
  const framesOf = (count: number) => [
    { pixels: count * width * height + mosaics, bytesPerPixel: depth },
  ]

  const run = { name: 'survey', input: survey }
  return estimateDisk(store, run, framesOf(images), framesOf(images + aids))
}

function mosaicPixels({ area, stitch }: SurveyInput, tile: TileShape): number {
  if (!area || !stitch) return 0

  // The outer tiles' centres span the area less one tile.
  const cover = coverOf(tile)
  const width = Math.max(area.x[1] - area.x[0] - cover.width, 0)
  const height = Math.max(area.y[1] - area.y[0] - cover.height, 0)
  const between = pixelsAcross({ width, height }, tile.matrix)

  const columns = Math.round(between.columns) + tile.width
  const rows = Math.round(between.rows) + tile.height
  checkMosaicSize(columns, rows)
  return storedPixelsOf(columns * rows)
}
