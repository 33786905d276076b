import { type PointerEvent, useLayoutEffect, useMemo, useRef } from 'react'
import type { Geometry, Point } from '../../../common/frames/frame.ts'
import {
  difference,
  distance,
  PIXEL_GEOMETRY,
  stageToPixel,
} from '../../../common/frames/geometry.ts'
import type { Size } from '../../ui/use-size.ts'
import type { FrameFacts } from '../layers.ts'
import type { Placement } from '../placement.ts'
import { spotIn } from '../use-pan-zoom.ts'
import {
  type Listed,
  listedIn,
  pickObject,
  selectObjects,
  useFinding,
  useObjects,
} from './objects-state.ts'

type Props = { frame: FrameFacts; placement: Placement; room: Size }

const INK = { listed: '#3fe0ff', selected: '#ffd84d' }

/** In the screen's pixels: how far a ring stands off its object, and how far a click may slip. */
const STAND_OFF = 2
const SLIP = 4

/** More than these in view are drawn as dots, so that panning stays smooth. */
const MOST_RINGS = 3000

/** A ring round each object, dashed if the edge cuts it. A click selects one, and with Ctrl more. */
export function ObjectsOverlay({ frame, placement, room }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null)
  const { result, selected } = useFinding(frame) ?? {}
  const takesEdge = useObjects((state) => state.takesEdge)
  const listed = useMemo(() => result && listedIn(result, takesEdge), [result, takesEdge])
  const screen = screenOf(frame.geometry ?? PIXEL_GEOMETRY, placement)

  useLayoutEffect(() => {
    const pen = canvas.current?.getContext('2d')
    if (pen && listed && selected) draw(pen, room, screen, listed, selected)
  })
  if (!listed) return null

  // The room takes the pointer in order to pan, so a click never gets here.
  function onPointerDown(down: PointerEvent) {
    const [element, spot] = [down.currentTarget, spotIn(down.currentTarget, down)]

    function onPointerUp(up: MouseEvent) {
      if (up.button !== 0 || distance(spotIn(element, up), spot) > SLIP) return
      const adds = up.ctrlKey || up.metaKey || up.shiftKey
      const hit = objectAt(spot, screen, listed ?? [])
      if (hit) pickObject(frame, hit.index, adds)
      else if (!adds) selectObjects(frame, [])
    }
    addEventListener('pointerup', onPointerUp, { once: true })
  }

  return (
    <canvas
      ref={canvas}
      className="objects-overlay"
      role="img"
      aria-label={`Outlines of ${listed.length} objects`}
      width={Math.round(room.width * devicePixelRatio)}
      height={Math.round(room.height * devicePixelRatio)}
      style={room}
      onPointerDown={onPointerDown}
    />
  )
}

type Screen = ReturnType<typeof screenOf>

/** From the stage to the screen. `scale` is the screen's pixels for each unit. */
function screenOf(geometry: Geometry, placement: Placement) {
  const spotOf = (place: Point) => placement.spotOf(stageToPixel(geometry, place))
  const { origin } = geometry
  const perX = difference(spotOf({ ...origin, x: origin.x + 1 }), spotOf(origin))
  const perY = difference(spotOf({ ...origin, y: origin.y + 1 }), spotOf(origin))
  return { spotOf, perX, perY, scale: Math.hypot(perX.x, perX.y) }
}

function objectAt(spot: Point, { spotOf, scale }: Screen, listed: readonly Listed[]) {
  const apart = (object: Listed) => distance(spotOf(object), spot)
  const near = listed.filter((object) => apart(object) <= (object.length / 2) * scale + SLIP)
  return near.sort((a, b) => apart(a) - apart(b))[0]
}

function draw(
  pen: CanvasRenderingContext2D,
  room: Size,
  screen: Screen,
  listed: readonly Listed[],
  selected: ReadonlySet<number>,
) {
  const inView = listed.filter((object) => {
    const [{ x, y }, reach] = [screen.spotOf(object), object.length * screen.scale]
    return x > -reach && y > -reach && x < room.width + reach && y < room.height + reach
  })
  const chosen = inView.filter(({ index }) => selected.has(index))

  pen.reset()
  pen.scale(devicePixelRatio, devicePixelRatio)
  drawAll(pen, screen, inView, INK.listed, 1.25)
  drawAll(pen, screen, chosen, INK.selected, 2.5)
}

function drawAll(
  pen: CanvasRenderingContext2D,
  screen: Screen,
  objects: readonly Listed[],
  ink: string,
  weight: number,
) {
  if (objects.length > MOST_RINGS) {
    pen.fillStyle = ink
    for (const { x, y } of objects.map(screen.spotOf)) pen.fillRect(x - 1, y - 1, 2, 2)
    return
  }

  for (const object of objects) {
    traceRing(pen, screen, object)
    pen.setLineDash(object.edge ? [3, 3] : [])
    // A dark edge keeps it visible on a bright ground.
    for (const [strokeStyle, lineWidth] of [
      ['#0008', weight + 1.5],
      [ink, weight],
    ]) {
      Object.assign(pen, { strokeStyle, lineWidth }).stroke()
    }
  }
}

function traceRing(
  pen: CanvasRenderingContext2D,
  { spotOf, perX, perY, scale }: Screen,
  object: Listed,
) {
  const { x, y } = spotOf(object)
  const radius = (axis: number) => axis / 2 + STAND_OFF / scale

  pen.save()
  pen.transform(perX.x, perX.y, perY.x, perY.y, x, y)
  pen.beginPath()
  pen.ellipse(
    0,
    0,
    radius(object.length),
    radius(object.width),
    (object.angle * Math.PI) / 180,
    0,
    2 * Math.PI,
  )
  pen.restore()
}
