/** The moments at which a fault strikes. A moment is the `nth` event of its kind in one life. */
import type { Random } from '../../common/random.ts'
import { FAULTS, type Fault } from './faults.ts'

/**
 * `most` bounds `nth`. A kind that `isAnywhere` is tallied by what the engine turned out to be
 * doing, if that was starting up or resuming.
 */
export const KINDS = {
  // The engine kills itself, in trap.ts.
  'first-write': { most: 4, isAnywhere: true, label: 'Inside a transaction' },
  write: { most: 40, isAnywhere: true, label: 'Inside a transaction' },
  commit: { most: 16, isAnywhere: true, label: 'Just after a commit' },
  torn: { most: 3, label: 'Tearing the write of a frame' },
  synced: { most: 3, label: "Between a frame's sync and its row" },
  pixels: { most: 4, label: "Inside the commit of a frame's row" },
  send: { most: 3, label: 'Between commit and send' },

  // These are seen from outside.
  read: { most: 6, isAnywhere: true, label: 'Reading the instrument' },
  timer: { most: 20, isAnywhere: true, label: 'At a random time' },
  move: { most: 3, label: 'Mid-move' },
  exposure: { most: 3, label: 'Mid-exposure' },
  dose: { most: 1, label: 'Mid-dose' },
  reply: { most: 2, label: 'Mid-reply of the model' },
  question: { most: 1, label: 'Waiting for an answer' },
}

export type Kind = keyof typeof KINDS

/** `share` is how much of a torn write is kept. */
export type Moment = { fault: Fault; kind: Kind; nth: number; delayMs: number; share: number }

const PHASES = { starting: 'Start-up recovery', resuming: 'Resuming' }

const LONGEST_DELAY_MS = 30

const TRAPS = ['first-write', 'write', 'commit', 'torn', 'synced', 'pixels', 'send']

export function isTrap(kind: Kind): boolean {
  return TRAPS.includes(kind)
}

/** Leaves out the faults for which a job has no moment. */
export function* dealMoments(kinds: Kind[], faults: Fault[], random: Random): Generator<Moment> {
  const kindsFor = (fault) => kinds.filter((kind) => FAULTS[fault].kinds?.includes(kind) ?? true)
  const possible = faults.filter((fault) => kindsFor(fault).length > 0)
  if (possible.length === 0) throw new Error('This workflow has no moment for these faults.')

  const decks = new Map(possible.map((fault) => [fault, deal(kindsFor(fault), random)]))
  const shares = possible.flatMap((fault) => Array(FAULTS[fault].share ?? 1).fill(fault))

  for (const fault of deal(shares, random)) {
    const kind = decks.get(fault).next().value
    const nth = Math.ceil(random.between(0, KINDS[kind].most)) || 1
    const share = random.between(0, 1)
    yield { fault, kind, nth, share, delayMs: share * LONGEST_DELAY_MS }
  }
}

/** Deals every card once before any comes again, so that a short campaign is varied too. */
function* deal<Card>(cards: Card[], random: Random): Generator<Card, never> {
  for (;;) {
    const deck = cards.map((card) => ({ card, order: random.bits() }))
    for (const { card } of deck.sort((a, b) => a.order - b.order)) yield card
  }
}

export function describeMoment({ kind, phase }: Moment & { phase: string }): string {
  const { isAnywhere, label } = KINDS[kind]
  return (isAnywhere && PHASES[phase]) || label
}
