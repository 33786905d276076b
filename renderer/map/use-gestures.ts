import { type KeyboardEvent, type PointerEvent, useRef, useState } from 'react'
import type { Point } from '../../common/frames/frame.ts'
import { distance } from '../../common/frames/geometry.ts'
import type { Size } from '../ui/use-size.ts'
import { spotIn, usePanZoom } from '../viewer/use-pan-zoom.ts'
import { fromScreen, type View } from '../viewer/view.ts'
import { type Area, areaAround, rounded } from './area.ts'

type Options = Parameters<typeof usePanZoom>[0] & {
  /** Whether a plain drag selects. With Shift it does the other thing. */
  selects: boolean
  onSelect(area: Area): void
  onPick(point: Point): void
}

type Press = { readonly spot: Point; readonly point: Point; readonly selects: boolean }

/** A press that strays less than this many pixels is a click. */
const CLICK_SLACK = 4

/** Panning and zooming, with a drag that selects and a click or Enter that picks. */
export function useGestures({ selects, onSelect, onPick, ...options }: Options) {
  const { view, room, onChange } = options
  const panZoom = usePanZoom(options)
  const press = useRef<Press & { hasStrayed?: boolean }>(null)
  const [draft, setDraft] = useState<Area>()
  const [pointer, setPointer] = useState<Point>()

  function onPointerDown(event: PointerEvent) {
    if (event.button > 1) return
    const isSelecting = event.button === 0 && selects !== event.shiftKey
    press.current = { ...locate(event, view, room), selects: isSelecting }

    if (isSelecting) event.currentTarget.setPointerCapture(event.pointerId)
    else panZoom.onPointerDown(event)
  }

  function onPointerMove(event: PointerEvent) {
    const { spot, point } = locate(event, view, room)
    const held = press.current
    setPointer(point)
    if (!held) return

    held.hasStrayed ||= distance(spot, held.spot) >= CLICK_SLACK
    if (!held.hasStrayed) return
    if (!held.selects) return panZoom.onPointerMove(event)

    // A map that went on fitting a live run would slide under the rectangle.
    onChange(view)
    setDraft(areaAround([held.point, point]))
  }

  function onPointerUp(event: PointerEvent) {
    const held = press.current
    if (!held || event.button !== 0) return
    if (!held.hasStrayed) return onPick(held.point)

    const area = areaAround([held.point, locate(event, view, room).point])
    if (held.selects && area.x[0] < area.x[1] && area.y[0] < area.y[1]) onSelect(area)
  }

  function onLostPointerCapture() {
    press.current = null
    setDraft(undefined)
    panZoom.onLostPointerCapture()
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Enter') onPick(view.centre)
    else panZoom.onKeyDown(event)
  }

  const onPointerLeave = () => setPointer(undefined)
  const own = { onPointerDown, onPointerMove, onPointerUp, onPointerLeave, onLostPointerCapture }
  return { handlers: { ...panZoom, ...own, onKeyDown }, draft, pointer }
}

function locate(event: PointerEvent, view: View, room: Size) {
  const spot = spotIn(event.currentTarget, event)
  return { spot, point: rounded(fromScreen(view, room, spot), 1 / view.scale) }
}
