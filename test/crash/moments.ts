/** The moments at which an engine is killed. A moment is the `nth` event of its kind in one life. */
import type { Random } from '../../common/random.ts'

/**
 * `most` bounds `nth`. A kind that `isAnywhere` is tallied by what the engine turned out to be
 * doing, if that was starting up or resuming.
 */
export const KINDS = {
  // The engine kills itself, in trap.ts.
  'first-write': { most: 4, isAnywhere: true, label: 'Inside a transaction' },
  write: { most: 40, isAnywhere: true, label: 'Inside a transaction' },
  commit: { most: 16, isAnywhere: true, label: 'Just after a commit' },
  pixels: { most: 4, label: 'Storing a frame' },
  send: { most: 3, label: 'Between commit and send' },

  // It is killed from outside.
  read: { most: 6, isAnywhere: true, label: 'Reading the instrument' },
  timer: { most: 20, isAnywhere: true, label: 'At a random time' },
  move: { most: 3, label: 'Mid-move' },
  exposure: { most: 3, label: 'Mid-exposure' },
  dose: { most: 1, label: 'Mid-dose' },
  reply: { most: 2, label: 'Mid-reply of the model' },
  question: { most: 1, label: 'Waiting for an answer' },
}

export type Kind = keyof typeof KINDS
export type Moment = { kind: Kind; nth: number; delayMs: number }

export const PHASES = { starting: 'Start-up recovery', resuming: 'Resuming' }

const LONGEST_DELAY_MS = 30

/** Deals every kind once before any comes again, so that a short campaign is varied too. */
export function* dealMoments(kinds: Kind[], random: Random): Generator<Moment, never> {
  for (;;) {
    const deck = kinds.map((kind) => ({ kind, order: random.bits() }))

    for (const { kind } of deck.sort((a, b) => a.order - b.order)) {
      const nth = Math.ceil(random.between(0, KINDS[kind].most)) || 1
      yield { kind, nth, delayMs: random.between(0, LONGEST_DELAY_MS) }
    }
  }
}

export function describeKill({ kind }: Moment, phase: string): string {
  const { isAnywhere, label } = KINDS[kind]
  return (isAnywhere && PHASES[phase]) || label
}
