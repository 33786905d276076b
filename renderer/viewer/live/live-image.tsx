import './live.css'
import { LoaderCircle } from 'lucide-react'
import { useMemo, useRef } from 'react'
import type { Point } from '../../../common/frames/frame.ts'
import { centrePixelOf, difference } from '../../../common/frames/geometry.ts'
import type { LivePicture } from '../../../common/frames/live-picture.ts'
import { transform } from '../../../common/frames/matrix.ts'
import type { Call } from '../../../main/store/records.ts'
import { moveTo } from '../../engine/move-to.ts'
import { useCanOperate, useEngine } from '../../engine/state.ts'
import { useRequest } from '../../engine/use-request.ts'
import { Problem } from '../../ui/problem.tsx'
import { ChannelChoice } from '../channel-choice.tsx'
import { type Display, useDisplay } from '../display.ts'
import { axesOf } from '../frame-axes.ts'
import { ImageView } from '../frame-view.tsx'
import { chooseChannels, layersOf, type Shown } from '../layers.ts'
import type { Sight } from '../placement.ts'
import { setView, shapeKey, useViewer } from '../viewer-state.ts'
import type { Steering } from '../viewport.tsx'
import { LivePanel } from './live-panel.tsx'
import { useLive } from './live-state.ts'
import { useLiveFrames } from './use-live-frames.ts'

/** The frames of live view while its `call` goes on, and afterwards the last of them. */
export function LiveImage({ call }: { call: Call | undefined }) {
  const picture = useLive((live) => live.picture)
  const display = useDisplay()
  const canOperate = useCanOperate()
  const moving = useRequest()
  const sight = useRef<Sight>(undefined)
  useLiveFrames(call?.run, sight)

  const isOn = call !== undefined && picture !== undefined && picture.run === call.run
  const shown = useMemo(() => picture && toShow(picture, display, isOn), [picture, display, isOn])

  if (!shown || !picture || (call && !isOn)) {
    return (
      <div className="no-frame muted" role="status">
        <p className="row">
          <LoaderCircle /> Waiting for the first frame
        </p>
      </div>
    )
  }

  const steer = (move: () => Promise<void>) => !moving.pending && moving.attempt(move)
  const steering: Steering = {
    centre: (pixel) => steer(() => centreOn(picture, pixel)),
    nudge: (shift) => steer(() => moveBy(picture, shift)),
  }

  return (
    <>
      <Problem text={moving.problem} onDismiss={moving.dismiss} />
      <ImageView
        shown={shown}
        onSight={(next) => (sight.current = next)}
        steering={isOn && canOperate && axesOfStage(picture) ? steering : undefined}
        meters={isOn && <LivePanel picture={picture} />}
      />
    </>
  )
}

export function LiveChannelChoice() {
  const frame = useLive(({ picture }) => picture?.frame)
  return frame && <ChannelChoice frame={frame} />
}

function toShow(picture: LivePicture, display: Display, isOn: boolean): Shown {
  const { frame, channels, patch } = picture
  const { mix } = chooseChannels(frame, display)
  const samples = channels.map(({ name, sample }) => ({ name, pixels: sample }))

  const layers = layersOf({ frame, mix, channels: samples }, display).flatMap((layer) => {
    const { pixels, sample, saturation } = channels.find(({ name }) => name === layer.name) ?? {}
    const marksFrom = mix === 'single' && saturation?.isPatch ? saturation.level : null
    return pixels ? { ...layer, pixels, sample, marksFrom } : []
  })
  return { title: isOn ? 'Live' : 'Last live frame, not stored', frame, mix, layers, patch }
}

/** Brings a pixel to the middle of the frame, and a zoomed view along with it. */
async function centreOn(picture: LivePicture, pixel: Point): Promise<void> {
  const { frame } = picture
  await moveBy(picture, difference(pixel, centrePixelOf(frame)))

  const view = useViewer.getState().views[shapeKey(frame)]
  if (view) setView(frame, { ...view, centre: { x: 0.5, y: 0.5 / axesOf(frame).aspect } })
}

/** From where the picture was taken, so that one which is out of date can't send it twice as far. */
async function moveBy({ frame, position }: LivePicture, pixels: Point): Promise<void> {
  const { source, geometry } = frame
  const axes = axesOfStage({ frame })
  if (!axes) return

  if (!geometry)
    throw new Error(`The scale of ${source} is not known. Run calibrate to measure it.`)
  if (!position) throw new Error(`${axes.x} or ${axes.y} gives no good reading.`)

  const shift = transform(geometry, pixels)
  const moved = (['x', 'y'] as const).filter((axis) => shift[axis] !== 0)
  await moveTo(Object.fromEntries(moved.map((axis) => [axes[axis], position[axis] + shift[axis]])))
}

function axesOfStage({ frame }: Pick<LivePicture, 'frame'>) {
  const instruments = useEngine.getState().lab?.instruments
  return instruments?.find(({ name }) => name === frame.source)?.imager?.axes
}
