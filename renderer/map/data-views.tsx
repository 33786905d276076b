import './data-views.css'
import { LocateFixed } from 'lucide-react'
import { Activity, type ReactNode, useMemo } from 'react'
import type { Run } from '../../main/store/records.ts'
import { useLab } from '../engine/state.ts'
import { useCommands } from '../palette/commands.ts'
import { showFrame } from '../screen.ts'
import { Boundary } from '../ui/boundary.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { useSize } from '../ui/use-size.ts'
import { changeLook, type Layout, useMap } from './map-state.ts'
import { stagesOf } from './stage.ts'
import { StageMap } from './stage-map.tsx'
import { useWaiting, type Waiting } from './use-waiting.ts'

type Props = { run: Run | undefined; children: ReactNode }

/** From this width on there is room for both, in pixels. */
const WIDE = 920

/** The viewer, which is its child, and the stage map: one of them, or both side by side. */
export function DataViews({ run, children }: Props) {
  const { instruments } = useLab()
  const stages = useMemo(() => stagesOf(instruments), [instruments])
  const waiting = useWaiting(stages)
  const [ref, { width }] = useSize()

  const layouts: Layout[] = width >= WIDE ? ['Image', 'Map', 'Both'] : ['Image', 'Map']
  const wanted = useMap((map) => map.layout)
  const layout = layouts.includes(wanted) ? wanted : 'Image'
  const [first, ...others] = stages

  function showMap() {
    if (layout === 'Image') setLayout(layouts.at(-1) ?? 'Map')
  }

  function showPlace({ stage }: Waiting) {
    useMap.setState({ stage: stage.name })
    changeLook(stage.name, { view: null })
    showMap()
  }

  function showPositions() {
    useMap.setState({ showsPositions: true })
    showMap()
  }

  function show(frame: number) {
    showFrame(frame)
    if (layout === 'Map') setLayout('Image')
  }

  const commands = [
    { id: 'map', title: 'Show the stage map', group: 'Map', run: showMap },
    { id: 'image', title: 'Show the image', group: 'Map', run: () => setLayout('Image') },
    { id: 'positions', title: 'Named positions', group: 'Map', run: showPositions },
  ]
  useCommands(first ? commands : [])
  if (!first) return children

  return (
    <div className="data-views" data-layout={layout} data-choices={layouts.length} ref={ref}>
      <div className="view-switch">
        <Segmented label="View" options={layouts} value={layout} onChange={setLayout} />
      </div>
      {waiting[0] && <WaitingNotice waiting={waiting[0]} onShow={showPlace} />}

      <div className="views">
        <Activity mode={layout === 'Map' ? 'hidden' : 'visible'}>{children}</Activity>
        {layout !== 'Image' && (
          <Boundary>
            <StageMap stages={[first, ...others]} {...{ waiting, run }} onShow={show} />
          </Boundary>
        )}
      </div>
    </div>
  )
}

function setLayout(layout: Layout): void {
  useMap.setState({ layout })
}

function WaitingNotice({ waiting, onShow }: { waiting: Waiting; onShow(waiting: Waiting): void }) {
  return (
    <button type="button" className="button waiting-notice small" onClick={() => onShow(waiting)}>
      <LocateFixed /> See where the waiting request would go
    </button>
  )
}
