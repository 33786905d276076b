/** Live view, as this window knows it. The engine's calls say whether it is on. */
import { create } from 'zustand'
import { messageOf } from '../../../common/errors.ts'
import type { LivePicture } from '../../../common/frames/live-picture.ts'
import { isLiveView, liveToolOf } from '../../../common/text/live-text.ts'
import type { LabDescription } from '../../../main/lab/description.ts'
import type { Call } from '../../../main/store/records.ts'
import { api } from '../../engine/api.ts'
import type { Mirror } from '../../engine/mirror.ts'
import { useEngine } from '../../engine/state.ts'
import { useMap } from '../../map/map-state.ts'
import { isLiveRun, isUnderWay } from '../../runs/run-kinds.ts'
import { showFrame } from '../../screen.ts'
import type { FocusTrace } from './focus-trace.ts'

type LiveState = {
  /** The one that Acquire and Live use, if the lab has it. */
  readonly imager: string
  /** The newest. It stays after the end, until the viewer has something else to show. */
  readonly picture: LivePicture | undefined
  readonly trace: FocusTrace | undefined
  /** The run that this window last asked for, or `asking` until the engine has answered. */
  readonly asked: number | 'asking' | undefined
  readonly problem: string | undefined
}

export const useLive = create<LiveState>(() => ({
  imager: '',
  picture: undefined,
  trace: undefined,
  asked: undefined,
  problem: undefined,
}))

/** The call that is live view, while that is on. */
export function useLiveCall(): Call | undefined {
  return useEngine(({ rows }) => liveCallIn(rows))
}

export function imagersOf({ instruments }: LabDescription): string[] {
  return instruments.flatMap(({ name, imager }) => (imager ? [name] : []))
}

export function chosenImager(lab: LabDescription, wanted: string): string | undefined {
  const imagers = imagersOf(lab)
  return imagers.includes(wanted) ? wanted : imagers[0]
}

/** A second press ends it, also if it has yet to show. */
export async function toggleLive(): Promise<void> {
  const { lab, rows } = useEngine.getState()
  const { asked, imager: wanted } = useLive.getState()
  const imager = lab && chosenImager(lab, wanted)
  if (!imager || asked === 'asking') return

  const own = asked === undefined ? undefined : rows.runs.get(asked)
  try {
    if (liveCallIn(rows)) await api.live.end()
    else if (own && isLiveRun(own) && isUnderWay(own)) await api.cancel({ run: own.id })
    else await startLive(imager)
  } catch (error) {
    useLive.setState({ asked: undefined, problem: messageOf(error) })
  }
}

async function startLive(imager: string): Promise<void> {
  useLive.setState({ imager, asked: 'asking', problem: undefined })
  showFrame(null)
  if (useMap.getState().layout === 'Map') useMap.setState({ layout: 'Image' })

  const run = await api.call({ tool: liveToolOf(imager), input: {} })
  useLive.setState({ asked: run.id })
}

function liveCallIn({ calls }: Mirror): Call | undefined {
  return calls.filter((call) => call.status === 'started' && isLiveView(call)).at(-1)
}
