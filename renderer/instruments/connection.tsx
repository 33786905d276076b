import { Check, CircleAlert, RefreshCw, Unplug } from 'lucide-react'
import type { InstrumentDescription } from '../../main/lab/description.ts'
import { api } from '../engine/api.ts'
import { useCanOperate, useEngine, useIsLive, useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'

/** Why nothing of an instrument can be read: it is offline, or every reading fails alike. */
export function useTrouble({ offline, parameters }: InstrumentDescription): string | undefined {
  return useEngine(({ readbacks }) => {
    const errors = parameters.map(({ id }) => {
      const reading = readbacks[id]
      return reading && 'error' in reading ? reading.error.replace(`${id}: `, '') : undefined
    })
    return offline ?? (new Set(errors).size === 1 ? errors[0] : undefined)
  })
}

export function ConnectionState(props: { instrument: InstrumentDescription; trouble?: string }) {
  const live = useIsLive()
  const isOutOfUse = useLab().faults.some((it) => it.instruments.includes(props.instrument.name))
  if (!live) return <span className="status tone-bad">not live</span>

  const [word, tone, Icon] = props.instrument.offline
    ? ([isOutOfUse ? 'out of use' : 'offline', 'bad', Unplug] as const)
    : props.trouble
      ? (['no reading', 'attention', CircleAlert] as const)
      : (['online', 'good', Check] as const)

  return (
    <span className={`status tone-${tone}`}>
      <Icon />
      {word}
    </span>
  )
}

export function Reconnect({ instrument }: { instrument: InstrumentDescription }) {
  const { name, offline, canReconnect } = instrument
  const request = useRequest()
  const live = useIsLive()
  if (!useCanOperate() || !canReconnect) return null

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
