import { useEffect, useState } from 'react'
import type { InstrumentDescription } from '../../main/lab/description.ts'
import { useLab } from '../engine/state.ts'
import { useManualCall } from '../engine/use-manual-call.ts'
import { showReel } from '../screen.ts'
import { Problem } from '../ui/problem.tsx'
import { openSetup } from './open-setup.ts'

/** Offers an instrument that has just been added its first image or count, and then makes way for it. */
export function FirstUse({ name }: { name: string }) {
  const instrument = useLab().instruments.find((each) => each.name === name)
  const { send, busy, problem } = useManualCall()
  const [isSent, setSent] = useState(false)
  const isDone = isSent && !busy && !problem

  useEffect(() => {
    if (!isDone) return
    showReel('hand')
    openSetup(null)
  }, [isDone])

  if (!instrument || instrument.offline) return null
  const first = firstCallOf(instrument)

  return (
    <div className="first-use stack">
      <div className="row">
        <p className="grow" role="status">
          <strong>{name}</strong> is connected. Its controls are on the left.
        </p>
        {first && (
          <button
            type="button"
            className="button primary"
            aria-disabled={busy}
            onClick={() => busy || send(first.tool, first.input).then(() => setSent(true))}
          >
            {first.label}
          </button>
        )}
      </div>
      <Problem text={problem} />
    </div>
  )
}

function firstCallOf({ name, imager, detectors: [detector] }: InstrumentDescription) {
  if (imager) return { label: 'Take the first image', tool: `${name}.acquire_image`, input: {} }
  if (!detector) return undefined

  const input = { detectors: detector.countedWith }
  return { label: `Count ${detector.name}`, tool: `${name}.count`, input }
}
