import { setTimeout as sleep } from 'node:timers/promises'
import { ContactLost } from '../../../common/errors.ts'
import type { Board } from './board.ts'

const POLL_MS = 50
const LONGEST_SLOWING_MS = 30_000

/** States in which the motors turn, so that a reset would lose steps. */
export const IN_MOTION = /^(Run|Jog|Home|Hold:1|Door:[23])$/

/**
 * Brings the stage to rest, and leaves nothing on the board that could resume. A feed hold cancels
 * a jog, but only pauses G-code and lines not yet read. Those are dropped by a reset once at rest.
 */
export async function halt(board: Board): Promise<void> {
  if (board.needsReset) return

  // Homing ignores a feed hold.
  if (isHoming(board.unanswered)) return board.reset()

  // A hold would suspend an idle board, and the reset that ends it switches its outputs off.
  if (!board.mayBeMoving) await board.report()
  if (!board.mayBeMoving) return

  await board.feedHold()
  const state = await stateAtRest(board)
  if (/^(Hold|Door)/.test(state) || board.unanswered) await board.reset()
}

/** A line as the board reads it: without spaces and comments, and in capitals. */
export function asParsed(line: string): string {
  return line.replace(/\(.*?(\)|$)|;.*|[\s/]/g, '').toUpperCase()
}

export function isHoming(line = ''): boolean {
  return asParsed(line).startsWith('$H')
}

/** The first report may be from before the hold took effect, so two must agree. */
async function stateAtRest(board: Board): Promise<string> {
  const deadline = performance.now() + LONGEST_SLOWING_MS

  for (let before = ''; performance.now() < deadline; await sleep(POLL_MS)) {
    const { state } = await board.report()
    if (state === before && !IN_MOTION.test(state)) return state
    before = state
  }
  throw new ContactLost('The stage is still moving after a feed hold.')
}
