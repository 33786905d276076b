import { type ReactNode, useEffect, useState } from 'react'
import type { FrameShape, Point } from '../../common/frames/frame.ts'
import type { FrameRecord } from '../../main/store/records.ts'
import { Problem } from '../ui/problem.tsx'
import { type Size, useSize } from '../ui/use-size.ts'
import { BoxPanel } from './box-panel.tsx'
import { ContrastPanel } from './contrast-panel.tsx'
import type { Shown } from './layers.ts'
import { nearestPixel, type Segment } from './line-profile.ts'
import { ObjectsPanel } from './objects/objects-panel.tsx'
import { useObjects } from './objects/objects-state.ts'
import { place, type Sight, sightOf } from './placement.ts'
import { LineScan, ProfilePanel } from './profile-plots.tsx'
import { useShown } from './use-shown.ts'
import { ViewTools } from './view-tools.tsx'
import { setView, shapeKey, useViewer } from './viewer-state.ts'
import { MARGIN, type Steering, Viewport } from './viewport.tsx'

type Props = {
  shown: Shown
  other?: Shown | undefined
  /** Live view's own panel. The histogram is shown with it, or else the line profile. */
  meters?: ReactNode
  onSight?(sight: Sight): void
  steering?: Steering | undefined
}

const BLINK_MS = 600

export function FrameView({ frame }: { frame: FrameRecord }) {
  const { shown, other, problem } = useShown(frame)

  if (!shown) {
    return <div className="no-frame muted">{problem ? <Problem text={problem} /> : 'Loading…'}</div>
  }

  return <ShownView shown={shown} other={other} />
}

export function ShownView({ shown, other }: Props) {
  const View = shown.frame.height === 1 ? LineScan : ImageView
  return <View shown={shown} other={other} />
}

export function ImageView({ shown, other, meters, onSight, steering }: Props) {
  const { views, lines, showsProfile, comparison, ...viewer } = useViewer()
  const showsContrast = meters ? !showsProfile : viewer.showsContrast
  const [ref, size] = useSize()
  const [pointer, setPointer] = useState<Point | null>(null)
  const isBlinked = useBlink(other !== undefined && comparison === 'blink')

  const { frame } = shown
  const pair = other && comparison !== 'blink' ? [other, shown] : undefined
  const onScreen = pair ?? [isBlinked && other ? other : shown]
  const room = roomIn(size, onScreen.length)

  const key = shapeKey(frame)
  const view = views[key] ?? null
  const line = showsProfile ? (lines[key] ?? lineAcross(frame)) : undefined
  const box = viewer.showsBox && !meters ? (viewer.boxes[key] ?? middleOf(frame)) : undefined
  const searched = useObjects((objects) => objects.isShown) && !meters && viewer.current
  const placement = place(frame, view, room)
  useEffect(() => {
    if (size.width > 0) onSight?.(sightOf(placement, devicePixelRatio))
  })

  return (
    <div className="image-view">
      <div className="image-and-tools">
        <div className="viewports" ref={ref}>
          {onScreen.map((each, side) => (
            <Viewport
              key={side === 0 ? 'left' : 'right'}
              {...{ room, view, pointer, steering }}
              shown={each}
              line={shapeKey(each.frame) === key ? line : undefined}
              box={shapeKey(each.frame) === key ? box : undefined}
              onView={(next) => setView(frame, next)}
              onPointer={setPointer}
            />
          ))}
        </div>
        <ViewTools frame={frame} placement={placement} isLive={Boolean(meters)} />
      </div>

      {(showsContrast || line || box || searched) && (
        <div className="view-panels">
          {meters}
          {showsContrast && <ContrastPanel shown={shown} />}
          {line && <ProfilePanel shown={shown} other={other} line={line} />}
          {box && <BoxPanel shown={shown} box={box} />}
          {searched && <ObjectsPanel frame={searched} />}
        </div>
      )}
    </div>
  )
}

function roomIn({ width, height }: Size, viewports: number): Size {
  return {
    width: Math.max(Math.floor(width / viewports) - MARGIN.left - MARGIN.right, 1),
    height: Math.max(height - MARGIN.top - MARGIN.bottom, 1),
  }
}

function lineAcross(frame: FrameShape): Segment {
  const at = (share: number) => nearestPixel(frame, { x: share * frame.width, y: frame.height / 2 })
  return { from: at(0.1), to: at(0.9) }
}

function middleOf(frame: FrameShape): Segment {
  const at = (share: number) =>
    nearestPixel(frame, { x: share * frame.width, y: share * frame.height })
  return { from: at(0.375), to: at(0.625) }
}

function useBlink(isOn: boolean): boolean {
  const [isBlinked, setBlinked] = useState(false)

  useEffect(() => {
    if (!isOn) return
    const timer = setInterval(() => setBlinked((was) => !was), BLINK_MS)
    return () => clearInterval(timer)
  }, [isOn])

  return isOn && isBlinked
}
