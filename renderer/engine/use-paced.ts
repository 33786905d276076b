/** A series brings hundreds of frames a second, and fetching each would take the engine's time from it. */
import { useEffect, useRef, useState } from 'react'
import { useEngine } from './state.ts'

const PACE_MS = 200

/** `value` itself or, while a series is being taken, what it was at most `PACE_MS` ago. */
export function usePaced<Value>(value: Value): Value {
  const isTaking = useEngine(({ rows }) =>
    rows.calls
      .values()
      .some(({ tool, status }) => status === 'started' && tool.endsWith('.acquire_series')),
  )
  const [paced, setPaced] = useState(value)
  const pacedAt = useRef(0)

  useEffect(() => {
    const catchUp = () => {
      pacedAt.current = performance.now()
      setPaced(value)
    }
    const timer = setTimeout(catchUp, isTaking ? pacedAt.current + PACE_MS - performance.now() : 0)
    return () => clearTimeout(timer)
  }, [value, isTaking])

  return isTaking ? paced : value
}
