/** All that is drawn over the frames. Each kind has a shape or a word, and not only a colour. */
import './marks.css'
import type { Point } from '../../common/frames/frame.ts'
import { clamp } from '../../common/numbers.ts'
import { counted } from '../../common/text/counted.ts'
import type { Size } from '../ui/use-size.ts'
import { fromScreen, toScreen, type View } from '../viewer/view.ts'
import { type Area, centreOf, cornersOf, sharedBy } from './area.ts'
import type { Scene } from './use-scene.ts'
import type { Waiting } from './use-waiting.ts'

type Props = { scene: Scene; selection: Area | null; view: View; room: Size }

type Project = (point: Point) => Point

export function Marks({ scene, selection, view, room }: Props) {
  const { trail, here, field, shown, pins, waiting } = scene
  const project: Project = (point) => toScreen(view, room, point)
  const outline = (corners: readonly Point[]) => `${lineThrough(corners.map(project))}Z`
  const stamps = (points: readonly Point[], shape: string) => stamp(points.map(project), shape)

  return (
    <svg className="map-marks" role="img" aria-label={describe(scene)}>
      <Limits {...{ scene, view, room }} />
      {scene.showsPath && <path className="path" d={lineThrough(trail.path.map(project))} />}
      {scene.showsPath && <path className="stops" d={stamps(trail.path, 'h0')} />}
      {shown && <path className="shown" d={outline(shown.corners)} />}

      <Cased className="failure" d={stamps(trail.failures, 'm-5-5l10 10m0-10l-10 10')} />
      <Cased className="hit" d={stamps(trail.hits, 'm-9 0a9 9 0 1 0 18 0a9 9 0 1 0-18 0')} />

      {field && <Cased className="present" d={outline(field)} />}
      {here && <Cased className="present" d={stamps([here], CROSS)} />}

      {pins.map(({ name, place }) => (
        <g key={name} className="pin">
          <Cased d={stamps([place], 'm0-5l5 5l-5 5l-5-5z')} />
          <text {...project(place)} dx={9} dy={4}>
            {name}
          </text>
        </g>
      ))}

      {waiting.map((each) => (
        <Proposed key={each.question.id} waiting={each} here={here} {...{ project, room }} />
      ))}
      {selection && <Cased className="selection" d={outline(cornersOf(selection))} />}
    </svg>
  )
}

const CROSS = 'm-7 0h14m-7-7v14'

/** With a dark edge, which sets it off from any image. */
function Cased({ className, d }: { className?: string; d: string }) {
  return (
    <g className={className}>
      <path className="casing" d={d} />
      <path d={d} />
    </g>
  )
}

/** Shades what is out of bounds. An axis without limits runs off the screen. */
function Limits({ scene: { stage }, view, room }: Omit<Props, 'selection'>) {
  const near = fromScreen(view, room, { x: -9, y: -9 })
  const far = fromScreen(view, room, { x: room.width + 9, y: room.height + 9 })
  const screen: Area = { x: [near.x, far.x], y: [near.y, far.y] }

  const outline = (area: Area) => {
    return `${lineThrough(cornersOf(area).map((corner) => toScreen(view, room, corner)))}Z`
  }
  const { x, y } = stage.limits
  const allowed = outline(sharedBy({ x: x ?? screen.x, y: y ?? screen.y }, screen))

  return (
    <g className="limits">
      <pattern id="out-of-bounds" width={8} height={8} patternUnits="userSpaceOnUse">
        <path d="M0 8L8 0" />
      </pattern>
      <path className="beyond" d={outline(screen) + allowed} fill="url(#out-of-bounds)" />
      <path d={allowed} />
    </g>
  )
}

type ProposedProps = { waiting: Waiting; here: Point | undefined; project: Project; room: Size }

function Proposed({ waiting, here, project, room }: ProposedProps) {
  const { question, centres, reach, line } = waiting
  const outline = (area: Area) => `${lineThrough(cornersOf(area).map(project))}Z`
  const isPoint = centres.x[0] === centres.x[1] && centres.y[0] === centres.y[1]
  const aim = project(centreOf(centres))
  const corner = project({ x: reach.x[0], y: reach.y[0] })

  return (
    <g className="proposed" data-question={question.id}>
      <Cased className="reach" d={line ? lineThrough(line.map(project)) : outline(reach)} />
      {isPoint ? <Cased d={stamp([aim], CROSS)} /> : <path className="way" d={outline(centres)} />}
      {isPoint && here && <path className="way" d={lineThrough([project(here), aim])} />}
      <text x={clamp(corner.x, 6, room.width - 130)} y={clamp(corner.y - 9, 14, room.height - 6)}>
        Waiting for approval
      </text>
    </g>
  )
}

function lineThrough(spots: readonly Point[]): string {
  return spots.map((spot, index) => `${index === 0 ? 'M' : 'L'}${pair(spot)}`).join('')
}

function stamp(spots: readonly Point[], shape: string): string {
  return spots.map((spot) => `M${pair(spot)}${shape}`).join('')
}

function pair({ x, y }: Point): string {
  return `${x.toFixed(1)} ${y.toFixed(1)}`
}

/** "12 frames, 1 hit" */
export function describe({ placed, trail }: Pick<Scene, 'placed' | 'trail'>): string {
  const parts = [
    counted(placed.length, 'frame'),
    trail.hits.length > 0 && counted(trail.hits.length, 'hit'),
    trail.failures.length > 0 && counted(trail.failures.length, 'failed site'),
  ]
  return parts.filter(Boolean).join(', ')
}
