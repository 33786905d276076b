import type { Reading } from '../../instruments/contract.ts'

export type Readbacks = Readonly<Record<string, Reading | { readonly error: string }>>

/** What has no lasting value, and so travels outside the database. */
export type LiveEvent =
  /** All of a streaming reply's text so far. Empty once it has ended, stored or not. */
  | { readonly kind: 'reply'; readonly run: number; readonly text: string }
  /** Why a run is making no progress, such as a rate limit. Empty once that is over. */
  | { readonly kind: 'delay'; readonly run: number; readonly text: string }
  /** Pause has been pressed, and the run has yet to halt. Empty once it has. */
  | { readonly kind: 'pausing'; readonly run: number; readonly text: string }
  /** Which interlocks are tripped, and any `problem` with undoing their safe state. Empty if none. */
  | { readonly kind: 'interlock'; readonly text: string; readonly problem?: string }
  /** What has been sent of the safe state and is not confirmed. Empty once all is. */
  | { readonly kind: 'unsafe'; readonly text: string }
  /** What a monitor has found wrong. Empty once that is over. */
  | { readonly kind: 'alarm'; readonly run: number; readonly text: string }
  /** Why the queue is held. Empty while it is going. */
  | { readonly kind: 'queue'; readonly text: string }
  | { readonly kind: 'progress'; readonly call: number; readonly fraction: number }
  /** Every parameter, by `instrument.name`. */
  | { readonly kind: 'readbacks'; readonly readbacks: Readbacks }
