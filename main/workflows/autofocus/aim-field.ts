/** If all that there is to focus on lies at the field's border, the search begins again, aimed at it. */
import type { Point } from '../../../common/frames/frame.ts'
import { centrePixelOf, distance, pixelToStage } from '../../../common/frames/geometry.ts'
import { borderFeatureOf } from '../../analysis/focus/border-feature.ts'
import { lowestOf } from '../../analysis/focus/scores.ts'
import { analyseSample, binningOf } from './camera.ts'
import { type FocusRun, type FocusState, recordOf } from './focus-state.ts'
import { centreAt } from './follow-image.ts'

/** Sooner, every frame may be too blurred to show what else the field holds. */
const FEWEST_LOOKS = 4

const FEWEST_LEFT = 6
const MOST_AIMS = 2

export async function aimField(run: FocusRun, state: FocusState): Promise<FocusState> {
  const { acquisitions, looks, aims } = state
  const isAffordable = aims.length < MOST_AIMS && run.input.budget - acquisitions >= FEWEST_LEFT
  if (!isAffordable || looks.length < FEWEST_LOOKS) return state

  const aim = await towardBorderFeature(run, state)
  if (!aim) return state

  // The limits, or `follow: false`, may hold the field where it is.
  const unaimed = { ...state, looks: [] }
  const aimed = { ...unaimed, aims: [...aims, aim] }
  const [from, to] = [centreAt(run, unaimed, 0), centreAt(run, aimed, 0)]
  return distance(from, to) > Math.hypot(aim.x, aim.y) / 2 ? aimed : state
}

/** The move that would centre a feature on the border of the sharpest frame, or else the newest. */
export async function towardBorderFeature(
  run: FocusRun,
  { method, looks, camera }: FocusState,
): Promise<Point | null> {
  const scored = looks.flatMap((look) => (look.score ? { ...look, ...look.score } : []))
  const look = lowestOf(scored) ?? looks.at(-1)
  const frame = look && recordOf(run, look)
  if (method !== 'sharpness' || !look || !frame?.geometry) return null

  const offset = await analyseSample(run, camera, async (load) => {
    return borderFeatureOf(await load(look.frame))
  })
  if (!offset) return null

  const [binning, middle] = [binningOf(camera), centrePixelOf(frame)]
  const pixel = { x: middle.x + binning * offset.x, y: middle.y + binning * offset.y }
  const to = pixelToStage(frame.geometry, pixel)
  const from = pixelToStage(frame.geometry, middle)
  return { x: to.x - from.x, y: to.y - from.y }
}
