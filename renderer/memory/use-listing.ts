import { useEffect, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import type { Listing } from '../../main/assistant/knowledge/memory/memory.ts'
import { api } from '../engine/api.ts'
import { useEngine } from '../engine/state.ts'

/** A search may cost a request to an embedding model, so it waits for a pause in the typing. */
const TYPING_MS = 200

const PAGE = 50

/** The notes that answer `query`, asked for again on `refresh`. */
export function useListing(query: string) {
  const [request, setRequest] = useState({ count: PAGE })
  const [answer, setAnswer] = useState<{ listing?: Listing; problem?: string }>({})

  // The dialog isn't modal, and any run may have saved a note.
  const completed = useEngine(({ rows }) => {
    return [...rows.runs.values()].filter(({ status }) => status === 'completed').length
  })

  useEffect(() => {
    const outdated = new AbortController()
    const { signal } = outdated

    async function ask() {
      try {
        setAnswer({ listing: await api.memory.list({ ...request, query }, { signal }) })
      } catch (error) {
        if (!signal.aborted) setAnswer({ problem: messageOf(error) })
      }
    }

    const timer = setTimeout(ask, query ? TYPING_MS : 0)
    return () => {
      clearTimeout(timer)
      outdated.abort()
    }
  }, [query, request, completed])

  return {
    ...answer,
    mayHaveMore: answer.listing?.notes.length === request.count,
    refresh: () => setRequest(({ count }) => ({ count })),
    showMore: () => setRequest(({ count }) => ({ count: count + PAGE })),
  }
}
