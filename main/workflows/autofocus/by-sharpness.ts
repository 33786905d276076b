import { centrePixelOf, pixelSizeOf, pixelToStage } from '../../../common/frames/geometry.ts'
import { type Comparison, compareFrames } from '../../analysis/focus/compare-frames.ts'
import { humpsIn } from '../../analysis/focus/lag.ts'
import { planSearch } from '../../analysis/focus/search.ts'
import { sharpnessOf } from '../../analysis/focus/sharpness.ts'
import { towardBorderFeature } from './aim-field.ts'
import { analyseSample, binningOf, litOf } from './camera.ts'
import { type Camera, type FocusRun, type Look, recordOf, type Taken } from './focus-state.ts'
import type { Method } from './method.ts'

/** The other scores' errors already hold that of the reference. */
const REFERENCE: Comparison = { score: { value: 0, error: 0 }, shift: { x: 0, y: 0, isSure: true } }

const FEWEST_FOR_TWO_FOCI = 5

/** Every frame is scored against the sharpest so far, whose own score is 0. */
export const bySharpness: Method = {
  async judge(run, camera, earlier, added) {
    // With the likeliest reference first, each frame is compared only once.
    const detailOf = ({ appearance }: Taken) => appearance?.detail ?? 0
    let looks = [...earlier]
    for (const taken of added.toSorted((a, b) => detailOf(b) - detailOf(a))) {
      looks = await addLook(run, camera, looks, taken)
    }
    return looks.sort((a, b) => a.frame - b.frame)
  },

  async plot(run, _state, frame) {
    const value = await run.analyse(async (load) =>
      sharpnessOf(await load(frame, run.input.channel)),
    )
    return { name: 'sharpness', unit: '', value }
  },

  plan: planSearch,

  history: (probes) => ({ probes, humps: 0 }),

  async doubt(run, state) {
    if (await towardBorderFeature(run, state)) {
      return 'All that the field shows is at its border. Centre the field on a feature.'
    }

    // Through such a camera, a transparent sample may go unrecognised. Its focus is between the two.
    if (run.input.method || !state.camera.backdrop || !hasTwoFoci(state.looks)) return undefined
    return 'The image is sharp in two places. If the sample is transparent, use min-contrast.'
  },
}

/** A frame without the beam would part one focus into two. */
function hasTwoFoci(looks: readonly Look[]): boolean {
  const lit = litOf(looks)
  return humpsIn(lit) > 0 && lit.filter(({ score }) => score).length >= FEWEST_FOR_TWO_FOCI
}

async function addLook(run: FocusRun, camera: Camera, earlier: readonly Look[], newest: Taken) {
  const reference = earlier.find(({ score }) => score?.value === 0)
  const look = await compare(run, camera, reference ?? newest, newest)
  if (!look.score || (reference && look.score.value >= 0)) return [...earlier, look]

  const looks: Look[] = []
  for (const each of earlier) looks.push(await compare(run, camera, newest, each))
  return [...looks, lookOf(run, camera, newest, REFERENCE)]
}

async function compare(run: FocusRun, camera: Camera, reference: Taken, taken: Taken) {
  const comparison = await analyseSample(run, camera, async (load) => {
    return compareFrames(await load(reference.frame), await load(taken.frame))
  })
  return lookOf(run, camera, taken, comparison)
}

/** `seen` is where this frame shows what is in the middle of the reference. */
function lookOf(run: FocusRun, camera: Camera, taken: Taken, comparison: Comparison): Look {
  const { shift } = comparison
  const binning = binningOf(camera)
  const score = comparison.score && {
    ...comparison.score,
    pixel: (comparison.score.pixel ?? 1) / binning ** 2,
  }
  const frame = recordOf(run, taken)
  if (!frame.geometry || !score || !shift) return { ...taken, score, seen: null }

  const middle = centrePixelOf(frame)
  const pixel = { x: middle.x + binning * shift.x, y: middle.y + binning * shift.y }
  const errorPixels = binning * (0.5 + 0.2 * Math.sqrt(Math.abs(score.value)))
  const error = errorPixels * pixelSizeOf(frame.geometry).x
  const seen = { ...pixelToStage(frame.geometry, pixel), isSure: shift.isSure, error }
  return { ...taken, score, seen }
}
