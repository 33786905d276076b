import {
  ChartSpline,
  Contrast,
  Maximize,
  ScanSearch,
  SquareDashed,
  ZoomIn,
  ZoomOut,
} from 'lucide-react'
import type { FrameShape } from '../../common/frames/frame.ts'
import { clamp } from '../../common/numbers.ts'
import { useCanOperate } from '../engine/state.ts'
import { useCommands } from '../palette/commands.ts'
import { toggleObjects, useObjects } from './objects/objects-state.ts'
import type { Placement } from './placement.ts'
import { ZOOM_STEP } from './use-pan-zoom.ts'
import { setView, useViewer } from './viewer-state.ts'

type Props = { frame: FrameShape; placement: Placement; isLive: boolean }

export function ViewTools({ frame, placement, isLive }: Props) {
  const { showsContrast, showsProfile, showsBox, current } = useViewer()
  const showsObjects = useObjects((objects) => objects.isShown)
  const canOperate = useCanOperate()
  const { view, scales } = placement
  const zoomTo = (scale: number) => setView(frame, { ...view, scale: clamp(scale, ...scales) })

  const tools = [
    { title: 'Zoom in', icon: <ZoomIn />, run: () => zoomTo(view.scale * ZOOM_STEP) },
    { title: 'Zoom out', icon: <ZoomOut />, run: () => zoomTo(view.scale / ZOOM_STEP) },
    { title: 'Fit the frame', icon: <Maximize />, run: () => setView(frame, null) },
    { title: 'Zoom to 1:1', icon: '1:1', run: () => zoomTo(frame.width / devicePixelRatio) },
    {
      title: 'Contrast and colours',
      icon: <Contrast />,
      pressed: showsContrast,
      isHidden: isLive,
      run: () => useViewer.setState({ showsContrast: !showsContrast }),
    },
    {
      title: 'Line profile',
      icon: <ChartSpline />,
      pressed: showsProfile,
      run: () => useViewer.setState({ showsProfile: !showsProfile, showsBox: false }),
    },
    {
      title: 'Measure a box',
      icon: <SquareDashed />,
      pressed: showsBox,
      isHidden: isLive,
      run: () => useViewer.setState({ showsBox: !showsBox, showsProfile: false }),
    },
    {
      title: 'Find objects',
      icon: <ScanSearch />,
      pressed: showsObjects,
      isHidden: isLive || !canOperate,
      run: () => current && toggleObjects(current),
    },
  ].filter(({ isHidden }) => !isHidden)
  useCommands(
    tools.map(({ title, run }) => ({ id: `viewer ${title}`, group: 'Viewer', title, run })),
  )

  return (
    <div className="view-tools">
      {tools.map(({ title, icon, pressed, run }) => (
        <button
          key={title}
          type="button"
          className="button quiet small"
          title={title}
          aria-label={title}
          aria-pressed={pressed}
          onClick={run}
        >
          {icon}
        </button>
      ))}
    </div>
  )
}
