import type { Json } from '../../../common/json.ts'
import { contrastOf } from '../../analysis/focus/contrast.ts'
import { flatFieldOf, flattened } from '../../analysis/focus/flat-field.ts'
import { NO_SHIFT } from '../../analysis/focus/image-shift.ts'
import { isReversed } from '../../analysis/focus/reversal.ts'
import { lowestOf, scoredOf } from '../../analysis/focus/scores.ts'
import { humpsOf, inDepths, planValleySearch } from '../../analysis/focus/valley.ts'
import { analyseSample, type LoadSample, litOf } from './camera.ts'
import type { Camera, FocusRun, FocusState, Look, Taken } from './focus-state.ts'
import type { Method } from './method.ts'

const FRAMES_FOR_A_FLAT_FIELD = 8

/** As a share of the way from the most blurred frame to the sharpest. */
const SOME_DETAIL = 0.45

export const byContrast: Method = {
  /** Every new frame tells more of the flat field, so all are judged again. */
  async judge(run, camera, earlier, added) {
    const looks = [...earlier, ...added]
    const scores = await analyseFlat(run, camera, looks, async (load) => {
      const scores = []
      for (const { frame } of looks) scores.push(await contrastOf(await load(frame)))
      return scores
    })
    return looks.map((look, index) => ({ ...look, score: scores[index] ?? null, seen: null }))
  },

  async plot(run, { camera: { isMosaic } }, frame) {
    const score = await analyseSample(run, { isMosaic }, async (load) =>
      contrastOf(await load(frame)),
    )
    return { name: 'contrast', unit: '', value: score && Math.sqrt(Math.max(score.value, 0)) }
  },

  plan: planValleySearch,

  history: (looks) => ({ probes: inDepths(looks), humps: 2 }),
}

/** Changes method, if none was asked for and the sample fades and then comes back reversed. */
export async function turnToContrast(
  run: FocusRun,
  state: FocusState,
): Promise<FocusState | undefined> {
  if (run.input.method || state.method === 'min-contrast') return undefined

  const looks = await byContrast.judge(run, state.camera, [], state.looks)
  const humps = humpsOf(looks) ?? []
  const [left, right] = humps.map((hump) => looks.find(({ at }) => at === hump))
  if (!left || !right || !sharpensOnBothSides(looks, left, right)) return undefined

  const reverses = await analyseFlat(run, state.camera, looks, async (load) => {
    return isReversed(await load(left.frame), await load(right.frame))
  })
  return reverses ? { ...state, method: 'min-contrast', looks, imageShift: NO_SHIFT } : undefined
}

/** Far from focus, a field that has moved can also make a valley, between frames that are all blurred. */
function sharpensOnBothSides(looks: readonly Look[], left: Look, right: Look): boolean {
  const detailsWithin = (from: number, to: number) =>
    litOf(looks).flatMap(({ at, appearance }) =>
      at >= from && at <= to && appearance ? appearance.detail : [],
    )
  const between = scoredOf(looks).filter(({ at }) => at >= left.at && at <= right.at)
  const floor = Number(lowestOf(between)?.at)

  const [below, above] = [detailsWithin(-Infinity, floor), detailsWithin(floor, Infinity)]
  const least = Math.min(...below, ...above)
  const peaks = [below, above].map((details) => Math.max(...details) - least)
  return !(Math.min(...peaks) < SOME_DETAIL * Math.max(...peaks))
}

/** As `analyseSample`, by a flat field from frames that are spread over the range. */
function analyseFlat<Result extends Json>(
  run: FocusRun,
  { isMosaic }: Camera,
  looks: readonly Taken[],
  work: (load: LoadSample) => Promise<Result>,
): Promise<Result> {
  const lit = litOf(looks).sort((a, b) => a.at - b.at)
  const stride = Math.ceil(lit.length / FRAMES_FOR_A_FLAT_FIELD)
  const spread = lit.filter((_, index) => index % stride === 0)

  return analyseSample(run, { isMosaic }, async (load) => {
    const flat = await flatFieldOf(await Promise.all(spread.map(({ frame }) => load(frame))))
    return work(flat ? async (frame) => flattened(await load(frame), flat) : load)
  })
}
