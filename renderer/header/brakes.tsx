import { Pause, Square } from 'lucide-react'
import { messageOf } from '../../common/errors.ts'
import { api } from '../engine/api.ts'
import { useEngine } from '../engine/state.ts'
import type { useRequest } from '../engine/use-request.ts'
import { useCommands } from '../palette/commands.ts'
import { isUnderWay } from '../runs/run-kinds.ts'
import { useShortcut } from '../ui/use-shortcut.ts'

type Request = ReturnType<typeof useRequest>

/** Pause and Stop. The header shows what goes wrong with their requests. */
export function Brakes({ stopping, pausing }: { stopping: Request; pausing: Request }) {
  const underWay = useEngine((engine) => [...engine.rows.runs.values()].some(isUnderWay))
  const isPausing = useEngine((engine) => Object.values(engine.pausing).some(Boolean))

  const stop = () => stopping.attempt(stopEverything)
  const pause = () => pausing.attempt(() => api.pause({}))
  useShortcut('Escape', stop)
  useShortcut('F8', pause)
  useCommands([
    { id: 'stop', title: 'Stop everything', group: 'Runs', keys: 'Esc', run: stop },
    { id: 'pause', title: 'Pause every run', group: 'Runs', keys: 'F8', run: pause },
  ])

  return (
    <div className="row">
      <button
        type="button"
        className={underWay ? 'button' : 'button muted'}
        title="Pause every run once its running call has ended"
        aria-keyshortcuts="F8"
        onClick={pause}
      >
        <Pause /> {isPausing ? 'Pausing' : 'Pause'} <kbd>F8</kbd>
      </button>
      <button
        type="button"
        className="button stop"
        title="Stop every run and instrument now"
        aria-keyshortcuts="Escape"
        onClick={stop}
      >
        <Square fill="currentColor" /> {stopping.pending ? 'Stopping' : 'Stop'} <kbd>Esc</kbd>
      </button>
    </div>
  )
}

async function stopEverything(): Promise<void> {
  const { problems } = await api.stop().catch((error: unknown) => {
    throw new Error(
      `Stop was not confirmed (${messageOf(error)}). Use the instrument's own controls.`,
    )
  })

  // What the banner says of the safe state goes with the banner, once it is no longer true.
  const others = problems.filter((problem) => !useEngine.getState().unsafe.includes(problem))
  if (others.length > 0) throw new Error(['Stop was not complete:', ...others].join('\n'))
}
