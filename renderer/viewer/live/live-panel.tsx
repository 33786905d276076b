import { Check, Repeat, RotateCcw, TriangleAlert } from 'lucide-react'
import { useEffect, useState } from 'react'
import type { LiveChannel, LivePicture } from '../../../common/frames/live-picture.ts'
import { formatNumber } from '../../../common/frames/units.ts'
import { counted } from '../../../common/text/counted.ts'
import { useEngine, useLab } from '../../engine/state.ts'
import { quantity } from '../../ui/wording.ts'
import { bestOf, type FocusPoint, TRACE_MS } from './focus-trace.ts'
import { useLive } from './live-state.ts'

/** The frame rate is that of about this long. */
const RATE_MS = 2000

export function LivePanel({ picture }: { picture: LivePicture }) {
  const { channels, frame } = picture
  const countOf = ({ saturation }: LiveChannel) => (saturation.isPatch ? saturation.count : 0)
  const [worst] = channels.toSorted((a, b) => countOf(b) - countOf(a))

  return (
    <section className="live-panel small figures" aria-label="Live view">
      <Pace picture={picture} />
      {worst && <Saturation channel={worst} pixels={frame.width * frame.height} />}
      <FocusMeter />
    </section>
  )
}

function Pace({ picture }: { picture: LivePicture }) {
  const { run, tally, isStreamed, frame } = picture
  const pace = usePace(tally.frames)
  const kept = useEngine(({ rows }) => {
    return rows.frames.filter((it) => Number(it.run) > run && it.source === frame.source).at(-1)?.id
  })

  return (
    <div>
      <p className="row">
        <span className="live-mark">Live</span>
        <span className="grow truncate">{pace}</span>
        <span className="muted">{(tally.exposureMs / 1000).toFixed(1)} s exposed</span>
      </p>
      {!isStreamed && (
        <p className="row toned tone-attention">
          <Repeat /> Each frame is a new exposure: {tally.frames} so far
        </p>
      )}
      {kept && <p role="status">Kept as frame {kept}</p>}
    </div>
  )
}

/** Also tells of a picture that has frozen, which nothing else would show. */
function usePace(frames: number): string {
  const [now, setNow] = useState(() => performance.now())
  const [times] = useState<number[]>([])

  useEffect(() => {
    const at = performance.now()
    if (frames > 0) times.push(at)
    while (times.length > 2 && at - Number(times[0]) > RATE_MS) times.shift()
  }, [frames, times])

  useEffect(() => {
    const timer = setInterval(() => setNow(performance.now()), RATE_MS / 4)
    return () => clearInterval(timer)
  }, [])

  const [first = now, last = now] = [times[0], times.at(-1)]
  if (now - last > RATE_MS) return `${Math.round((now - last) / 1000)} s old`

  const rate = (1000 * (times.length - 1)) / (last - first)
  return last > first ? `${Number(rate.toPrecision(2))} frames/s` : ''
}

function FocusMeter() {
  const points = useLive((live) => live.trace?.points) ?? []
  const [best, last] = [bestOf(points), points.at(-1)]
  const percent = best?.sharpness && last ? Math.round((100 * last.sharpness) / best.sharpness) : 0

  return (
    <div className="focus-meter">
      <div className="row">
        <h3>Focus</h3>
        <meter
          aria-label="Focus, against its recent best"
          max={100}
          value={percent}
          style={{ backgroundSize: `${percent}%` }}
        />
        <span className="percent">{percent}%</span>
        <button
          type="button"
          title="Forget the best focus"
          aria-label="Forget the best focus"
          onClick={() => useLive.setState({ trace: undefined })}
        >
          <RotateCcw />
        </button>
      </div>
      <svg viewBox="0 0 1 1" preserveAspectRatio="none" aria-hidden="true">
        {best?.sharpness ? <path d={pathOf(points, best.sharpness)} /> : null}
      </svg>
      <p className="muted truncate">
        {best?.sharpness ? <Best points={points} /> : 'No detail to focus on'}
      </p>
    </div>
  )
}

/** Of the frames that were taken with the focus at rest, since only their height is known. */
function Best({ points }: { points: readonly FocusPoint[] }) {
  const focus = bestOf(points.filter(({ isAtRest }) => isAtRest))?.focus
  const parameters = useLab().instruments.flatMap((instrument) => instrument.parameters)
  const axis = parameters.find(({ id }) => id === focus?.id)
  const hasVaried = points.some((point) => point.focus?.value !== focus?.value)
  if (!focus || !hasVaried || axis?.kind !== 'number') return 'Against the sharpest recent frame'

  return `Sharpest at ${axis.id} = ${quantity(focus.value, axis.unit)}`
}

/** The newest is at the right edge, and the best at the top. */
function pathOf(points: readonly FocusPoint[], best: number): string {
  const end = points.at(-1)?.at ?? 0
  const span = Math.max(TRACE_MS, end - (points[0]?.at ?? 0))
  const spots = points.map(({ at, sharpness }) => {
    return `${(1 - (end - at) / span).toFixed(4)} ${(1 - sharpness / best).toFixed(2)}`
  })
  return `M${spots.join('L')}`
}

function Saturation({ channel, pixels }: { channel: LiveChannel; pixels: number }) {
  const { level, isInferred, peak, count, isPatch } = channel.saturation
  if (peak === null) return null

  if (isPatch) {
    const share = (100 * count) / pixels
    const amount = share < 0.1 ? counted(count, 'pixel') : `${Number(share.toPrecision(2))}%`
    return (
      <p className="row toned tone-bad">
        <TriangleAlert />
        <strong role="alert">{isInferred ? 'Likely saturated' : 'Saturated'}</strong>
        {amount} at {level}
      </p>
    )
  }

  if (level === null) return <p className="muted">Peak {formatNumber(peak)}, with no known limit</p>
  return (
    <p className="row muted">
      <Check />
      {count > 0 ? `${counted(count, 'lone pixel')} at ${level}` : `Peak ${peak} of ${level}`}
    </p>
  )
}
