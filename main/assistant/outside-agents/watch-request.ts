import { NotSent } from '../../executor/call-request.ts'
import type { Store } from '../../store/store.ts'
import { latestCheckpoint } from '../../tasks/run-rows.ts'
import { questionsIn } from './agent-run.ts'
import type { PendingRequest } from './pending-request.ts'

const INTERVAL_MS = 50

/** A console that is being reloaded comes back within this time. */
const RELOAD_MS = 3000

const GIVEN_UP = new NotSent('skipped', 'The operator gave the run up.')

/** How a request stands. */
export type Standing = {
  readonly text: string
  /** The call whose progress is the request's. */
  readonly call?: number
  /** The share of a workflow that is done. */
  readonly fraction?: number
}

export interface Onlooker {
  /** Whether anybody could answer a question now. */
  canAsk(): boolean
  onStanding(standing: Standing): void
}

/** Reports on a request, and gives it up if it needs an answer that can't come. Returns its end. */
export function watchRequest(
  store: Store,
  pending: PendingRequest,
  name: string,
  onlooker: Onlooker,
): () => void {
  let attendedAt = Number.NEGATIVE_INFINITY

  return store.clock.every(INTERVAL_MS, () => {
    if (!store.isOpen) return
    if (store.runs.get(pending.run).status === 'cancelled') return pending.giveUp(GIVEN_UP)
    if (onlooker.canAsk()) attendedAt = store.clock.elapsed()

    const standing = standingOf(store, pending, name)
    const isDeserted = store.clock.elapsed() - attendedAt > RELOAD_MS
    if (standing.isAsking && isDeserted) pending.giveUp(nobodyToAsk(name))
    else onlooker.onStanding(standing)
  })
}

function standingOf(
  store: Store,
  pending: PendingRequest,
  name: string,
): Standing & { isAsking?: boolean } {
  const { call, child } = pending
  const { status } = store.runs.get(pending.run)
  const question = status === 'waiting' ? questionsIn(store, pending.run).at(-1) : undefined

  if (question) return { text: `Waiting for the operator: ${question.text}`, isAsking: true }
  if (status === 'paused') return { text: 'Paused by the operator' }
  if (status === 'queued') return { text: 'Waiting for another run to free the instruments' }
  if (!child) return { text: call?.summary ?? name, call: call?.id }

  const { label, progress } = latestCheckpoint(store, child.id)
  return { text: label ?? child.title, fraction: progress ?? undefined }
}

function nobodyToAsk(name: string): NotSent {
  return new NotSent(
    'refused',
    `${name} needs the operator's approval or answer, and nobody can be asked: no console is ` +
      'open. Have the operator open Fiducial on this lab and then call again, or allow it in ' +
      `the lab file with \`approval: { ${name}: allow }\` and restart Fiducial.`,
  )
}
