import type { Point } from '../../../common/frames/frame.ts'
import { defineAssisted } from '../../assistant/assisted-workflow.ts'
import { describeImage } from '../../executor/image-source.ts'
import { unitOfPlaces } from '../../executor/lab-imager.ts'
import { done, next } from '../../tasks/workflow.ts'
import { prepareExample } from './by-example.ts'
import { finish } from './finish.ts'
import { bestHit } from './leads.ts'
import { barsOf, recordedHits } from './look.ts'
import { tilesOf, zoomsFor } from './passes.ts'
import { searchEstimate, searchGrant } from './search-grant.ts'
import { type Ground, groundOf, stageOf } from './search-ground.ts'
import { SearchInput, type SearchRun } from './search-input.ts'
import { SearchState } from './search-state.ts'
import { FINE_PASS, searchTile, takeSecondLook } from './search-steps.ts'

export const roiSearch = defineAssisted({
  name: 'roi-search',
  description:
    'Searches an area for a feature, given an image or a description of it, and ends centred on ' +
    'it. Can also list every place where it occurs.',
  version: 1,
  input: SearchInput,
  state: SearchState.nullable(),
  title: ({ target }) => `Find ${target.description ?? describeImage(target.image ?? '')}`,
  grant: searchGrant,
  estimate: searchEstimate,
  images: ({ target }) => (target.image === undefined ? [] : [target.image]),
  needsModel: ({ target }) => target.description !== undefined,
  start: () => null,

  presentation({ imager }, lab) {
    const place = unitOfPlaces(lab.imager(imager))
    return {
      units: { x: place, y: place, sites: place, score: '', coverage: 'share' },
      summary: 'Best match at {x}, {y}',
      frames: { role: 'aid' },
    }
  },

  async step(state, run) {
    const ground = groundOf(run.input, run.lab)
    if (!state) return next(await begin(run, ground), { label: 'Ready to search', progress: 0 })

    const search = { ...state, hits: recordedHits(run) }
    const bars = barsOf(run.input, search)
    const isSure = !run.input.all && (bestHit(search)?.score ?? 0) >= bars.sure
    if (isSure || search.acquisitions >= ground.budget) {
      return done(await finish(run, ground, search))
    }

    const tiles = tilesOf(ground, search)
    const tile = tiles[search.pass.searched]
    const [lead] = search.leads

    if (lead && (!tile || run.input.all || lead.score >= bars.promising)) {
      return takeSecondLook(run, ground, search, lead)
    }
    if (tile) return searchTile(run, ground, search, tile)

    if (search.pass.zoom === 1 || search.hits.length > 0) {
      return done(await finish(run, ground, search))
    }
    return next({ ...state, pass: FINE_PASS }, { label: 'Searching again, finely', progress: 0 })
  },
})

async function begin(run: SearchRun, ground: Ground): Promise<SearchState> {
  const { image } = run.input.target
  const { example, zoom } =
    image === undefined
      ? { example: null, zoom: 1 }
      : await prepareExample(run, ground, image, zoomsFor(run.input, ground))

  return {
    example,
    start: await startOf(run, ground),
    pass: { ...FINE_PASS, zoom },
    leads: [],
    dismissed: [],
    acquisitions: 0,
    latest: null,
  }
}

/** Where the stage is, or else the middle of the area. */
async function startOf(run: SearchRun, { imager, area }: Ground): Promise<Point> {
  const start = { x: (area.x[0] + area.x[1]) / 2, y: (area.y[0] + area.y[1]) / 2 }
  for (const { axis, parameter } of stageOf(imager)) {
    start[axis] = Number(await run.position(parameter.id))
  }
  return start
}
