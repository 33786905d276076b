import { centrePixelOf, pixelSizeOf, pixelToStage } from '../../../common/frames/geometry.ts'
import { type Comparison, compareFrames } from '../../analysis/focus/compare-frames.ts'
import { planSearch } from '../../analysis/focus/search.ts'
import { sharpnessOf } from '../../analysis/focus/sharpness.ts'
import type { FrameRecord } from '../../store/records.ts'
import { towardBorderFeature } from './aim-field.ts'
import type { FocusRun, Look } from './focus-state.ts'
import type { Method } from './method.ts'

type Taken = Pick<Look, 'at' | 'frame'>

/** The other scores' errors already hold that of the reference. */
const REFERENCE: Comparison = { score: { value: 0, error: 0 }, shift: { x: 0, y: 0, isSure: true } }

/** Every frame is scored against the sharpest so far, whose own score is 0. */
export const bySharpness: Method = {
  async judge(run, earlier, newest) {
    const { channel } = run.input
    const value = await run.analyse(async (load) => sharpnessOf(await load(newest.frame, channel)))
    const looks = await addLook(run, earlier, newest)
    return { looks, plotted: { name: 'sharpness', unit: '', value } }
  },

  plan: planSearch,

  async doubt(run, state) {
    if (!(await towardBorderFeature(run, state))) return undefined
    return 'All that the field shows is at its border. Centre the field on a feature.'
  },
}

async function addLook(run: FocusRun, earlier: readonly Look[], newest: Taken): Promise<Look[]> {
  const reference = earlier.find(({ score }) => score?.value === 0)
  const look = await compare(run, reference ?? newest, newest)
  if (!look.score || (reference && look.score.value >= 0)) return [...earlier, look]

  const looks: Look[] = []
  for (const each of earlier) looks.push(await compare(run, newest, each))
  return [...looks, lookOf(run, newest, REFERENCE)]
}

async function compare(run: FocusRun, reference: Taken, taken: Taken): Promise<Look> {
  const { channel } = run.input
  const comparison = await run.analyse(async (load) => {
    return compareFrames(await load(reference.frame, channel), await load(taken.frame, channel))
  })
  return lookOf(run, taken, comparison)
}

function lookOf(run: FocusRun, { at, frame }: Taken, comparison: Comparison): Look {
  return { at, frame, score: comparison.score, seen: whereSeen(run.frame(frame), comparison) }
}

/** Where this frame shows what is in the middle of the reference. */
function whereSeen(frame: FrameRecord, { score, shift }: Comparison): Look['seen'] {
  if (!frame.geometry || !score || !shift) return null

  const middle = centrePixelOf(frame)
  const place = pixelToStage(frame.geometry, { x: middle.x + shift.x, y: middle.y + shift.y })
  const errorPixels = 0.5 + 0.2 * Math.sqrt(Math.abs(score.value))
  return { ...place, isSure: shift.isSure, error: errorPixels * pixelSizeOf(frame.geometry).x }
}
