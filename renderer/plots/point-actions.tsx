import { ChevronLeft, ChevronRight } from 'lucide-react'
import type { Run, Values } from '../../main/store/records.ts'
import { goBackToStart, moveTo } from '../engine/move-to.ts'
import { useCanOperate, useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { isRecurring, isUnderWay } from '../runs/run-kinds.ts'
import { useRunOnScreen } from '../screen.ts'
import { Problem } from '../ui/problem.tsx'
import { quantity } from '../ui/wording.ts'
import type { Measured, Series } from './series.ts'

type Props = {
  run: Run
  points: Series
  /** The buttons step through these after the points. */
  hits: Series
  picked: Measured | undefined
  onPick(point: Measured | undefined): void
}

/** Once a run has let go of the instruments: move them to one of its points, or to its start. */
export function PointActions({ run, points, hits, picked, onPick }: Props) {
  const request = useRequest()
  const targets = useTargetsOf(picked)
  const canOperate = useCanOperate()
  // The plot may be that of a child, and the start is that of the run on screen.
  const whole = useRunOnScreen() ?? run
  if (isUnderWay(run) || isRecurring(run)) return null

  const count = points.length + hits.length
  const hit = hits.indexOf(picked?.id)
  const index = hit < 0 ? points.indexOf(picked?.id) : points.length + hit
  const pick = (at: number) => onPick(points.at(at) ?? hits.at(at - points.length))

  const description = picked
    ? describe(picked)
    : canOperate
      ? 'Pick a point to go to it'
      : 'Pick a point'
  const goBack = () => goBackToStart(whole.id)

  return (
    <>
      <Problem text={request.problem} onDismiss={request.dismiss} />
      <div className="pane-bar point-actions small">
        <button
          type="button"
          className="button quiet icon"
          aria-label="Previous point"
          onClick={() => pick((index > 0 ? index : count) - 1)}
        >
          <ChevronLeft />
        </button>
        <button
          type="button"
          className="button quiet icon"
          aria-label="Next point"
          onClick={() => pick((index + 1) % count)}
        >
          <ChevronRight />
        </button>
        <span className="muted figures truncate grow" title={description}>
          {description}
        </span>

        {canOperate && (
          <>
            <button
              type="button"
              className="button"
              disabled={!targets || request.pending}
              onClick={() => targets && request.attempt(() => moveTo(targets))}
            >
              Go to this point
            </button>
            <button
              type="button"
              className="button"
              disabled={request.pending || isUnderWay(whole)}
              onClick={() => request.attempt(goBack)}
            >
              Back to the start
            </button>
          </>
        )}
      </div>
    </>
  )
}

/** A point's position as targets, if every part of it is a parameter that can be set, in its unit. */
function useTargetsOf(point: Measured | undefined): Values | undefined {
  const parameters = useLab().instruments.flatMap((instrument) => instrument.parameters)
  const canSet = (name: string, unit: string) =>
    parameters.some(
      (it) => it.id === name && it.writable && (it.kind !== 'number' || it.unit === unit),
    )

  const targets = point?.position.flatMap(({ name, unit, value }) => {
    return value !== null && canSet(name, unit) ? [[name, value] as const] : []
  })
  return targets?.length && targets.length === point?.position.length
    ? Object.fromEntries(targets)
    : undefined
}

function describe({ position, mark }: Measured): string {
  const place = position.map(({ name, unit, value }) => `${name} ${quantity(value ?? '?', unit)}`)
  return [place.join(', '), mark].filter(Boolean).join(': ')
}
