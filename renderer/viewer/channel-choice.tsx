import { useDisplay } from './display.ts'
import { chooseChannels, type FrameFacts, isInColour } from './layers.ts'

/** No channel has an empty name. */
const ALL = ''

export function ChannelChoice({ frame }: { frame: FrameFacts }) {
  const { mix, names } = chooseChannels(frame, useDisplay())
  if (frame.channels.length < 2) return null

  function choose(name: string) {
    useDisplay.setState({ channel: name === ALL ? null : name, overlay: name === ALL })
  }

  return (
    <select
      className="field channel-choice"
      aria-label="Channel"
      value={mix === 'single' ? names[0] : ALL}
      onChange={({ target }) => choose(target.value)}
    >
      {frame.channels.map((name) => (
        <option key={name} value={name}>
          {name}
        </option>
      ))}
      <option value={ALL}>{isInColour(frame) ? 'Colour' : 'Overlay'}</option>
    </select>
  )
}
