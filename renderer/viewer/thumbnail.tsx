import './thumbnail.css'
import { Activity, ImageOff } from 'lucide-react'
import { useEffect, useRef, useState } from 'react'
import type { FrameRecord } from '../../main/store/records.ts'
import { useFrame } from '../engine/use-frame.ts'
import { showFrame } from '../screen.ts'
import { fetchPicture, showOn } from './picture.ts'

const LONGEST_SIDE = 96

/** One that is scrolled past sooner than this is never fetched. */
const LINGER_MS = 60

export function Thumbnails({ frames }: { frames: readonly number[] }) {
  if (frames.length === 0) return null

  return (
    <div className="row thumbnails">
      {frames.map((id) => (
        <Thumbnail key={id} id={id} />
      ))}
    </div>
  )
}

/** One that `waits` is not fetched yet, since it may be about to pass by. */
type Props = { id: number; current?: boolean; waits?: boolean }

export function Thumbnail({ id, current, waits = false }: Props) {
  const [isWanted, setWanted] = useState(!waits)
  if (!waits && !isWanted) setWanted(true)
  const { frame, problem } = useFrame(isWanted ? id : undefined, LINGER_MS)

  return (
    <button
      type="button"
      className="thumbnail"
      aria-label={`Show frame ${id}`}
      aria-current={current}
      onClick={() => showFrame(id)}
    >
      {problem && <ImageOff />}
      {frame && (frame.height === 1 ? <Activity /> : <Picture frame={frame} />)}
    </button>
  )
}

function Picture({ frame }: { frame: FrameRecord }) {
  const canvas = useRef<HTMLCanvasElement>(null)
  const [failed, setFailed] = useState(false)

  useEffect(() => {
    const controller = new AbortController()
    const timer = setTimeout(() => {
      fetchPicture(frame, LONGEST_SIDE, controller.signal).then(
        (picture) => showOn(canvas.current, picture),
        () => setFailed(!controller.signal.aborted),
      )
    }, LINGER_MS)

    return () => {
      clearTimeout(timer)
      controller.abort()
    }
  }, [frame])

  return failed ? <ImageOff /> : <canvas ref={canvas} width={1} height={1} />
}
