import type { Point } from '../../common/frames/frame.ts'
import { seededRandom } from '../../common/random.ts'
import type { CameraFlaws } from './camera-flaws.ts'
import type { MicroscopeOptions } from './options.ts'

/** The ways in which the microscope falls short of an ideal one. Lengths are in um. */
export type Effects = {
  readonly seed: number
  /** How long a short move takes. */
  readonly travelMs: number
  readonly backlash: number
  readonly bestFocus: number
  /** The blur's standard deviation for each um of defocus. */
  readonly blur: number
  readonly blurShape: 'gaussian' | 'disc'
  /** How far the image moves for each um of z above the best focus. */
  readonly focusShift: Point
  /** How far the image moves in a simulated second. */
  readonly drift: Point
  /** 1 is the noise of counting photons. */
  readonly noise: number
  /** The share of the detector's pixels that are stuck at full scale. */
  readonly hotPixels: number
  /** A multiple of the rate at which the dyes fade in the light. */
  readonly bleaching: number
  readonly flaws: CameraFlaws
  /** How many exposures the camera holds back. */
  readonly lag: number
}

/** Default lengths follow the default field's `step`, so that they suit a sample of any scale. */
export function effectsOf(options: MicroscopeOptions, step: number): Effects {
  return {
    seed: options.seed,
    travelMs: options.travelMs ?? 150,
    backlash: options.backlash ?? 0.5 * step,
    bestFocus: options.bestFocus ?? seededRandom(options.seed, 'focus').between(3, 5),
    blur: options.blur ?? 0.5 * step,
    blurShape: options.blurShape,
    focusShift: options.focusShift ?? { x: 0.3 * step, y: -0.2 * step },
    drift: options.drift ?? { x: 0.02 * step, y: 0.01 * step },
    noise: options.noise ?? 1,
    hotPixels: options.hotPixels ?? 1e-4,
    bleaching: options.bleaching ?? 1,
    flaws: {
      dust: options.dust ?? 0,
      fieldStop: options.fieldStop ?? 0,
      vignetting: options.vignetting ?? 0,
      pixelPattern: options.pixelPattern ?? 0,
      linePattern: options.linePattern ?? 0,
      bayer: options.bayer ?? false,
    },
    lag: options.lag ?? 0,
  }
}
