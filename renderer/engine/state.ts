/** All that the console knows of the engine. Only its answers and events change this. */
import { create } from 'zustand'
import type { LabDescription } from '../../main/lab/description.ts'
import type { PassingEvent, Topic } from '../../main/lab/event-feed.ts'
import type { LogLine } from '../../main/lab/instrument-log.ts'
import type { EngineEvent } from '../../main/server/contract.ts'
import type { Changes } from '../../main/store/rows.ts'
import type { Readbacks } from '../../main/tasks/live-events.ts'
import { emptyMirror, type Mirror } from './mirror.ts'
import { withPresent } from './present.ts'

type EngineState = {
  /** `refused` is an engine that doesn't know this page's token, as after a restart. */
  readonly connection: 'connecting' | 'live' | 'reopening' | 'lost' | 'refused'
  /** Counts connections. Whatever was fetched under an earlier one must be fetched again. */
  readonly epoch: number
  /** False at the view-only address, where the engine refuses whatever would change anything. */
  readonly canOperate: boolean
  readonly lab: LabDescription | null
  /** Every run, and of other rows those that are recent or still matter. */
  readonly rows: Mirror
  readonly readbacks: Readbacks
  readonly log: readonly LogLine[]
  /** Empty unless an interlock is tripped. */
  readonly interlock: string
  /** What has been sent of the safe state and is not confirmed. Empty once all is. */
  readonly unsafe: string
  /** Why the queue is held. Empty while it is going. */
  readonly queueHold: string
  readonly notices: Readonly<Partial<Record<Topic, string>>>
  /** By run. */
  readonly replies: Readonly<Record<number, string>>
  readonly delays: Readonly<Record<number, string>>
  readonly pausing: Readonly<Record<number, string>>
  readonly alarms: Readonly<Record<number, string>>
  /** Of the call that last told of any. */
  readonly progress: { readonly call: number; readonly fraction: number } | null
}

const nothingLive = {
  readbacks: {},
  log: [],
  interlock: '',
  unsafe: '',
  queueHold: '',
  notices: {},
  replies: {},
  delays: {},
  pausing: {},
  alarms: {},
  progress: null,
}

const followers = new Set<(batches: readonly Changes[]) => void>()

export const useEngine = create<EngineState>(() => ({
  connection: 'connecting',
  epoch: 0,
  canOperate: true,
  lab: null,
  rows: emptyMirror,
  ...nothingLive,
}))

/** For components that are shown only once the lab has loaded. */
export function useLab(): LabDescription {
  const lab = useEngine((engine) => engine.lab)
  if (!lab) throw new Error('The lab has not loaded yet.')
  return lab
}

export function useCanOperate(): boolean {
  return useEngine((engine) => engine.canOperate)
}

export function useIsLive(): boolean {
  return useEngine((engine) => engine.connection === 'live')
}

export function startAfresh(lab: LabDescription, overview: Changes): void {
  useEngine.setState(({ epoch }) => ({
    connection: 'live',
    epoch: epoch + 1,
    lab,
    rows: withPresent(emptyMirror, [overview]),
    ...nothingLive,
  }))
}

export function receive(events: readonly EngineEvent[]): void {
  const changes = events.filter((event) => event.kind === 'changes')
  const live = events.filter((event) => event.kind !== 'changes')

  useEngine.setState((state) => ({
    ...live.reduce<EngineState>(withLiveEvent, state),
    rows: withPresent(state.rows, changes),
  }))
  for (const follower of followers) follower(changes)
}

/** Takes rows that were asked for, and didn't come by the feed. */
export function remember(changes: Changes): void {
  useEngine.setState(({ rows }) => ({ rows: withPresent(rows, [changes]) }))
}

/** Hears every row of the feed, until the returned function is called. */
export function onChanges(follower: (batches: readonly Changes[]) => void): () => void {
  followers.add(follower)
  return () => void followers.delete(follower)
}

function withLiveEvent(state: EngineState, event: PassingEvent): EngineState {
  switch (event.kind) {
    case 'lab':
      return { ...state, lab: event.lab }
    case 'log':
      return { ...state, log: event.lines }
    case 'interlock':
      return { ...state, interlock: event.text }
    case 'unsafe':
      return { ...state, unsafe: event.text }
    case 'queue':
      return { ...state, queueHold: event.text }
    case 'notice':
      return { ...state, notices: { ...state.notices, [event.topic]: event.text } }
    case 'readbacks':
      return { ...state, readbacks: event.readbacks }
    case 'reply':
      return { ...state, replies: { ...state.replies, [event.run]: event.text } }
    case 'delay':
      return { ...state, delays: { ...state.delays, [event.run]: event.text } }
    case 'pausing':
      return { ...state, pausing: { ...state.pausing, [event.run]: event.text } }
    case 'alarm':
      return { ...state, alarms: { ...state.alarms, [event.run]: event.text } }
    case 'progress':
      return { ...state, progress: event }
  }
}
