/** Asks for live view's frames, one at a time. To go on asking is to say that somebody is looking. */
import { type RefObject, useEffect, useSyncExternalStore } from 'react'
import { unpackPicture } from '../../../common/frames/live-picture.ts'
import type { Departure } from '../../../main/tasks/audience.ts'
import { useEngine } from '../../engine/state.ts'
import { useScreen } from '../../screen.ts'
import { useDisplay } from '../display.ts'
import { chooseChannels } from '../layers.ts'
import type { Sight } from '../placement.ts'
import { withPicture } from './focus-trace.ts'
import { useLive } from './live-state.ts'

/** No eye needs more than 30 frames a second. */
const LEAST_INTERVAL_MS = 1000 / 30
const RETRY_MS = 500

const INPUTS = ['pointerdown', 'pointermove', 'keydown', 'wheel'] as const

/** Follows the live view that is `run`, for as long as its caller is on a screen. */
export function useLiveFrames(run: number | undefined, sight: RefObject<Sight | undefined>): void {
  const isHidden = useSyncExternalStore(onVisibility, () => document.hidden)

  useEffect(() => {
    if (run === undefined || isHidden) return

    const name = String(Math.random()).slice(2)
    const gone = new AbortController()
    function leave(why: Departure) {
      if (!gone.signal.aborted && useEngine.getState().canOperate) tellOfLeaving(name, why)
      gone.abort()
    }

    window.addEventListener('pagehide', () => leave('closed'), { signal: gone.signal })
    void keepAsking({ run, window: name }, sight, gone.signal)
    return () => leave(document.hidden ? 'hidden' : useScreen.getState().frame ? 'stored' : 'away')
  }, [run, isHidden, sight])
}

async function keepAsking(
  asker: { readonly run: number; readonly window: string },
  sight: RefObject<Sight | undefined>,
  signal: AbortSignal,
): Promise<void> {
  const takeInput = watchInput(signal)
  let [seen, shownAs] = [0, '']
  useLive.setState({ trace: undefined })

  while (!signal.aborted) {
    const began = performance.now()
    const wanted = String(viewQuery(sight.current))
    const state = queryOf({ ...asker, seen, again: wanted !== shownAs, input: takeInput() })

    // The engine says what went wrong, and the banner says if it is out of reach.
    const picture = await fetchPicture(`/live?${state}&${wanted}`, signal).catch(() => null)
    if (picture && !signal.aborted) {
      seen = picture.tally.frames
      shownAs = wanted
      useLive.setState(({ trace }) => ({ picture, trace: withPicture(trace, picture) }))
    }

    const rest = picture === null ? RETRY_MS : began + LEAST_INTERVAL_MS - performance.now()
    if (rest > 0) await new Promise((resolve) => setTimeout(resolve, rest))
  }
}

async function fetchPicture(url: string, signal: AbortSignal) {
  const response = await fetch(url, { signal })
  if (!response.ok) throw new Error(response.statusText)
  return response.status === 204 ? undefined : unpackPicture(await response.arrayBuffer())
}

function viewQuery(sight: Sight | undefined): URLSearchParams {
  const query = queryOf({ ...sight })
  const frame = useLive.getState().picture?.frame
  const names = frame ? chooseChannels(frame, useDisplay.getState()).names : []

  for (const name of names) query.append('channel', name)
  return query
}

function queryOf(values: Readonly<Record<string, string | number | boolean>>): URLSearchParams {
  return new URLSearchParams(Object.entries(values).map(([key, value]) => [key, String(value)]))
}

/** Returns what tells whether there has been any since it was last called. */
function watchInput(signal: AbortSignal): () => boolean {
  let hasInput = false
  for (const type of INPUTS) {
    window.addEventListener(type, () => (hasInput = true), { signal, capture: true, passive: true })
  }

  return () => {
    const had = hasInput
    hasInput = false
    return had
  }
}

/** As a beacon, which outlasts the page. */
function tellOfLeaving(window: string, why: Departure): void {
  const body = JSON.stringify({ json: { window, why } })
  navigator.sendBeacon('/rpc/live/leave', new Blob([body], { type: 'application/json' }))
}

function onVisibility(listener: () => void): () => void {
  document.addEventListener('visibilitychange', listener)
  return () => document.removeEventListener('visibilitychange', listener)
}
