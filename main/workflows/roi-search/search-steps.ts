/** The two steps that take an image: searching a tile, and looking again at a lead. */
import type { Point } from '../../../common/frames/frame.ts'
import { distance } from '../../../common/frames/geometry.ts'
import { formatNumber } from '../../../common/frames/units.ts'
import { describeCentre } from '../../executor/tools/acquisition.ts'
import type { Size } from '../../tasks/grant-terms.ts'
import { next } from '../../tasks/workflow.ts'
import { type PlacedRecord, pitchOf, viewOf } from './footprint.ts'
import { withSecondLook, withSightings } from './leads.ts'
import { barsOf, centreOf, placed, recordPoint, sightingsIn } from './look.ts'
import { fieldOfPass, tilesOf } from './passes.ts'
import { type Ground, nearestCentre } from './search-ground.ts'
import type { SearchRun } from './search-input.ts'
import type { Pass, Search, Sighting } from './search-state.ts'

export const FINE_PASS: Pass = { zoom: 1, view: null, searched: 0 }

const TILES_REMEMBERED = 3

/** In a sighting's radii. */
const ASIDE = 1.1

export async function searchTile(run: SearchRun, ground: Ground, search: Search, tile: Point) {
  const taken = await acquireTile(run, ground, search.pass, tile)
  const acquisitions = search.acquisitions + 1
  if (!taken) {
    const label = `${ground.imager.name} gave no wider field`
    return checkpoint(ground, { ...search, pass: FINE_PASS, acquisitions }, label)
  }

  const frame = placed(taken)
  const sightings = await sightingsIn(run, ground, search, { frame, isSecond: false })
  const score = sightings[0]?.score ?? 0
  recordPoint(run, 'search', { ...tile, score, frame: frame.id })

  const pass = passAfter(ground, search, frame, tile)
  const seen = withSightings({ ...search, pass }, sightings, barsOf(run.input, search))
  const label = `${pass.zoom > 1 ? 'Coarse tile' : 'Tile'} at ${describeCentre(tile)}`
  const tiles = [...(search.tiles ?? []), frame.id].slice(-TILES_REMEMBERED)
  return checkpoint(ground, { ...seen, acquisitions, latest: tile, tiles }, label)
}

export async function takeSecondLook(
  run: SearchRun,
  ground: Ground,
  search: Search,
  lead: Sighting,
) {
  const centre = secondCentre(run, ground, search, lead)
  const field = { ...centre, ...ground.field }
  const frame = placed(await run.acquire(ground.imager.name, field, { look: 'second' }))

  const sightings = await sightingsIn(run, ground, search, { frame, isSecond: true })
  const seen = withSecondLook(search, lead, sightings, barsOf(run.input, search))
  const hit = seen.hits[search.hits.length]
  if (hit) recordPoint(run, 'hits', hit)

  const label = hit
    ? `Found at ${describeCentre(hit)}, score ${formatNumber(hit.score)}`
    : `Nothing new at ${describeCentre(lead)}`
  const acquisitions = search.acquisitions + 1
  return checkpoint(ground, { ...seen, acquisitions, latest: centre }, label)
}

/** On the lead, unless the only tile so far was too: dust is told by staying put as the stage moves. */
function secondCentre(run: SearchRun, ground: Ground, search: Search, lead: Sighting): Point {
  const centre = nearestCentre(ground, lead)
  const [only, another] = (search.tiles ?? []).map((id) => centreOf(placed(run.frame(id))))
  const reach = ASIDE * lead.radius
  if (!search.example || !only || another || distance(only, centre) > reach) return centre

  const [before, after] = [-reach, reach].map((by) => {
    return nearestCentre(ground, { x: only.x + by, y: only.y + by })
  })
  return [before, after].find((aside) => aside && distance(aside, only) > reach) ?? centre
}

/** Gives nothing if the imager turns down a coarse field, which the user didn't ask for. */
async function acquireTile(run: SearchRun, ground: Ground, { zoom }: Pass, tile: Point) {
  const { name } = ground.imager
  const field = { ...tile, ...fieldOfPass(ground, zoom) }
  if (zoom === 1) return run.acquire(name, field, { look: 'tile' })

  const labels = { look: 'coarse' }
  const { status, frames } = await run.attempt(`${name}.acquire_image`, field, { labels })
  return status === 'succeeded' ? run.frame(Number(frames[0])) : undefined
}

/** A pass's first frame shows what the imager really gives, and the tiles then follow that. */
function passAfter(ground: Ground, search: Search, frame: PlacedRecord, tile: Point): Pass {
  const { pass } = search
  if (pass.view) return { ...pass, searched: pass.searched + 1 }

  const asked = fieldOfPass(ground, pass.zoom)
  const view = viewOf(frame, tile)
  if (!(view.width > 0)) {
    throw new Error(`${frame.source}: the frame doesn't show ${describeCentre(tile)}, its centre.`)
  }

  if (isAbout(view, asked, pitchOf(frame))) {
    return { ...pass, view: { width: asked.width, height: asked.height }, searched: 1 }
  }
  return pass.zoom > 1 ? FINE_PASS : { ...pass, view, searched: 0 }
}

/** Whole pixels, and a stage that stops a little off its target, account for this much. */
function isAbout(view: Size, asked: Size, pixel: number): boolean {
  const isClose = (side: keyof Size) => {
    return Math.abs(view[side] - asked[side]) <= Math.max(1.5 * pixel, 0.02 * asked[side])
  }
  return isClose('width') && isClose('height')
}

function checkpoint(ground: Ground, search: Search, label: string) {
  const { hits, ...state } = search
  return next(state, { label, progress: search.pass.searched / tilesOf(ground, search).length })
}
