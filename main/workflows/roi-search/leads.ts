/** The bookkeeping of what has been seen: which sightings are new, and which are borne out. */

import { distance } from '../../../common/frames/geometry.ts'
import type { Search, Sighting } from './search-state.ts'

/** The scores at which a sighting matters. */
export type Bars = {
  /** It is worth a second look, once the pass has turned up nothing better. */
  readonly lead: number
  /** It is worth a second look at once. */
  readonly promising: number
  /** On a second look, it is the target. */
  readonly hit: number
  /** No better hit is to be expected, so the search can end. */
  readonly sure: number
}

const MOST_WEAK_LEADS = 6
const MOST_DISMISSED = 48

/** Keeps the best sighting of each place that hasn't had its second look. */
export function withSightings(search: Search, sightings: readonly Sighting[], bars: Bars): Search {
  const isSettled = (sighting: Sighting) =>
    search.hits.some((hit) => isSame(hit, sighting)) ||
    search.dismissed.some((lead) => isSame(lead, sighting) && isNoBetter(sighting, lead, bars))

  const open = [...search.leads, ...sightings]
    .filter((sighting) => sighting.score >= bars.lead && !isSettled(sighting))
    .sort((a, b) => b.score - a.score)
  const distinct = open.filter((sighting, index) => {
    return !open.slice(0, index).some((better) => isSame(better, sighting))
  })

  const promising = distinct.filter(({ score }) => score >= bars.promising).length
  return { ...search, leads: distinct.slice(0, promising + MOST_WEAK_LEADS) }
}

/** Settles a lead by what a second look saw. Whatever else that saw may be a new lead. */
export function withSecondLook(search: Search, lead: Sighting, seen: Sighting[], bars: Bars) {
  const again = seen.filter((sighting) => isSame(sighting, lead))
  const [hit] = again
    .filter(({ score }) => score >= bars.hit)
    .sort((a, b) => distance(a, lead) - distance(b, lead))

  const isNew = hit && !search.hits.some((known) => isSame(known, hit))
  const hits = isNew ? [...search.hits, hit] : search.hits
  const dismissed = isNew ? search.dismissed : [...search.dismissed, lead].slice(-MOST_DISMISSED)
  const leads = search.leads.filter((other) => other !== lead)

  const others = seen.filter((sighting) => !again.includes(sighting))
  return withSightings({ ...search, hits, dismissed, leads }, others, bars)
}

export function bestHit({ hits }: Search): Sighting | undefined {
  return hits.toSorted((a, b) => b.score - a.score)[0]
}

function isSame(a: Sighting, b: Sighting): boolean {
  return distance(a, b) <= Math.max(a.radius, b.radius)
}

/** A weak lead that came to nothing mustn't hide the target when that shows up beside it. */
function isNoBetter(sighting: Sighting, lead: Sighting, bars: Bars): boolean {
  return sighting.score < bars.hit || lead.score >= bars.hit
}
