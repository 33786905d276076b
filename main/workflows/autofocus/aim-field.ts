/** If all that there is to focus on lies at the field's border, the search begins again, aimed at it. */
import type { Point } from '../../../common/frames/frame.ts'
import { centrePixelOf, distance, pixelToStage } from '../../../common/frames/geometry.ts'
import { borderFeatureOf } from '../../analysis/focus/border-feature.ts'
import { lowestOf } from '../../analysis/focus/scores.ts'
import type { FocusRun, FocusState } from './focus-state.ts'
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
  { method, looks }: FocusState,
): Promise<Point | null> {
  const { channel } = run.input
  const scored = looks.flatMap(({ frame, score }) => (score ? { frame, ...score } : []))
  const look = lowestOf(scored) ?? looks.at(-1)
  const frame = look && run.frame(look.frame)
  if (method !== 'sharpness' || !frame?.geometry) return null

  const pixel = await run.analyse(async (load) => borderFeatureOf(await load(frame.id, channel)))
  if (!pixel) return null

  const to = pixelToStage(frame.geometry, pixel)
  const from = pixelToStage(frame.geometry, centrePixelOf(frame))
  return { x: to.x - from.x, y: to.y - from.y }
}
