import { setTimeout as sleep } from 'node:timers/promises'
import { changesAfter } from '../store/feed.ts'
import type { Changes } from '../store/rows.ts'
import type { Store } from '../store/store.ts'
import type { LiveEvent } from '../tasks/live-events.ts'
import type { LabDescription } from './description.ts'
import type { LogLine } from './instrument-log.ts'

/** The lab's present description and log, each sent whole whenever it changes. */
export type LabEvent =
  | { readonly kind: 'lab'; readonly lab: LabDescription }
  | { readonly kind: 'log'; readonly lines: readonly LogLine[] }

export type Topic =
  | 'disk'
  | 'port'
  | 'webhook'
  | 'a2a'
  | 'traces'
  | 'export'
  | `change-${'waiting' | 'asking' | 'failed'}`

/** Something that the operator should know, which stands until its text is empty. */
export type Notice = { readonly kind: 'notice'; readonly topic: Topic; readonly text: string }

export type PassingEvent = LiveEvent | LabEvent | Notice

export type EngineEvent = PassingEvent | ({ readonly kind: 'changes' } & Changes)

/** A fast run is sent in batches, about as often as a screen is drawn. */
const BATCH_INTERVAL_MS = 16

/** Merges the database's changes with what travels outside it, for any number of followers. */
export class EventFeed {
  readonly #store: Store
  readonly #followers = new Set<(event: PassingEvent) => void>()

  /** What is still true, for a follower that joins late. */
  readonly #standing = new Map<string, PassingEvent>()

  constructor(store: Store) {
    this.#store = store
  }

  emit(event: PassingEvent): void {
    if (event.kind === 'lab' || event.kind === 'log') this.#standing.set(subjectOf(event), event)
    if ('text' in event) {
      if (event.text) this.#standing.set(subjectOf(event), event)
      else if (!this.#standing.delete(subjectOf(event))) return
    }
    for (const follower of this.#followers) follower(event)
  }

  /** A newer live event replaces an unsent one on its subject, so a slow follower costs nothing. */
  async *follow(after: number, signal: AbortSignal): AsyncGenerator<EngineEvent, void, void> {
    const unsent = new Map(this.#standing)
    let wake = () => {}
    const onEvent = (event: PassingEvent) => {
      unsent.set(subjectOf(event), event)
      wake()
    }

    // The last changes, such as a closing engine's Stop, are read while the store is still open.
    let seq = after
    let last: Changes | undefined
    const onEnd = () => {
      if (this.#store.isOpen && seq < this.#store.seq) last = changesAfter(this.#store, seq)
      wake()
    }

    const stopListening = this.#store.onCommit(() => wake())
    signal.addEventListener('abort', onEnd, { once: true })
    this.#followers.add(onEvent)

    try {
      while (!signal.aborted) {
        if (seq < this.#store.seq) {
          const changes = changesAfter(this.#store, seq)
          seq = changes.seq
          yield { kind: 'changes', ...changes }
        } else if (unsent.size === 0) {
          await new Promise<void>((resolve) => {
            wake = resolve
          })
          continue
        }

        const events = [...unsent.values()]
        unsent.clear()
        yield* events
        await sleep(BATCH_INTERVAL_MS)
      }
      if (last) yield { kind: 'changes', ...last }
    } finally {
      stopListening()
      this.#followers.delete(onEvent)
    }
  }
}

function subjectOf(event: PassingEvent): string {
  if (event.kind === 'notice') return event.topic
  return `${event.kind}:${'run' in event ? event.run : ''}:${'call' in event ? event.call : ''}`
}
