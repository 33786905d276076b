import './viewport.css'
import type { KeyboardEvent, MouseEvent } from 'react'
import type { Point } from '../../common/frames/frame.ts'
import { centrePixelOf } from '../../common/frames/geometry.ts'
import { Axes } from '../plots/figure.tsx'
import type { Size } from '../ui/use-size.ts'
import { describe, valuesAt } from './caption.ts'
import { FrameCanvas } from './frame-canvas.tsx'
import { type FrameFacts, indexOf, type Shown } from './layers.ts'
import type { Segment } from './line-profile.ts'
import { ObjectsOverlay } from './objects/objects-overlay.tsx'
import { place } from './placement.ts'
import { ProfileLine } from './profile-line.tsx'
import { ScaleBar } from './scale-bar.tsx'
import { ARROWS, spotIn, usePanZoom } from './use-pan-zoom.ts'
import { usePieces } from './use-pieces.ts'
import type { View } from './view.ts'

type Props = {
  shown: Shown
  room: Size
  view: View | null
  onView(view: View | null): void
  /** In the frame's plane. */
  pointer: Point | null
  onPointer(point: Point | null): void
  line: Segment | undefined
  box: Segment | undefined
  steering?: Steering | undefined
}

/** How live view moves the stage, in the frame's pixels: to bring one to the middle, or by so many. */
export type Steering = { centre(pixel: Point): void; nudge(shift: Point): void }

/** Of what is in view. */
const NUDGE = 0.1

/** Around the room, for the axes and the caption. */
export const MARGIN = { left: 62, right: 14, top: 6, bottom: 64 }

/** One frame with its axes, which can be zoomed and panned. */
export function Viewport(props: Props) {
  const { shown, room, view, onView, pointer, onPointer, line, box, steering } = props
  const placement = place(shown.frame, view, room)
  const { visible, axes } = placement
  const panZoom = usePanZoom({ ...placement, room, onChange: onView })
  const pieces = usePieces(shown, placement)
  const pointed = pointer && placement.pixelAt(pointer)
  const inOverview = pointed && valuesAt(shown, pointed)
  const values =
    inOverview && (pieces.map((it) => valuesAt(it, pointed)).find(Boolean) ?? inOverview)

  const { x, y, ...size } = visible
  const middle = placement.spotOf(centrePixelOf(shown.frame))
  const span = Math.abs(axes.x.to - axes.x.from)

  function centre(event: MouseEvent) {
    const pixel = placement.pixelAt(placement.pointAt(spotIn(event.currentTarget, event)))
    const isOnFrame = indexOf(shown, { x: pixel.x + 0.5, y: pixel.y + 0.5 }) !== undefined
    if (isOnFrame) steering?.centre(pixel)
  }

  function onKeyDown(event: KeyboardEvent) {
    const pan =
      steering && event.shiftKey && event.target === event.currentTarget && ARROWS[event.key]
    if (!pan) return panZoom.onKeyDown(event)

    event.preventDefault()
    const { whole } = placement
    steering.nudge({
      x: (-Math.sign(pan.x) * NUDGE * shown.frame.width * size.width) / whole.width,
      y: (-Math.sign(pan.y) * NUDGE * shown.frame.height * size.height) / whole.height,
    })
  }

  return (
    <figure className="viewport" aria-label={shown.title}>
      <div
        {...panZoom}
        className="room"
        style={{ ...room, left: MARGIN.left, top: MARGIN.top }}
        role="application"
        aria-label={`${shown.title}. Arrows pan, + and - zoom, and 0 fits.`}
        onPointerMoveCapture={(event) => {
          // A pan carries one point along under the pointer.
          if (event.currentTarget.hasPointerCapture(event.pointerId)) return
          onPointer(placement.pointAt(spotIn(event.currentTarget, event)))
        }}
        onDoubleClick={steering ? centre : panZoom.onDoubleClick}
        onKeyDown={onKeyDown}
        onPointerLeave={() => onPointer(null)}
        onKeyUp={({ key }) => key.startsWith('Arrow') && onPointer(placement.view.centre)}
        onBlur={() => onPointer(null)}
      >
        <FrameCanvas shown={shown} placement={placement} />
        {pieces.map((piece) => (
          <FrameCanvas key={JSON.stringify(piece.patch)} shown={piece} placement={placement} />
        ))}
        {steering && <div className="centre-mark" style={{ left: middle.x, top: middle.y }} />}
        <ObjectsOverlay frame={shown.frame} placement={placement} room={room} />
        {box && <ProfileLine frame={shown.frame} line={box} placement={placement} isBox />}
        {line && <ProfileLine frame={shown.frame} line={line} placement={placement} />}
      </div>

      <div className="picture" style={{ ...size, left: MARGIN.left + x, top: MARGIN.top + y }}>
        <Axes {...axes} size={size} />
        {!isPlot(shown.frame) && (
          <ScaleBar pixels={size.width} span={span} unit={shown.frame.geometry?.unit ?? 'px'} />
        )}
      </div>

      <figcaption className="small figures truncate">
        {values ?? <span className="muted">{describe(shown)}</span>}
      </figcaption>
    </figure>
  )
}

/** A picture that code drew has its own axes, which a scale bar would cover. */
function isPlot({ geometry, settings }: FrameFacts): boolean {
  return geometry === null && 'rendering' in settings
}
