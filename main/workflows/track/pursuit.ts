/** What to do after each frame. */
import { z } from 'zod'
import type { Point } from '../../../common/frames/frame.ts'
import { distance } from '../../../common/frames/geometry.ts'
import type { Precedent } from './precedent.ts'
import { asideOf, clampTo, MOST_LOOKS, type SearchPlan } from './search-plan.ts'
import type { Sighting } from './sighting.ts'

const Place = z.object({ x: z.number(), y: z.number() })

const Lead = Place.extend({
  /** How far it was from the first sighting, and the looks at it so far. */
  firstMove: z.number(),
  looks: z.int(),
  /** What led there: a reliable sighting, or one that a look aside has borne out as well. */
  grounds: z.enum(['seen', 'checked']).optional(),
  /** For a look aside: where the reference seemed to be centred. */
  claim: Place.optional(),
})

type Lead = z.infer<typeof Lead>

export const Pursuit = z.object({
  /** How many frames of the spiral have been taken. */
  searched: z.int(),
  /** How many frames have been taken to confirm or centre. */
  looks: z.int(),
  /** Where the next frame goes. */
  lead: Lead.nullable(),
  /** Places at which a centred frame showed something else. */
  ruledOut: z.array(Place),
  /** Whether a frame has shown the move just before it, as none of a camera that lags does. */
  isPrompt: z.boolean().optional(),
})

export type Pursuit = z.infer<typeof Pursuit>

export const NO_PURSUIT: Pursuit = { searched: 0, looks: 0, lead: null, ruledOut: [] }

/** What a decision goes by, besides the pursuit so far. `at` is the centre of the frame just taken. */
export type Look = {
  readonly plan: SearchPlan
  readonly precedent: Precedent
  readonly at: Point
  readonly sighting: Sighting | null
}

export type Decision =
  | { readonly kind: 'go-on'; readonly pursuit: Pursuit }
  | { readonly kind: 'found'; readonly sighting: Sighting; readonly isPrompt: boolean }
  | Miss

export type Miss =
  | { readonly kind: 'not-found' | 'camera-lags' }
  | { readonly kind: 'out-of-reach' | 'unsteady'; readonly sighting: Sighting }

/** A match on part of a frame is worth a centred look well before it is reliable. */
const PROMISING = 0.2

const LOOKS_FOR_A_LEAD = 3

/** In pixels. A shorter move may be lost in the stage's own errors. */
const CLEAR_MOVE = 4

/** `pursuit` doesn't count the frame yet. */
export function decide(pursuit: Pursuit, look: Look): Decision {
  const { lead, searched, looks } = pursuit
  if (!lead) return afterSearching({ ...pursuit, searched: searched + 1 }, look)

  const counted = { ...pursuit, looks: looks + 1, lead: null }
  return lead.claim ? afterLookAside(counted, lead.claim, look) : afterLead(counted, lead, look)
}

/** Whether a move on good grounds failed to show in the frame after it. */
export function seemsLate({ lead }: Pursuit, { at, sighting }: Look): boolean {
  if (!lead || !(lead.grounds || lead.claim)) return false
  if (!sighting || sighting.confidence < PROMISING) return true

  const miss = distance(sighting, lead.claim ?? at)
  return miss > Math.max(lead.firstMove / 2, CLEAR_MOVE * sighting.pixel)
}

function afterSearching(pursuit: Pursuit, look: Look): Decision {
  const { plan, precedent, at, sighting } = look
  if (!sighting || sighting.confidence < PROMISING) return searchOn(plan, pursuit)

  // Half of the looks are kept for reliable sightings that the camera can't have made.
  const goal = clampTo(plan.centres, sighting)
  const firstMove = distance(goal, at)
  const isCentred = firstMove <= sighting.pixel
  const isFirst = pursuit.searched === 1
  const hasLooks = pursuit.looks < (sighting.reliable && !isCentred ? MOST_LOOKS : MOST_LOOKS / 2)

  if (isCentred) {
    const isExpected = isFirst && sighting.reliable && precedent.isPrompt && precedent.isFamiliar
    if (isExpected) return arrive(pursuit, look, sighting)

    const isWorthChecking = sighting.reliable || (isFirst && sighting.mayBeCamera)
    return isWorthChecking && hasLooks
      ? lookAside(pursuit, plan, sighting)
      : searchOn(plan, pursuit)
  }

  const isNew = pursuit.ruledOut.every((place) => distance(place, goal) > 3 * sighting.pixel)
  if (!hasLooks || !isNew || sighting.mayBeCamera) return searchOn(plan, pursuit)

  const lead: Lead = { ...goal, firstMove, looks: 0, ...(sighting.reliable && { grounds: 'seen' }) }
  return { kind: 'go-on', pursuit: { ...pursuit, lead } }
}

