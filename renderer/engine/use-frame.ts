import { useEffect, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import type { FrameRecord } from '../../main/store/records.ts'
import { api } from './api.ts'
import { useEngine } from './state.ts'

type Found = { readonly frame?: FrameRecord; readonly problem?: string }

/** A frame's record, fetched after `lingerMs` unless it is at hand. Meanwhile the last one stays. */
export function useFrame(id: number | undefined, lingerMs = 0): Found {
  const atHand = useEngine(({ rows }) => (id === undefined ? undefined : rows.frames.get(id)))
  const [found, setFound] = useState<Found>({ frame: atHand })
  if (atHand && atHand !== found.frame) setFound({ frame: atHand })
  const isMissing = id !== undefined && !atHand && found.frame?.id !== id

  useEffect(() => {
    if (!isMissing) return

    const controller = new AbortController()
    const timer = setTimeout(() => {
      api.frame({ id }, { signal: controller.signal }).then(
        (frame) => setFound({ frame }),
        (error: unknown) => controller.signal.aborted || setFound({ problem: messageOf(error) }),
      )
    }, lingerMs)

    return () => {
      clearTimeout(timer)
      controller.abort()
    }
  }, [id, isMissing, lingerMs])

  return id === undefined ? {} : found
}
