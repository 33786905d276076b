import type { Point } from '../../common/frames/frame.ts'
import type { Blur } from './blur.ts'
import type { Detector } from './detector.ts'
import type { Effects } from './effects.ts'
import { type Fluorescence, fluorescenceOf } from './fluorescence.ts'
import type { Exposure, State } from './state.ts'

/** All that decides how the sample looks in one exposure. */
export type View = {
  /** Where the sample's centre appears, in stage coordinates. */
  readonly offset: Point
  readonly blur: Blur
  readonly detector: Detector
  /** If set, the cells are seen by one of their dyes, in place of the pattern. */
  readonly fluorescence?: Fluorescence | undefined
}

export function viewOf(state: State, effects: Effects, hasBeam = true): View {
  const defocus = state.z.carriage - effects.bestFocus

  const offsetAlong = (axis: 'x' | 'y') => {
    const lag = state[axis].motor - state[axis].carriage
    const shift = state.channel === 'Pattern' ? effects.focusShift[axis] * defocus : 0
    return lag + shift + (effects.drift[axis] * state.clockMs) / 1000
  }

  return {
    offset: { x: offsetAlong('x'), y: offsetAlong('y') },
    blur: { shape: effects.blurShape, sigma: effects.blur * Math.abs(defocus) },
    fluorescence: fluorescenceOf(state, effects),
    detector: {
      litMs: hasBeam && state.shutterOpen ? state.exposureMs : 0,
      noise: effects.noise,
      hotPixels: effects.hotPixels,
      flaws: effects.flaws,
      seed: effects.seed,
      frameNumber: state.frames,
    },
  }
}

/** What was seen in an `earlier` exposure, for a frame whose grid is where the stage is now. */
export function lateViewOf(earlier: Exposure, state: State, effects: Effects): View {
  const view = viewOf({ ...state, ...earlier }, effects, earlier.hasBeam)
  const offsetAlong = (axis: 'x' | 'y') =>
    view.offset[axis] + (state[axis].motor - earlier[axis].motor)

  return { ...view, offset: { x: offsetAlong('x'), y: offsetAlong('y') } }
}
