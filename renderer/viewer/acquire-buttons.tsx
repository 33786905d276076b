import { Camera, LoaderCircle } from 'lucide-react'
import { liveToolOf } from '../../common/text/live-text.ts'
import { useIsLive, useLab } from '../engine/state.ts'
import type { useManualCall } from '../engine/use-manual-call.ts'
import { useCommands } from '../palette/commands.ts'
import { showFrame } from '../screen.ts'
import { LiveButton } from './live/live-controls.tsx'
import { chosenImager, imagersOf, useLive, useLiveCall } from './live/live-state.ts'

export function AcquireButtons({ acquisition }: { acquisition: ReturnType<typeof useManualCall> }) {
  const lab = useLab()
  const live = useLiveCall()
  const wanted = useLive(({ imager }) => imager)
  const ready = useIsLive() && !acquisition.busy

  const imagers = imagersOf(lab)
  const shownLive = imagers.find((name) => live?.tool === liveToolOf(name))
  const chosen = shownLive ?? chosenImager(lab, wanted)

  /** Under live view it takes the field that that shows, with the same settings. */
  function acquire(imager: string) {
    if (!ready) return
    useLive.setState({ imager })
    showFrame(null)
    void acquisition.send(`${imager}.acquire_image`, imager === shownLive ? live?.asked : {})
  }

  useCommands(
    imagers.map((name) => ({
      id: `acquire ${name}`,
      title: `${name === shownLive ? 'Snap' : 'Acquire'} an image with ${name}`,
      group: 'Viewer',
      run: () => acquire(name),
    })),
  )
  if (!chosen) return null

  return (
    <>
      <button
        type="button"
        className="button primary acquire"
        title={shownLive && 'Keep a frame, at full depth'}
        aria-disabled={!ready}
        onClick={() => acquire(chosen)}
      >
        {acquisition.busy ? <LoaderCircle /> : <Camera />} {shownLive ? 'Snap' : 'Acquire'}
      </button>
      <LiveButton imager={chosen} />
      {imagers.length > 1 && (
        <select
          className="field channel-choice"
          aria-label="Acquire with"
          value={chosen}
          disabled={shownLive !== undefined}
          onChange={(event) => useLive.setState({ imager: event.target.value })}
        >
          {imagers.map((name) => (
            <option key={name}>{name}</option>
          ))}
        </select>
      )}
    </>
  )
}
