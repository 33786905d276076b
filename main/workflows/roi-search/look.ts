/** One look: an image, and where in it the target seems to be. */
import type { Point } from '../../../common/frames/frame.ts'
import { centrePixelOf, distance, pixelToStage } from '../../../common/frames/geometry.ts'
import { AXES } from '../../executor/lab-imager.ts'
import { isWithin } from '../../executor/limits.ts'
import type { FrameRecord } from '../../store/records.ts'
import { askModel, MODEL_BARS } from './by-description.ts'
import { exampleBars, matchExample, radiusOf } from './by-example.ts'
import type { PlacedRecord } from './footprint.ts'
import type { Bars } from './leads.ts'
import type { Ground } from './search-ground.ts'
import type { SearchInput, SearchRun } from './search-input.ts'
import type { Search, Sighting } from './search-state.ts'

/** What a frame shows of the target, best first. A sighting outside the area doesn't count. */
export async function sightingsIn(
  run: SearchRun,
  { area, field }: Ground,
  search: Search,
  look: { readonly frame: PlacedRecord; readonly isSecond: boolean },
): Promise<Sighting[]> {
  const { example } = search
  const sightings = example
    ? await matchExample(
        run,
        example,
        { ...look, witnesses: witnessesOf(run, search, look.frame) },
        field.step,
      )
    : await askModel(run, look.frame, look.isSecond)

  const isInArea = (point: Point) =>
    AXES.every((axis) => {
      const [low, high] = area[axis]
      return isWithin(point[axis], [low - field.step, high + field.step])
    })
  return sightings.filter(isInArea).sort((a, b) => b.score - a.score)
}

/** The latest two tiles that were taken elsewhere than `frame`, with the same pixels. */
function witnessesOf(run: SearchRun, search: Search, frame: PlacedRecord): FrameRecord[] {
  const { example, tiles = [] } = search
  const isWitness = (tile: PlacedRecord) =>
    tile.width === frame.width &&
    tile.height === frame.height &&
    example !== null &&
    distance(centreOf(tile), centreOf(frame)) > radiusOf(example, frame)
  return tiles
    .map((id) => placed(run.frame(id)))
    .filter(isWitness)
    .slice(-2)
}

export function centreOf(frame: PlacedRecord): Point {
  return pixelToStage(frame.geometry, centrePixelOf(frame))
}

export function barsOf({ minScore }: SearchInput, { example }: Search): Bars {
  const usual = example ? exampleBars(example) : MODEL_BARS
  const hit = minScore ?? usual.hit

  return {
    lead: Math.min(usual.lead, hit),
    promising: Math.min(usual.promising, hit),
    hit,
    sure: example ? Math.max(usual.sure, hit) : hit,
  }
}

export function placed(frame: FrameRecord): PlacedRecord {
  const { geometry, source } = frame
  if (geometry) return { ...frame, geometry }
  throw new Error(`${source}: its frames have no scale, so nothing in them has a position.`)
}

export function recordPoint(
  run: SearchRun,
  series: 'search' | 'hits',
  point: Pick<Sighting, 'x' | 'y' | 'score' | 'frame'>,
): void {
  const { axes, driver } = run.lab.imager(run.input.imager)
  const position = AXES.map((axis) => {
    return { name: axes?.[axis].id ?? axis, unit: driver.unit, value: point[axis] }
  })
  const values = [{ name: 'score', unit: '', value: point.score }]
  run.record({ series, position, values, frame: point.frame })
}

export function recordedHits(run: SearchRun): Sighting[] {
  return run.measurements('hits').map(({ position: [x, y], values: [score], frame }) => ({
    x: Number(x?.value),
    y: Number(y?.value),
    score: Number(score?.value),
    radius: 0,
    frame: Number(frame),
  }))
}
