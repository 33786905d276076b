import './sliders.css'
import { Blend, Film, ImageOff, Layers, Pause, Play, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useCommands } from '../../palette/commands.ts'
import { Problem } from '../../ui/problem.tsx'
import { withSymbols } from '../../ui/wording.ts'
import { FrameView, ShownView } from '../frame-view.tsx'
import { useViewer } from '../viewer-state.ts'
import { type Axis, axisNamed, nameAlong, projectedAxis, type Stack, sliderAxes } from './stack.ts'
import { type Place, toggleOverlay, toggleProjection } from './use-place.ts'
import type { Slice } from './use-slice.ts'

/** What is at the sliders' place, or why nothing is. */
export function SliceView({ slice }: { slice: Slice }) {
  const { shown, frame, absence, problem, notes = [] } = slice
  const isComparing = useViewer((viewer) => viewer.reference !== null)

  if (!frame) {
    return (
      <div className="no-frame" role="status">
        <Problem text={problem} />
        {absence && (
          <>
            <ImageOff strokeWidth={1} />
            <strong>{absence.state}</strong>
            <p className="muted">{absence.why}</p>
          </>
        )}
      </div>
    )
  }

  return (
    <div className="slice">
      {shown && !isComparing ? <ShownView shown={shown} /> : <FrameView frame={frame} />}
      {notes.length > 0 && (
        <p className="slice-notes row small" role="status">
          <TriangleAlert /> {withSymbols(notes.join(' · '))}
        </p>
      )}
    </div>
  )
}

/** One for each axis, as in napari. */
export function Sliders({ stack, place }: { stack: Stack; place: Place }) {
  const { overlays, projects, reference } = useViewer()
  const axes = sliderAxes(stack)
  const projected = projectedAxis(stack)
  const hasChannels = axisNamed(stack, 'channel') !== undefined
  const combined = reference ? [] : [overlays && 'channel', projects && projected?.name]

  const group = 'Viewer'
  useCommands([
    ...axes.map((axis) => {
      const title = `Play or pause: ${axis.title}`
      return { id: `play ${axis.name}`, group, title, run: () => place.togglePlay(axis) }
    }),
    ...(hasChannels
      ? [{ id: 'overlay', group, title: 'Overlay the channels', run: toggleOverlay }]
      : []),
    ...(projected
      ? [{ id: 'project', group, title: 'Maximum projection', run: toggleProjection }]
      : []),
  ])
  if (axes.length === 0) return null

  return (
    <fieldset className="sliders small" aria-label="Sliders">
      {axes.map((axis) => (
        <Slider
          key={axis.name}
          {...{ stack, axis, place }}
          isCombined={combined.includes(axis.name)}
        >
          {axis.name === 'channel' && (
            <Toggle label="Overlay the channels" hotkey="O" isOn={overlays} onClick={toggleOverlay}>
              <Blend />
            </Toggle>
          )}
          {axis.name === projected?.name && (
            <Toggle
              label="Maximum projection"
              hotkey="M"
              isOn={projects}
              onClick={toggleProjection}
            >
              <Layers />
            </Toggle>
          )}
        </Slider>
      ))}
    </fieldset>
  )
}

type SliderProps = {
  stack: Stack
  axis: Axis
  place: Place
  /** All that lies along it is on screen at once. */
  isCombined: boolean
  children: ReactNode
}

function Slider({ stack, axis, place, isCombined, children }: SliderProps) {
  const { name, title, size } = axis
  const at = place.index[name]
  const isPlaying = place.playing === name
  const named = at === undefined ? '' : nameAlong(stack, name, at, place.slice.frame)
  const whole = name === 'channel' ? 'overlay' : isCombined ? 'maximum' : 'all'
  const text =
    isCombined || at === undefined
      ? whole
      : [`${at + 1}/${size}`, named].filter(Boolean).join(' · ')

  return (
    <div className="slider" data-combined={isCombined}>
      <span className="muted">{title}</span>
      <Toggle label={`Play ${title}`} isOn={isPlaying} onClick={() => place.togglePlay(axis)}>
        {isPlaying ? <Pause /> : <Play />}
      </Toggle>
      <input
        type="range"
        aria-label={title}
        aria-valuetext={text}
        min={1}
        max={size}
        value={(at ?? 0) + 1}
        onChange={({ target }) => place.goTo(axis, target.valueAsNumber - 1)}
      />
      <span className="figures truncate" title={text}>
        {text}
      </span>
      {children}
    </div>
  )
}

type ToggleProps = {
  label: string
  hotkey?: string
  isOn: boolean
  onClick(): void
  children: ReactNode
}

function Toggle({ label, hotkey, isOn, ...button }: ToggleProps) {
  return (
    <button
      type="button"
      className="button quiet"
      aria-label={label}
      aria-pressed={isOn}
      title={hotkey ? `${label} (${hotkey})` : label}
      {...button}
    />
  )
}

/** Adds the film strip, with the frames of focusing and tracking. */
export function AidsButton() {
  const showsAids = useViewer((viewer) => viewer.showsAids)
  const toggle = () => useViewer.setState({ showsAids: !showsAids })

  return (
    <button
      type="button"
      className="button quiet"
      aria-pressed={showsAids}
      title="Every frame in a strip, with those of focusing and tracking"
      onClick={toggle}
    >
      <Film /> Aids
    </button>
  )
}
