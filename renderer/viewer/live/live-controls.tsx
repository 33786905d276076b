import './live.css'
import { Info, Video, X } from 'lucide-react'
import { useState } from 'react'
import { valueAt } from '../../../common/json.ts'
import { ENDED_BY_OPERATOR, liveToolOf } from '../../../common/text/live-text.ts'
import type { Run } from '../../../main/store/records.ts'
import { useEngine, useIsLive, useLab } from '../../engine/state.ts'
import { useCommands } from '../../palette/commands.ts'
import { isLiveRun, isUnderWay } from '../../runs/run-kinds.ts'
import { Problem } from '../../ui/problem.tsx'
import { useShortcut } from '../../ui/use-shortcut.ts'
import { withSymbols } from '../../ui/wording.ts'
import { imagersOf, toggleLive, useLive, useLiveCall } from './live-state.ts'

const KEY = 'F4'

/** A reload or a restart may be what ended it, so the page tells of an end from just before. */
const NEWS_SINCE = Date.now() - 60_000

/** Runs that begin this soon after it are part of its end, as the safe state's are. */
const AFTERMATH_MS = 5000

export function LiveButton({ imager }: { imager: string }) {
  const isOn = useLiveCall() !== undefined
  const isConnected = useIsLive()
  const tool = useLab().tools.find(({ name }) => name === liveToolOf(imager))
  if (!tool?.operatorOnly) return null

  return (
    <button
      type="button"
      className="button live-button"
      title={`${isOn ? 'End live view' : tool.description} (${KEY})`}
      aria-pressed={isOn}
      aria-keyshortcuts={KEY}
      aria-disabled={!isConnected}
      onClick={() => isConnected && toggleLive()}
    >
      <Video fill={isOn ? 'currentColor' : 'none'} /> Live
    </button>
  )
}

/** It works whatever is on screen, and brings the viewer up. */
export function LiveKey() {
  const title = useLiveCall() ? 'End live view' : 'Start live view'
  const canImage = imagersOf(useLab()).length > 0

  useShortcut(KEY, toggleLive)
  useCommands(canImage ? [{ id: 'live', title, group: 'Viewer', keys: KEY, run: toggleLive }] : [])
  return null
}

/** Why live view ended, or never began. */
export function LiveNews() {
  const problem = useLive((live) => live.problem)
  const run = useEngine(({ rows }) => justEnded(rows.runs.values()))
  const isOn = useLiveCall() !== undefined
  const [dismissed, setDismissed] = useState<number>()

  if (problem) {
    return <Problem text={problem} onDismiss={() => useLive.setState({ problem: undefined })} />
  }
  if (!run || isOn || run.id === dismissed) return null

  const dismiss = () => setDismissed(run.id)
  if (run.error) return <Problem text={`Live view: ${run.error}`} onDismiss={dismiss} />

  const ended = valueAt(run.result, 'ended')
  if (typeof ended !== 'string' || ended === ENDED_BY_OPERATOR) return null
  return (
    <div className="live-news row" role="status">
      <Info />
      <p className="grow">Live view has ended. {withSymbols(ended)}</p>
      <button type="button" aria-label="Dismiss" onClick={dismiss}>
        <X />
      </button>
    </div>
  )
}

/** The last live view, until the operator has gone on to something else. */
function justEnded(runs: readonly Run[]): Run | undefined {
  const run = runs.findLast(isLiveRun)
  if (!run || isUnderWay(run) || run.updatedAt < NEWS_SINCE) return undefined
  return Number(runs.at(-1)?.createdAt) - run.updatedAt < AFTERMATH_MS ? run : undefined
}
