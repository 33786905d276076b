import { displayUnit } from '../../common/frames/units.ts'
import type { ParameterDescription } from '../../main/lab/description.ts'
import { useEngine, useIsLive } from '../engine/state.ts'
import { readbackText } from './readback-text.ts'

type Props = {
  parameter: ParameterDescription
  /** Why it can't be read is said once for its whole instrument. */
  isTroubleSaid?: boolean
}

export function Readback({ parameter, isTroubleSaid = false }: Props) {
  const reading = useEngine((engine) => engine.readbacks[parameter.id])
  const live = useIsLive()

  const measured = reading && 'value' in reading ? reading : undefined
  const error = reading && 'error' in reading && !isTroubleSaid ? reading.error : undefined
  const doubt = measured?.quality ?? error

  return (
    <>
      <output
        className={live ? 'readback figures' : 'readback figures not-live'}
        aria-label={`${parameter.id} readback`}
        aria-live="off"
      >
        {measured && doubt !== 'overload' ? readbackText(measured.value, parameter) : '—'}{' '}
        <span className="unit">{parameter.kind === 'number' && displayUnit(parameter.unit)}</span>
      </output>
      {doubt && doubt !== 'good' && <span className="quality small">{doubt}</span>}
    </>
  )
}
