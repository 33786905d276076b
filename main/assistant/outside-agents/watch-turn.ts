import { NotSent } from '../../executor/call-request.ts'
import type { Store } from '../../store/store.ts'
import { latestCheckpoint } from '../../tasks/run-rows.ts'
import { questionsIn } from './agent-run.ts'
import type { Turn } from './turn.ts'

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

/** Reports on a turn, and gives it up if it needs an answer that can't come. Returns its end. */
export function watchTurn(store: Store, turn: Turn, name: string, onlooker: Onlooker): () => void {
  let attendedAt = Number.NEGATIVE_INFINITY

  const timer = setInterval(() => {
    if (!store.isOpen) return
    if (store.runs.get(turn.run).status === 'cancelled') return turn.giveUp(GIVEN_UP)
    if (onlooker.canAsk()) attendedAt = performance.now()

    const standing = standingOf(store, turn, name)
    const isDeserted = performance.now() - attendedAt > RELOAD_MS
    if (standing.isAsking && isDeserted) turn.giveUp(nobodyToAsk(name))
    else onlooker.onStanding(standing)
  }, INTERVAL_MS)

  return () => clearInterval(timer)
}

function standingOf(store: Store, turn: Turn, name: string): Standing & { isAsking?: boolean } {
  const { call, child } = turn
  const { status } = store.runs.get(turn.run)
  const question = status === 'waiting' ? questionsIn(store, turn.run).at(-1) : undefined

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
