import { useEffect, useEffectEvent, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import type { Changes } from '../../main/store/rows.ts'
import { onChanges, useEngine } from './state.ts'

export type Source<Value> = {
  load(signal: AbortSignal): Promise<Value>
  /** The rows may be ones that it has already. With no news it returns the same value. */
  follow(value: Value, changes: Changes): Value
}

type Subject = number | string | undefined

type Outcome<Value> = {
  readonly subject: Subject
  readonly request: unknown
  readonly value?: Value
  readonly problem?: string
}

/**
 * Loads something about `subject`, unless that is undefined, and keeps it current from the feed.
 * Another `request` loads it again, and the earlier value stays meanwhile.
 */
export function useFollowed<Value>(subject: Subject, source: Source<Value>, request?: unknown) {
  const epoch = useEngine((engine) => engine.epoch)
  const [outcome, setOutcome] = useState<Outcome<Value>>()
  const load = useEffectEvent(source.load)
  const follow = useEffectEvent(source.follow)

  useEffect(() => {
    if (subject === undefined || epoch === 0) return setOutcome(undefined)

    const show = (result: { value?: Value; problem?: string }) => {
      setOutcome({ subject, request, ...result })
    }
    const live = {
      load: (signal) => load(signal),
      follow: (...news) => follow(...news),
    } satisfies Source<Value>
    return keepCurrent(live, show)
  }, [subject, request, epoch])

  const own = outcome?.subject === subject ? outcome : undefined
  const isLoading = subject !== undefined && (!own || own.request !== request)
  return { value: own?.value, problem: own?.problem, isLoading }
}

/** It listens before it loads, so that no change falls between the two. Returns its end. */
function keepCurrent<Value>(
  { load, follow }: Source<Value>,
  show: (result: { value?: Value; problem?: string }) => void,
): () => void {
  const over = new AbortController()
  const unheard: Changes[] = []
  let loaded: { readonly value: Value } | undefined

  function catchUp(from: Value) {
    const value = unheard.splice(0).reduce((sum, changes) => follow(sum, changes), from)
    if (value !== loaded?.value) show({ value })
    loaded = { value }
  }

  const stopListening = onChanges((batches) => {
    unheard.push(...batches)
    if (loaded) catchUp(loaded.value)
  })

  load(over.signal).then(
    (value) => over.signal.aborted || catchUp(value),
    (error: unknown) => {
      stopListening()
      if (!over.signal.aborted) show({ problem: messageOf(error) })
    },
  )

  return () => {
    stopListening()
    over.abort()
  }
}
