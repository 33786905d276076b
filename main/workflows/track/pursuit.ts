/** What to do after each frame. */
import { z } from 'zod'
import type { Point } from '../../../common/frames/frame.ts'
import { distance } from '../../../common/frames/geometry.ts'
import { clampTo, MOST_LOOKS, type SearchPlan } from './search-plan.ts'
import type { Sighting } from './sighting.ts'

const Place = z.object({ x: z.number(), y: z.number() })

export const Pursuit = z.object({
  /** How many frames of the spiral have been taken. */
  searched: z.int(),
  /** How many frames have been taken to confirm or centre. */
  looks: z.int(),
  /** Where the next frame goes, how far that was from the first sighting, and the looks so far. */
  lead: Place.extend({ firstMove: z.number(), looks: z.int() }).nullable(),
  /** Places at which a centred frame showed something else. */
  ruledOut: z.array(Place),
})

export type Pursuit = z.infer<typeof Pursuit>

export type Decision =
  | { readonly kind: 'go-on'; readonly pursuit: Pursuit }
  | { readonly kind: 'found'; readonly sighting: Sighting }
  | Miss

export type Miss =
  | { readonly kind: 'not-found' }
  | { readonly kind: 'out-of-reach' | 'unsteady'; readonly sighting: Sighting }

/** A match on part of a frame is worth a centred look well before it is reliable. */
const PROMISING = 0.2

const LOOKS_FOR_A_LEAD = 3

/** `at` is the centre of the frame that was just taken, which `pursuit` doesn't count yet. */
export function decide(
  plan: SearchPlan,
  pursuit: Pursuit,
  at: Point,
  sighting: Sighting | null,
): Decision {
  const { lead, searched, looks, ruledOut } = pursuit
  if (!lead) return afterSearching(plan, { ...pursuit, searched: searched + 1 }, at, sighting)

  const counted = { ...pursuit, looks: looks + 1, lead: null }
  if (!sighting?.reliable) return searchOn(plan, { ...counted, ruledOut: [...ruledOut, at] })

  const goal = clampTo(plan.centres, sighting)
  const remaining = distance(goal, at)
  if (remaining <= sighting.pixel) return arrive(plan, sighting)

  if (lead.looks + 1 < LOOKS_FOR_A_LEAD && counted.looks < MOST_LOOKS) {
    const closer = { ...lead, ...goal, looks: lead.looks + 1 }
    return { kind: 'go-on', pursuit: { ...counted, lead: closer } }
  }

  // Steady drift or a coarse stage leaves a little over. A wrong calibration leaves ever more.
  const isClose = remaining < Math.min(1.5 * lead.firstMove, plan.field.width / 20)
  return isClose ? arrive(plan, sighting) : { kind: 'unsteady', sighting }
}

function afterSearching(
  plan: SearchPlan,
  pursuit: Pursuit,
  at: Point,
  sighting: Sighting | null,
): Decision {
  if (!sighting || sighting.confidence < PROMISING) return searchOn(plan, pursuit)

  const goal = clampTo(plan.centres, sighting)
  const firstMove = distance(goal, at)
  if (firstMove <= sighting.pixel) {
    return sighting.reliable ? arrive(plan, sighting) : searchOn(plan, pursuit)
  }

  // Half of the looks are kept for reliable sightings.
  const hasLooks = pursuit.looks < (sighting.reliable ? MOST_LOOKS : MOST_LOOKS / 2)
  const isNew = pursuit.ruledOut.every((place) => distance(place, goal) > 3 * sighting.pixel)
  if (!hasLooks || !isNew) return searchOn(plan, pursuit)

  return { kind: 'go-on', pursuit: { ...pursuit, lead: { ...goal, firstMove, looks: 0 } } }
}

function searchOn({ spiral }: SearchPlan, pursuit: Pursuit): Decision {
  return pursuit.searched < spiral.length ? { kind: 'go-on', pursuit } : { kind: 'not-found' }
}

function arrive({ centres }: SearchPlan, sighting: Sighting): Decision {
  const isInReach = distance(clampTo(centres, sighting), sighting) <= sighting.pixel
  return { kind: isInReach ? 'found' : 'out-of-reach', sighting }
}
