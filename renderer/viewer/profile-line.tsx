import { type KeyboardEvent, type PointerEvent, useRef } from 'react'
import type { FrameShape, Point } from '../../common/frames/frame.ts'
import { nearestPixel, type Segment } from './line-profile.ts'
import type { Placement } from './placement.ts'
import { spotIn } from './use-pan-zoom.ts'
import { setBox, setLine } from './viewer-state.ts'

type Props = { frame: FrameShape; line: Segment; placement: Placement; isBox?: boolean }

const ENDS = [
  ['from', 'Start of the line', 'First corner of the box'],
  ['to', 'End of the line', 'Second corner of the box'],
] as const

const ARROWS: Readonly<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
}

/**
 * A line, or the box of which it is the diagonal. A drag draws it anew, or moves one of its ends.
 * With Shift it is left to pan.
 */
export function ProfileLine({ frame, line, placement, isBox }: Props) {
  const set = isBox ? setBox : setLine
  const surface = useRef<HTMLDivElement>(null)
  const held = useRef<{ end: keyof Segment; line: Segment }>(null)
  const [from, to] = [placement.spotOf(line.from), placement.spotOf(line.to)]

  function pixelUnder(event: PointerEvent): Point {
    const spot = spotIn(surface.current ?? event.currentTarget, event)
    return nearestPixel(frame, placement.pixelAt(placement.pointAt(spot)))
  }

  function grab(event: PointerEvent, end?: keyof Segment) {
    if (event.button !== 0 || event.shiftKey) return
    event.stopPropagation()
    surface.current?.setPointerCapture(event.pointerId)

    const pixel = pixelUnder(event)
    held.current = end ? { end, line } : { end: 'to', line: { from: pixel, to: pixel } }
  }

  function drag(event: PointerEvent) {
    if (!held.current) return
    set(frame, { ...held.current.line, [held.current.end]: pixelUnder(event) })
  }

  function nudge(event: KeyboardEvent, end: keyof Segment) {
    const arrow = ARROWS[event.key]
    if (!arrow) return
    event.stopPropagation()
    event.preventDefault()

    const step = event.shiftKey ? 10 : 1
    const moved = { x: line[end].x + arrow.x * step, y: line[end].y + arrow.y * step }
    set(frame, { ...line, [end]: nearestPixel(frame, moved) })
  }

  return (
    <div
      className="profile-line"
      ref={surface}
      onPointerDown={grab}
      onPointerMove={drag}
      onLostPointerCapture={() => {
        held.current = null
      }}
    >
      <svg aria-hidden="true">
        {isBox ? (
          <rect {...boxAround(line, placement)} fill="none" />
        ) : (
          <line x1={from.x} y1={from.y} x2={to.x} y2={to.y} />
        )}
      </svg>
      {ENDS.map(([end, ofLine, ofBox]) => (
        <button
          key={end}
          type="button"
          className={end}
          aria-label={isBox ? ofBox : ofLine}
          style={{ left: { from, to }[end].x, top: { from, to }[end].y }}
          onPointerDown={(event) => grab(event, end)}
          onKeyDown={(event) => nudge(event, end)}
        />
      ))}
    </div>
  )
}

/** On the screen, round the whole of both corners' pixels. */
function boxAround({ from, to }: Segment, { spotOf }: Placement) {
  const first = spotOf({ x: Math.min(from.x, to.x) - 0.5, y: Math.min(from.y, to.y) - 0.5 })
  const last = spotOf({ x: Math.max(from.x, to.x) + 0.5, y: Math.max(from.y, to.y) + 0.5 })
  return { ...first, width: last.x - first.x, height: last.y - first.y }
}
