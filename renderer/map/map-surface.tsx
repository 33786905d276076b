import { useState } from 'react'
import type { Point } from '../../common/frames/frame.ts'
import { displayUnit } from '../../common/frames/units.ts'
import { useCanOperate } from '../engine/state.ts'
import { Problem } from '../ui/problem.tsx'
import { type Size, useSize } from '../ui/use-size.ts'
import { withSymbols } from '../ui/wording.ts'
import type { View } from '../viewer/view.ts'
import { centreOf, describeSize, sizeOf } from './area.ts'
import { usualSizeOf } from './fit.ts'
import { FrameLayer } from './frame-layer.tsx'
import { THINNEST } from './in-sight.ts'
import { changeLook, select, useLook } from './map-state.ts'
import { describe, Marks } from './marks.tsx'
import { holds } from './placed.ts'
import { Rulers } from './rulers.tsx'
import { SelectionCard } from './selection-card.tsx'
import { useGestures } from './use-gestures.ts'
import type { Scene } from './use-scene.ts'
import { useTiles } from './use-tiles.ts'
import { useView } from './use-view.ts'

type Props = { scene: Scene; selects: boolean; hint: string; onShow(frame: number): void }

/** How many screen pixels the usual field may take, at the least and at the most. */
const FIELD_PIXELS = [0.01, 1e6] as const

/** A site is under the pointer within this many pixels. */
const SITE_REACH = 10

export function MapSurface(props: Props) {
  const [ref, room] = useSize()

  return (
    <div className="map-room">
      <div className="map-plane" ref={ref}>
        {room.width > 0 && room.height > 0 && <Plane {...props} room={room} />}
      </div>
    </div>
  )
}

function Plane({ scene, selects, hint, onShow, room }: Props & { room: Size }) {
  const { stage, placed } = scene
  const { selection } = useLook(stage.name)
  const view = useView(scene, room)
  const canOperate = useCanOperate()
  const tiles = useTiles()
  const [problem, setProblem] = useState<string>()
  const { width } = usualSizeOf(stage)

  const { handlers, draft, pointer } = useGestures({
    view,
    room,
    selects,
    scales: [FIELD_PIXELS[0] / width, FIELD_PIXELS[1] / width],
    onChange: (view) => changeLook(stage.name, { view }),
    onSelect: (area) => canOperate && select(stage.name, area),
    onPick(point) {
      const { frame } = whatIsAt(point, scene, view)
      if (selection) select(stage.name, null)
      else if (frame) onShow(frame)
    },
  })

  const underPointer = pointer && describePlace(pointer, scene, view)
  const reading = draft ? describeSize(sizeOf(draft), stage.unit) : underPointer

  return (
    <>
      <Rulers view={view} room={room} unit={stage.unit} />
      <div
        {...handlers}
        className={selects ? 'map-surface selects' : 'map-surface'}
        role="application"
        aria-label="Map. Arrows pan, + and - zoom, 0 fits, and Enter shows the frame in the middle"
      >
        <FrameLayer {...{ placed, view, room, tiles }} onProblem={setProblem} />
        <Marks {...{ scene, view, room }} selection={draft ?? selection} />
      </div>
      <p className="map-reading small figures truncate">
        {reading ?? [describe(scene), hint].filter(Boolean).join('. ')}
      </p>
      {selection && !draft && (
        <SelectionCard
          scene={scene}
          area={selection}
          side={centreOf(selection).y < view.centre.y ? 'bottom' : 'top'}
        />
      )}
      <Problem
        text={problem && `${problem} Dismiss to try again.`}
        onDismiss={() => tiles.retry()}
      />
    </>
  )
}

function whatIsAt(point: Point, { placed, trail }: Scene, { scale }: View) {
  const isNear = ({ x, y }: Point) => Math.hypot(x - point.x, y - point.y) * scale < SITE_REACH
  const site = (trail.hits.find(isNear) ?? trail.failures.findLast(isNear))?.measurement
  const top = placed.findLast((each) => holds(each, point, THINNEST / 2 / scale))

  return { frame: site?.frame ?? top?.frame.id, remark: site && (site.mark ?? 'hit') }
}

function describePlace(point: Point, scene: Scene, view: View): string {
  const { frame, remark } = whatIsAt(point, scene, view)
  const place = `x ${point.x}, y ${point.y} ${displayUnit(scene.stage.unit)}`
  return [place, frame && `frame ${frame}`, remark && withSymbols(remark)]
    .filter(Boolean)
    .join(' · ')
}
