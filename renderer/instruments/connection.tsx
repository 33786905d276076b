import { ArrowUpRight, Check, CircleAlert, LoaderCircle, RefreshCw, Unplug } from 'lucide-react'
import type { InstrumentDescription } from '../../main/lab/description.ts'
import { api } from '../engine/api.ts'
import { useCanOperate, useEngine, useIsLive, useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'

/** Why nothing of an instrument can be read: it is offline, or every reading fails alike. */
export function useTrouble(instrument: InstrumentDescription): string | undefined {
  const { offline, connecting, isReleased, parameters } = instrument
  const absence = connecting ?? (isReleased ? 'Its own software may use it.' : offline)

  return useEngine(({ readbacks }) => {
    const errors = parameters.map(({ id }) => {
      const reading = readbacks[id]
      return reading && 'error' in reading ? reading.error.replace(`${id}: `, '') : undefined
    })
    return absence ?? (new Set(errors).size === 1 ? errors[0] : undefined)
  })
}

export function ConnectionState(props: { instrument: InstrumentDescription; trouble?: string }) {
  const live = useIsLive()
  const isOutOfUse = useLab().faults.some((it) => it.instruments.includes(props.instrument.name))
  if (!live) return <span className="status tone-bad">not live</span>

  const [word, tone, Icon] = stateOf(props.instrument, isOutOfUse, props.trouble)
  return (
    <span className={`status tone-${tone}`}>
      <Icon />
      {word}
    </span>
  )
}

function stateOf(instrument: InstrumentDescription, isOutOfUse: boolean, trouble?: string) {
  if (instrument.connecting) return ['connecting', 'busy', LoaderCircle] as const
  if (instrument.isReleased) return ['released', 'attention', ArrowUpRight] as const
  if (instrument.offline) return [isOutOfUse ? 'out of use' : 'offline', 'bad', Unplug] as const
  if (trouble) return ['no reading', 'attention', CircleAlert] as const
  return ['online', 'good', Check] as const
}

export function Reconnect({ instrument }: { instrument: InstrumentDescription }) {
  const { name, offline, canReconnect, connecting } = instrument
  const request = useRequest()
  const live = useIsLive()
  if (!useCanOperate() || !canReconnect || connecting) return null

  const isSaidAbove = / is (offline:|out of use)/.test(request.problem ?? '')
  const problem = isSaidAbove ? offline && 'It still does not connect.' : request.problem

  return (
    <>
      <button
        type="button"
        className="button"
        aria-label={`Reconnect ${name}`}
        title="Connect afresh, now. Nothing is moved or sent again"
        disabled={!live}
        aria-disabled={request.pending}
        onClick={() =>
          request.pending || request.attempt(() => api.reconnect({ instrument: name }))
        }
      >
        <RefreshCw /> {request.pending ? 'Connecting…' : 'Reconnect'}
      </button>
      <Problem text={problem} onDismiss={request.dismiss} />
    </>
  )
}
