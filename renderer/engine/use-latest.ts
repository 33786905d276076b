import { useEffect, useEffectEvent, useRef, useState } from 'react'
import { messageOf } from '../../common/errors.ts'

type Outcome<Value> = { readonly key?: string; readonly value?: Value; readonly problem?: string }

/**
 * Loads again whenever `key` changes, and keeps the last value meanwhile. One load runs at a time
 * and is never abandoned, so the screen keeps up however fast the key changes.
 */
export function useLatest<Value>(key: string, load: () => Promise<Value>): Outcome<Value> {
  const [outcome, setOutcome] = useState<Outcome<Value>>({})
  const isLoading = useRef(false)

  const begin = useEffectEvent(async () => {
    isLoading.current = true
    const next = await load().then(
      (value) => ({ key, value }),
      (error: unknown) => ({ key, problem: messageOf(error) }),
    )
    isLoading.current = false
    setOutcome(next)
  })

  useEffect(() => {
    if (outcome.key !== key && !isLoading.current) void begin()
  }, [key, outcome])

  return outcome
}
