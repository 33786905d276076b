import { type KeyboardEvent, type PointerEvent, useEffect, useEffectEvent, useRef } from 'react'
import type { Point } from '../../common/frames/frame.ts'
import { clamp } from '../../common/numbers.ts'
import type { Range } from '../../instruments/contract.ts'
import type { Size } from '../ui/use-size.ts'
import { fromScreen, panBy, type View, zoomAbout } from './view.ts'

type Options = {
  view: View
  room: Size
  /** The least and the greatest scale. */
  scales: Range
  /** Null asks for the view that fits everything. */
  onChange(view: View | null): void
}

export const ZOOM_STEP = Math.SQRT2

const PAN_STEP = 60
const WHEEL_PER_DOUBLING = 300

/** For a wheel that reports lines, as Firefox's does. */
const PIXELS_PER_LINE = 33

export const ARROWS: Readonly<Record<string, Point>> = {
  ArrowLeft: { x: PAN_STEP, y: 0 },
  ArrowRight: { x: -PAN_STEP, y: 0 },
  ArrowUp: { x: 0, y: PAN_STEP },
  ArrowDown: { x: 0, y: -PAN_STEP },
}

/**
 * Props for an element of size `room`. The wheel zooms about the pointer, a drag or an arrow pans,
 * + and - zoom, and 0 or a double click fits.
 */
export function usePanZoom({ view, room, scales, onChange }: Options) {
  const ref = useRef<HTMLDivElement>(null)
  const grip = useRef<{ view: View; spot: Point }>(null)

  function zoom(factor: number, anchor = view.centre) {
    onChange(zoomAbout(view, anchor, clamp(view.scale * factor, ...scales)))
  }

  const onWheel = useEffectEvent((event: WheelEvent, element: Element) => {
    event.preventDefault()
    const turn = event.deltaY * (event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : PIXELS_PER_LINE)
    zoom(2 ** (-turn / WHEEL_PER_DOUBLING), fromScreen(view, room, spotIn(element, event)))
  })

  // React listens to the wheel passively, and so can't keep a pinch from zooming the whole page.
  useEffect(() => {
    const element = ref.current
    if (!element) return

    const listener = (event: WheelEvent) => onWheel(event, element)
    element.addEventListener('wheel', listener, { passive: false })
    return () => element.removeEventListener('wheel', listener)
  }, [])

  return {
    ref,
    tabIndex: 0,
    onDoubleClick: () => onChange(null),

    onPointerDown(event: PointerEvent) {
      if (event.button > 1) return
      event.currentTarget.setPointerCapture(event.pointerId)
      grip.current = { view, spot: spotIn(event.currentTarget, event) }
    },

    onPointerMove(event: PointerEvent) {
      if (!grip.current) return
      const { x, y } = spotIn(event.currentTarget, event)
      const { view, spot } = grip.current
      onChange(panBy(view, { x: x - spot.x, y: y - spot.y }))
    },

    onLostPointerCapture() {
      grip.current = null
    },

    onKeyDown(event: KeyboardEvent) {
      if (event.ctrlKey || event.metaKey || event.altKey) return
      const shift = ARROWS[event.key]

      if (shift) onChange(panBy(view, shift))
      else if (event.key === '+' || event.key === '=') zoom(ZOOM_STEP)
      else if (event.key === '-') zoom(1 / ZOOM_STEP)
      else if (event.key === '0') onChange(null)
      else return

      event.preventDefault()
    },
  }
}

/** Where the pointer is, from the element's top left corner. */
export function spotIn(element: Element, pointer: { clientX: number; clientY: number }): Point {
  const { left, top } = element.getBoundingClientRect()
  return { x: pointer.clientX - left, y: pointer.clientY - top }
}
