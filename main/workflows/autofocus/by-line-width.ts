import { centrePixelOf, pixelSizeOf, pixelToStage } from '../../../common/frames/geometry.ts'
import { clutterOf } from '../../analysis/focus/clutter.ts'
import { planSearch } from '../../analysis/focus/search.ts'
import { fitProfile } from '../../analysis/profile/fit-profile.ts'
import type { Look } from './focus-state.ts'
import type { Method } from './method.ts'

/** The rise in squared width that counts as a depth of focus, as a share of the narrowest. */
const UNIT_OF_WIDTH = 0.4

/** A narrower feature falls between the points of the line, and its fitted width means little. */
const NARROWEST_POINTS = 1.5

/** A flat-topped spot, which no peak fits exactly, leaves about half of this. */
const MOST_CLUTTER = 0.05

/** Blurs add in squares, so the score is the squared width, in points of the line. */
export const byLineWidth: Method = {
  async judge(run, earlier, newest) {
    const { imager, channel } = run.input
    const { fit, clutter } = await run.analyse(async (load) => {
      const values = Array.from((await load(newest.frame, channel)).channels[0]?.pixels ?? [])
      const fit = await fitProfile([...values.keys()], values)
      return { fit, clutter: fit.shape === 'none' ? 0 : await clutterOf(values, fit) }
    })

    const frame = run.frame(newest.frame)
    const step = frame.geometry ? pixelSizeOf(frame.geometry).x : Number(frame.settings.step)
    const { unit } = run.lab.imager(imager).driver
    const plotted = { name: 'width', unit, value: fit.width && fit.width * step }
    if (fit.shape === 'none') {
      return { looks: [...earlier, { ...newest, score: null, seen: null }], plotted }
    }

    const width = Math.max(fit.width, NARROWEST_POINTS)
    const score = { value: width ** 2, error: 2 * width * Math.min(fit.widthError, width / 4) }
    const seen: Look['seen'] = frame.geometry && {
      ...pixelToStage(frame.geometry, { x: fit.centre, y: centrePixelOf(frame).y }),
      // A line may cross several features, so later fits must agree before the stage follows them.
      isSure: !earlier.some((look) => look.seen),
      error: Math.hypot(fit.centreError, 0.5, 0.05 * width) * step,
    }
    return { looks: [...earlier, { ...newest, score, seen, clutter }], plotted }
  },

  plan(looks, space) {
    const narrowest = Math.min(...looks.map(({ score }) => score?.value ?? Infinity))
    const unit = UNIT_OF_WIDTH * narrowest + NARROWEST_POINTS ** 2

    const probes = looks.map(({ at, score }) => {
      return { at, score: score && { value: score.value / unit, error: score.error / unit } }
    })
    return planSearch(probes, space)
  },

  async doubt(_run, { looks }) {
    if (looks.every(({ clutter = 0 }) => clutter < MOST_CLUTTER)) return undefined
    return 'The line crosses more than one feature. Choose a line across just one, or use images.'
  },
}
