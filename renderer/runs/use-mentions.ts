import { useEffect, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import type { Mention } from '../../main/store/search.ts'
import { api } from '../engine/api.ts'
import { useEngine } from '../engine/state.ts'
import { isManual, isUnderWay } from './run-kinds.ts'

const TYPING_MS = 150

type Found = {
  readonly words: readonly string[]
  readonly mentions: readonly Mention[]
  readonly problem?: string
}

/** Asks the engine where these words were written, once the operator has stopped typing. */
export function useMentions(words: string[]) {
  const remarks = useEngine((engine) => engine.rows.remarks)
  const atRest = useEngine(
    ({ rows }) => rows.runs.filter((run) => !isUnderWay(run) && !isManual(run)).length,
  )
  const epoch = useEngine((engine) => engine.epoch)
  const [found, setFound] = useState<Found>({ words: [], mentions: [] })

  // It asks again after a new note, a run's start or end, or a new connection.
  useEffect(() => {
    if (words.length === 0) return

    const controller = new AbortController()
    const { signal } = controller
    const timer = setTimeout(async () => {
      try {
        setFound({ words, mentions: await api.mentions({ words }, { signal }) })
      } catch (error) {
        if (!signal.aborted) setFound({ words, mentions: [], problem: messageOf(error) })
      }
    }, TYPING_MS)

    return () => {
      clearTimeout(timer)
      controller.abort()
    }
  }, [words, remarks, atRest, epoch])

  const isCurrent = found.words === words
  return { mentions: found.mentions, isCurrent, problem: isCurrent ? found.problem : undefined }
}
