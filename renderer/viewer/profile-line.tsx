import { type KeyboardEvent, type PointerEvent, useRef } from 'react'
import type { FrameShape, Point } from '../../common/frames/frame.ts'
import { nearestPixel, type Segment } from './line-profile.ts'
import type { Placement } from './placement.ts'
import { spotIn } from './use-pan-zoom.ts'
import { setLine } from './viewer-state.ts'

type Props = { frame: FrameShape; line: Segment; placement: Placement }

const ENDS = [
  ['from', 'Start of the line'],
  ['to', 'End of the line'],
] as const

const ARROWS: Readonly<Record<string, Point>> = {
  ArrowLeft: { x: -1, y: 0 },
  ArrowRight: { x: 1, y: 0 },
  ArrowUp: { x: 0, y: -1 },
  ArrowDown: { x: 0, y: 1 },
}

/** A drag draws the line anew, or moves one of its ends. With Shift it is left to pan. */
export function ProfileLine({ frame, line, placement }: Props) {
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
    setLine(frame, { ...held.current.line, [held.current.end]: pixelUnder(event) })
  }

  function nudge(event: KeyboardEvent, end: keyof Segment) {
    const arrow = ARROWS[event.key]
    if (!arrow) return
    event.stopPropagation()
    event.preventDefault()

    const step = event.shiftKey ? 10 : 1
    const moved = { x: line[end].x + arrow.x * step, y: line[end].y + arrow.y * step }
    setLine(frame, { ...line, [end]: nearestPixel(frame, moved) })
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
        <line x1={from.x} y1={from.y} x2={to.x} y2={to.y} />
      </svg>
      {ENDS.map(([end, label]) => (
        <button
          key={end}
          type="button"
          className={end}
          aria-label={label}
          style={{ left: { from, to }[end].x, top: { from, to }[end].y }}
          onPointerDown={(event) => grab(event, end)}
          onKeyDown={(event) => nudge(event, end)}
        />
      ))}
    </div>
  )
}
