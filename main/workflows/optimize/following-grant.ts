import { InputError } from '../../../common/errors.ts'
import { clamp } from '../../../common/numbers.ts'
import type { Range } from '../../../instruments/contract.ts'
import { AXES, type Axis, aim } from '../../executor/lab-imager.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import type { GrantTerm } from '../../store/records.ts'
import { sets } from '../../tasks/grant-terms.ts'
import { exposureOf } from '../image-measure.ts'
import { isImageMeasure } from '../measure.ts'
import { planSearch } from '../track/search-plan.ts'
import { trackGrant } from '../track/track-grant.ts'
import type { OptimizeInput, Tracking } from './optimize-input.ts'

/**
 * The terms for a reference and `searches` runs of `track`, with the measure's own term widened to
 * follow. All cover one area, since a call spends the first term that fits it.
 */
export async function followingGrant(
  { parameters, measure }: OptimizeInput,
  lab: Toolbox,
  { track, searches, measuring }: { track: Tracking; searches: number; measuring: GrantTerm },
): Promise<GrantTerm[]> {
  const imager = lab.imager(track.imager)
  const tuned = Object.values(imager.axes ?? {}).find(({ id }) => id in parameters)
  if (tuned) throw new InputError(`Tracking moves ${tuned.id}, so it can't also be optimised.`)

  const size = fieldSizeOf(imager, track.field ?? {})
  const { centre: home } = await aim(imager, track.field ?? {}, { x: size.width, y: size.height })

  // The reference is yet to be taken, and has no part in a plan.
  const search = { ...track, reference: 0 }
  const { radius } = planSearch(search, imager, home)
  const { centres } = planSearch({ ...search, radius: 2 * radius }, imager, home)

  const exposure = isImageMeasure(measure) ? exposureOf(measure) : undefined
  const followed = exposure?.imager === track.imager ? exposure.input : undefined

  const spans = AXES.flatMap((axis) => {
    const parameter = imager.axes?.[axis]
    if (!parameter) return []

    const offset = (followed?.[axis] ?? home[axis]) - home[axis]
    return { parameter, range: widened(centres[axis], offset, parameter.limits) }
  })
  const ranges = Object.fromEntries(spans.map(({ parameter, range }) => [parameter.id, range]))

  // The limits cut no search shorter than one in the middle of the area.
  const middle = (axis: Axis) => (centres[axis][0] + centres[axis][1]) / 2
  const longest = await trackGrant(
    { ...search, field: { ...size, x: middle('x'), y: middle('y') } },
    lab,
  )
  const tool = `${imager.name}.acquire_image`
  const frames = Number(longest.find((term) => term.tool === tool)?.times)

  // A move that goes nowhere fits the term of either axis.
  const moves = { times: 2 * searches, returns: true }
  return [
    { tool, ranges, times: 1 + searches * frames },
    ...spans.map(({ parameter, range }) => sets(parameter, range, moves)),
    followed ? { ...measuring, ranges } : measuring,
  ]
}

/** A range together with itself moved by `offset`, as far as the limits allow. */
function widened([low, high]: Range, offset: number, limits: Range = [-Infinity, Infinity]): Range {
  return [clamp(low + Math.min(offset, 0), ...limits), clamp(high + Math.max(offset, 0), ...limits)]
}
