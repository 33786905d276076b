import { centrePixelOf, pixelSizeOf, pixelToStage } from '../../../common/frames/geometry.ts'
import { clutterOf } from '../../analysis/focus/clutter.ts'
import { binnedLine } from '../../analysis/focus/mosaic.ts'
import { inUnitsOf, type Probe } from '../../analysis/focus/scores.ts'
import { planSearch } from '../../analysis/focus/search.ts'
import { fitProfile } from '../../analysis/profile/fit-profile.ts'
import { type FocusRun, type Look, recordOf, type Taken } from './focus-state.ts'
import type { Method } from './method.ts'

/** The rise in squared width that counts as a depth of focus, as a share of the narrowest. */
const UNIT_OF_WIDTH = 0.4

/** A narrower feature falls between the points of the line, and its fitted width means little. */
const NARROWEST_POINTS = 1.5

/** A flat-topped spot, which no peak fits exactly, leaves about half of this. */
const MOST_CLUTTER = 0.05

/** Blurs add in squares, so the score is the squared width, in points of the line. */
export const byLineWidth: Method = {
  async judge(run, _camera, earlier, added) {
    const looks = [...earlier]
    for (const taken of added) looks.push(await fitLook(run, looks, taken))
    return looks
  },

  async plot(run, { looks }, frame) {
    const { unit } = run.lab.imager(run.input.imager).driver
    const width = looks.find((look) => look.frame === frame)?.width
    return { name: 'width', unit, value: width ?? null }
  },

  plan: (looks, space) => planSearch(inDepths(looks), space),

  history: (looks) => ({ probes: inDepths(looks), humps: 0 }),

  async doubt(_run, { looks }) {
    if (looks.every(({ clutter = 0 }) => clutter < MOST_CLUTTER)) return undefined
    return 'The line crosses more than one feature. Choose a line across just one, or use images.'
  },
}

async function fitLook(run: FocusRun, earlier: readonly Look[], taken: Taken): Promise<Look> {
  const { fit, clutter, binning } = await run.analyse(async (load) => {
    const { channels } = await load(taken.frame, run.input.channel)
    const raw = Array.from(channels[0]?.pixels ?? [])
    const values = binnedLine(raw) ?? raw
    const fit = await fitProfile([...values.keys()], values)
    const clutter = fit.shape === 'none' ? 0 : await clutterOf(values, fit)
    return { fit, clutter, binning: values === raw ? 1 : 2 }
  })
  if (fit.shape === 'none') return { ...taken, score: null, seen: null }

  const frame = recordOf(run, taken)
  const step = frame.geometry ? pixelSizeOf(frame.geometry).x : Number(frame.settings.step)
  const width = binning * Math.max(fit.width, NARROWEST_POINTS)
  const score = {
    value: width ** 2,
    error: 2 * width * Math.min(binning * fit.widthError, width / 4),
  }
  const seen = frame.geometry && {
    ...pixelToStage(frame.geometry, {
      x: binning * (fit.centre + 0.5) - 0.5,
      y: centrePixelOf(frame).y,
    }),
    // A line may cross several features, so later fits must agree before the stage follows them.
    isSure: !earlier.some((look) => look.seen),
    error: Math.hypot(binning * fit.centreError, 0.5, 0.05 * width) * step,
  }
  return { ...taken, score, seen, clutter, width: binning * fit.width * step }
}

function inDepths(looks: readonly Look[]): Probe[] {
  const narrowest = Math.min(...looks.map(({ score }) => score?.value ?? Infinity))
  return inUnitsOf(UNIT_OF_WIDTH * narrowest + NARROWEST_POINTS ** 2, looks)
}
