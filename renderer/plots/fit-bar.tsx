import { TriangleAlert } from 'lucide-react'
import { fitInWords, type ScanFit } from '../../common/scan-fit.ts'
import { moveTo } from '../engine/move-to.ts'
import { useCanOperate } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'

/** A scan's fit in numbers, and the way to its centre. */
export function FitBar({ fit, unit }: { fit: ScanFit; unit: string }) {
  const request = useRequest()
  const canOperate = useCanOperate()
  const { at } = fit

  return (
    <>
      <section className="row fit-bar" aria-label="Fit" data-reliable={fit.reliable}>
        {!fit.reliable && <TriangleAlert />}
        <p className="figures grow">
          {fitInWords(fit, unit)} {fit.reliable && <span className="muted">in {fit.signal}</span>}
        </p>
        {at && canOperate && (
          <button
            type="button"
            className="button small"
            disabled={request.pending}
            onClick={() => request.attempt(() => moveTo(at))}
          >
            Go to the centre
          </button>
        )}
      </section>
      <Problem text={request.problem} onDismiss={request.dismiss} />
    </>
  )
}
