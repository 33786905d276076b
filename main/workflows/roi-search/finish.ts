import type { Point } from '../../../common/frames/frame.ts'
import { distance } from '../../../common/frames/geometry.ts'
import type { JsonObject } from '../../../common/json.ts'
import { isWithin } from '../../executor/limits.ts'
import { bestHit } from './leads.ts'
import { tilesOf } from './passes.ts'
import { type Ground, nearestCentre, stageOf } from './search-ground.ts'
import type { SearchRun } from './search-input.ts'
import type { Search } from './search-state.ts'

/** Goes to the best hit, or back to the start if there is none, and gives the result. */
export async function finish(run: SearchRun, ground: Ground, search: Search): Promise<JsonObject> {
  const best = bestHit(search)
  const isImaged = best !== undefined && (await centreOn(run, ground, search, best))
  if (!best) await goBack(run, ground)

  return {
    found: best !== undefined,
    x: best?.x ?? null,
    y: best?.y ?? null,
    score: best?.score ?? null,
    frame: best?.frame ?? null,
    acquisitions: search.acquisitions + Number(isImaged),
    coverage: coverageOf(ground, search),
    ...(run.input.all && { sites: search.hits.map(({ x, y }) => ({ x, y })) }),
  }
}

/** Returns whether it took an image, which is the only way to move an imager with no axes. */
async function centreOn(run: SearchRun, ground: Ground, search: Search, hit: Point) {
  const { imager, field, budget } = ground
  const centre = nearestCentre(ground, hit)
  const stage = stageOf(imager)
  for (const { axis, parameter } of stage) await run.set(parameter.id, centre[axis])

  const isThere =
    stage.length > 0 || (search.latest && distance(search.latest, centre) <= field.step)
  if (isThere || search.acquisitions >= budget) return false

  await run.acquire(imager.name, { ...centre, ...field }, { look: 'centred' })
  return true
}

/** A stage that began outside its limits may not go back there. */
async function goBack(run: SearchRun, { imager }: Ground): Promise<void> {
  for (const { parameter } of stageOf(imager)) {
    const origin = Number(run.origin(parameter.id))
    if (!parameter.limits || isWithin(origin, parameter.limits)) await run.set(parameter.id, origin)
  }
}

/** The share of the area that the last pass searched. A coarse pass with no hit rules out nothing. */
function coverageOf(ground: Ground, search: Search): number {
  const { zoom, view, searched } = search.pass
  if (!view || (zoom !== 1 && search.hits.length === 0)) return 0

  // A camera that shows less than the field can't see all the way to the limits.
  const { area, centres } = ground
  const reachable = (axis: keyof Point, length: number) => {
    const low = Math.max(area[axis][0], centres[axis][0] - length / 2)
    const high = Math.min(area[axis][1], centres[axis][1] + length / 2)
    return Math.max(high - low, 0) / (area[axis][1] - area[axis][0])
  }
  const share = searched / tilesOf(ground, search).length
  return Number((share * reachable('x', view.width) * reachable('y', view.height)).toFixed(4))
}
