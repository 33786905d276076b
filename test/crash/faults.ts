/** What befalls an engine. One trial is one fault, at one moment of a run. */
import { findPeer } from '../support/peers.ts'

export const PRLIMIT = findPeer('prlimit')

const ACTS = ['move', 'exposure', 'dose']
const SEEN_FROM_OUTSIDE = [...ACTS, 'read', 'timer', 'reply', 'question']

/**
 * A fault that `isKill` comes at any moment. Any other comes at one of its `kinds`, and only while
 * the shutter is open. One that `isOfCall` is no end in itself: the run may yet go on.
 */
export const FAULTS = {
  kill: { label: 'The engine is killed', isKill: true, share: 3 },
  restart: { label: 'Killed, and started again at once', isKill: true },
  'kill-both': { label: 'Killed with its watchdog', isKill: true },

  signal: { label: 'A signal to end', kinds: SEEN_FROM_OUTSIDE, isLast: true },
  uncaught: { label: 'An uncaught error', kinds: SEEN_FROM_OUTSIDE, isLast: true },
  trip: { label: 'An interlock trips', kinds: SEEN_FROM_OUTSIDE },
  'full-disk': { label: 'The disk fills', kinds: SEEN_FROM_OUTSIDE },

  failing: { label: 'A call fails', kinds: ACTS, isOfCall: true },
  hung: { label: 'The instrument hangs', kinds: ACTS, isOfCall: true },
  readback: { label: 'Readbacks fail', kinds: ['move'], isOfCall: true },
  'kill-bridge': { label: 'The bridge is killed', kinds: ['move'], isOfCall: true },
}

export type Fault = keyof typeof FAULTS

/** Windows has no signal that one process can send and another catch. */
const IS_LACKING = { signal: process.platform === 'win32', 'full-disk': !PRLIMIT }

export const POSSIBLE_FAULTS = Object.keys(FAULTS).filter((fault) => !IS_LACKING[fault])

export function endsEngine(fault: Fault): boolean {
  return Boolean(FAULTS[fault].isKill || FAULTS[fault].isLast)
}