function afterLead(before: Pursuit, lead: Lead, look: Look): Decision {
  const { plan, precedent, at, sighting } = look
  if (!sighting || !(sighting.reliable || sighting.mayBeCamera)) return ruleOut(before, plan, at)

  const goal = clampTo(plan.centres, sighting)
  const remaining = distance(goal, at)
  const pursuit = showsPromptness(before, lead, look) ? { ...before, isPrompt: true } : before

  if (remaining > sighting.pixel) {
    if (!sighting.reliable) return ruleOut(pursuit, plan, at)
    if (lead.looks + 1 < LOOKS_FOR_A_LEAD && pursuit.looks < MOST_LOOKS) {
      const grounds = lead.grounds ?? 'seen'
      const closer = { ...lead, ...goal, looks: lead.looks + 1, grounds }
      return { kind: 'go-on', pursuit: { ...pursuit, lead: closer } }
    }

    // Steady drift or a coarse stage leaves a little over. A wrong calibration leaves ever more.
    const isClose = remaining < Math.min(1.5 * lead.firstMove, plan.field.width / 20)
    if (!isClose) return { kind: 'unsteady', sighting }
  }

  // A camera whose own marks pass for the reference has done so from the first frame.
  const isSample = lead.grounds === 'seen' || (sighting.reliable && pursuit.ruledOut.length === 0)
  const isForeseen = isSample && (pursuit.isPrompt || precedent.isPrompt)
  const isSure = isForeseen || lead.grounds === 'checked'
  return isSure ? arrive(pursuit, look, sighting) : lookAside(pursuit, plan, sighting)
}

/** A camera that had stood at the field could only have shown the field again, were it late. */
function showsPromptness(pursuit: Pursuit, lead: Lead, { precedent, at, sighting }: Look): boolean {
  const isSecondFrame = pursuit.searched + pursuit.looks === 2
  if (!precedent.hasStood || !isSecondFrame || !lead.grounds || !sighting?.reliable) return false
  return lead.firstMove > CLEAR_MOVE * sighting.pixel && distance(sighting, at) < lead.firstMove / 2
}

/** Dust and a stale frame can both look centred. Only the sample, seen now, moves as the stage does. */
function lookAside(pursuit: Pursuit, plan: SearchPlan, { x, y }: Sighting): Decision {
  const claim = clampTo(plan.centres, { x, y })
  const aside = asideOf(plan, claim)
  const lead = { ...aside, firstMove: distance(aside, claim), looks: 0, claim }
  return { kind: 'go-on', pursuit: { ...pursuit, lead } }
}

function afterLookAside(pursuit: Pursuit, claim: Point, { plan, at, sighting }: Look): Decision {
  if (!sighting || sighting.confidence < PROMISING) return ruleOut(pursuit, plan, claim)

  // Where the radius or the limits leave no room to move, it is enough that the frames agree.
  const firstMove = distance(claim, at)
  const hasRoom = firstMove > CLEAR_MOVE * sighting.pixel
  const agrees =
    !sighting.mayBeCamera && distance(sighting, claim) < Math.max(firstMove / 2, 2 * sighting.pixel)
  const hasMoved = hasRoom && sighting.reliable && distance(sighting, at) > firstMove / 4
  if (!agrees && !hasMoved) return ruleOut(pursuit, plan, claim)

  const lead: Lead = { ...claim, firstMove, looks: 0, grounds: 'checked' }
  return { kind: 'go-on', pursuit: { ...pursuit, lead, isPrompt: agrees && hasRoom } }
}

function ruleOut(pursuit: Pursuit, plan: SearchPlan, { x, y }: Point): Decision {
  return searchOn(plan, { ...pursuit, ruledOut: [...pursuit.ruledOut, { x, y }] })
}

function searchOn({ spiral }: SearchPlan, pursuit: Pursuit): Decision {
  return pursuit.searched < spiral.length ? { kind: 'go-on', pursuit } : { kind: 'not-found' }
}

function arrive(pursuit: Pursuit, { plan, precedent }: Look, sighting: Sighting): Decision {
  if (distance(clampTo(plan.centres, sighting), sighting) > sighting.pixel) {
    return { kind: 'out-of-reach', sighting }
  }
  return { kind: 'found', sighting, isPrompt: pursuit.isPrompt === true || precedent.isPrompt }
}
