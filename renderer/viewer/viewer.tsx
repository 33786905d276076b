import './viewer.css'
import { Images, Scan, SkipForward } from 'lucide-react'
import { useEffect, useEffectEvent } from 'react'
import type { Run } from '../../main/store/records.ts'
import { useCanOperate, useLab } from '../engine/state.ts'
import { useFrame } from '../engine/use-frame.ts'
import { useManualCall } from '../engine/use-manual-call.ts'
import { showFrame, useScreen } from '../screen.ts'
import { Problem } from '../ui/problem.tsx'
import { AcquireButtons } from './acquire-buttons.tsx'
import { ChannelChoice } from './channel-choice.tsx'
import { CompareBar, CompareButton } from './compare.tsx'
import { FilmStrip } from './film-strip.tsx'
import { FrameView } from './frame-view.tsx'
import { LiveNews } from './live/live-controls.tsx'
import { LiveChannelChoice, LiveImage } from './live/live-image.tsx'
import { useLive, useLiveCall } from './live/live-state.ts'
import { ReelChoice } from './reel-choice.tsx'
import { AidsButton, SliceView, Sliders } from './stack/sliders.tsx'
import { usePlace } from './stack/use-place.ts'
import { hasAxes, useStack } from './stack/use-stack.ts'
import { useFilm } from './use-film.ts'
import { useViewer } from './viewer-state.ts'

export function Viewer({ run }: { run: Run | undefined }) {
  const { film, current, isLoading, isBare, indexed, problem: filmProblem, ...reels } = useFilm(run)
  const pinned = useScreen((screen) => screen.frame)
  const { frame: stored, problem } = useFrame(current)
  const { call, showsLive } = useLiveOnScreen(pinned, `${run?.id} ${current}`)
  const anchor = showsLive ? undefined : stored
  const stack = useStack(anchor, run, indexed)
  const place = usePlace(stack, anchor)
  const frame = stack ? place.slice.frame : anchor
  const acquisition = useManualCall()
  const canOperate = useCanOperate()

  // It runs only while the viewer is in sight.
  useEffect(() => {
    useViewer.setState({ current: frame })
    return () => useViewer.setState({ current: undefined })
  }, [frame])

  return (
    <section className="viewer" aria-label="Viewer" onKeyDown={place.onKeyDown}>
      <div className="pane-bar">
        {canOperate && <AcquireButtons acquisition={acquisition} />}
        <span className="grow" />
        {pinned !== null && (
          <button
            type="button"
            className="button follow"
            aria-label="Follow the latest"
            onClick={() => showFrame(null)}
          >
            <SkipForward /> Latest
          </button>
        )}
        {showsLive && !call && stored && (
          <button type="button" className="button follow" onClick={forgetPicture}>
            <Images /> Stored frames
          </button>
        )}
        {hasAxes(run) && reels.reel === 'run' && current && !showsLive && <AidsButton />}
        {anchor && <CompareButton frame={frame ?? anchor} film={film} />}
        {anchor && <ChannelChoice frame={frame ?? anchor} />}
        {showsLive && <LiveChannelChoice />}
      </div>
      <LiveNews />
      <Problem text={acquisition.problem} onDismiss={acquisition.dismiss} />
      <Problem text={problem ?? filmProblem} />

      {frame && <CompareBar frame={frame} />}
      {stack ? <SliceView slice={place.slice} /> : frame && <FrameView frame={frame} />}
      {showsLive && <LiveImage call={call} />}
      {!anchor &&
        !showsLive &&
        (isLoading || current ? <div className="no-frame" /> : <NoFrame run={run} />)}
      {stack && <Sliders stack={stack} place={place} />}
      <div className="film-bar">
        {reels.takenByHand > 0 && <ReelChoice run={isBare ? undefined : run?.id} {...reels} />}
        {film.length > 1 && !showsLive && <FilmStrip film={film} current={frame?.id ?? current} />}
      </div>
    </section>
  )
}

/** Live view's last frame stays until a stored one is picked, or the `subject` changes. */
function useLiveOnScreen(pinned: number | null, subject: string) {
  const call = useLiveCall()
  const hasPicture = useLive(({ picture }) => picture !== undefined)
  const forget = useEffectEvent((_subject: string, isPicked: boolean) => {
    if (!call || isPicked) forgetPicture()
  })

  useEffect(() => forget(subject, pinned !== null), [subject, pinned])
  return { call, showsLive: pinned === null && (call !== undefined || hasPicture) }
}

function forgetPicture(): void {
  useLive.setState({ picture: undefined })
}

function NoFrame({ run }: { run: Run | undefined }) {
  const canImage = useLab().instruments.some(({ imager }) => imager)
  const next = useCanOperate()
    ? 'Acquire takes one where the stage is now. Live shows what is there, and stores nothing.'
    : 'The next one that the operator takes is shown here.'

  return (
    <div className="no-frame">
      <Scan strokeWidth={1} />
      <h2>{run?.status === 'completed' ? `Run ${run.id} has no images` : 'No image yet'}</h2>
      <p className="muted">
        {canImage ? next : 'No instrument in this lab takes images. Scans are plotted here.'}
      </p>
    </div>
  )
}
