import './stage-map.css'
import { MapPin, Maximize, SquareDashed } from 'lucide-react'
import { flushSync } from 'react-dom'
import type { Run } from '../../main/store/records.ts'
import { useCanOperate } from '../engine/state.ts'
import { Problem } from '../ui/problem.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { areaAround, cornersOf, rounded, widened } from './area.ts'
import { usualSizeOf } from './fit.ts'
import { MapMenu } from './map-menu.tsx'
import { changeLook, select, useMap } from './map-state.ts'
import { MapSurface } from './map-surface.tsx'
import { PositionList } from './position-list.tsx'
import type { Stage } from './stage.ts'
import { TargetBar } from './target-bar.tsx'
import { useMapRows } from './use-map-rows.ts'
import { usePositions } from './use-positions.ts'
import { type Scene, useScene } from './use-scene.ts'
import type { Waiting } from './use-waiting.ts'

type Props = {
  stages: readonly [Stage, ...Stage[]]
  waiting: readonly Waiting[]
  run: Run | undefined
  onShow(frame: number): void
}

export function StageMap({ stages, waiting, run, onShow }: Props) {
  const rows = useMapRows(run?.id)
  const { positions, problem } = usePositions()
  const { stage: chosen, drag, showsPositions } = useMap()
  const canOperate = useCanOperate()

  const named = (name: string | null | undefined) => stages.find((each) => each.name === name)
  const taken = rows.frames.filter(({ source }) => named(source))
  const stage = named(chosen) ?? waiting[0]?.stage ?? named(taken.at(-1)?.source) ?? stages[0]
  const scene = useScene(stage, rows, positions, waiting)
  const selects = canOperate && drag === 'Select'

  const leftOut = taken.length - scene.placed.filter(({ frame }) => named(frame.source)).length
  const hint = rows.isLoaded ? hintFor(leftOut, selects) : 'Loading…'

  return (
    <section className="stage-map" aria-label="Stage map">
      <div className="pane-bar">
        {stages.length > 1 && <StageChoice stages={stages} stage={stage} />}
        {canOperate && <SelectTools scene={scene} />}
        <span className="grow" />
        <button
          type="button"
          className="button quiet"
          aria-label="Fit the map"
          title="Fit everything (0)"
          onClick={() => changeLook(stage.name, { view: null })}
        >
          <Maximize />
        </button>
        <button
          type="button"
          className="button quiet"
          aria-expanded={showsPositions}
          onClick={() => useMap.setState({ showsPositions: !showsPositions })}
        >
          <MapPin /> Positions
        </button>
        <MapMenu scene={scene} />
      </div>
      <Problem text={rows.problem ?? problem} />

      <div className="map-body">
        <MapSurface {...{ scene, selects, hint, onShow }} />
        {showsPositions && <PositionList stage={stage} positions={positions} />}
      </div>
      <TargetBar />
    </section>
  )
}

function StageChoice({ stages, stage }: { stages: readonly Stage[]; stage: Stage }) {
  return (
    <select
      className="field"
      aria-label="Map of"
      value={stage.name}
      onChange={(event) => useMap.setState({ stage: event.target.value })}
    >
      {stages.map(({ name }) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  )
}

function SelectTools({ scene: { stage, here } }: { scene: Scene }) {
  const drag = useMap((map) => map.drag)

  function typeBounds() {
    const size = usualSizeOf(stage)
    const field = widened(areaAround([here ?? { x: 0, y: 0 }]), size)
    const area = areaAround(cornersOf(field).map((corner) => rounded(corner, size.width / 100)))

    flushSync(() => select(stage.name, useMap.getState().looks[stage.name]?.selection ?? area))
    document.querySelector<HTMLInputElement>('.selection-card input')?.select()
  }

  return (
    <>
      <Segmented
        label="Dragging"
        options={['Select', 'Pan']}
        value={drag}
        onChange={(drag) => useMap.setState({ drag })}
      />
      <button
        type="button"
        className="button quiet"
        aria-label="Type an area"
        title="Select an area by typing its bounds"
        onClick={typeBounds}
      >
        <SquareDashed />
      </button>
    </>
  )
}

function hintFor(leftOut: number, selects: boolean): string {
  if (leftOut > 0) return `Left out: ${leftOut} from another stage, or with no scale`
  return selects ? 'Drag to select, or with Shift to pan' : 'Drag to pan, and scroll to zoom'
}
