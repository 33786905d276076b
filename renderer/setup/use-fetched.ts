import { useCallback, useEffect, useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import { useEngine } from '../engine/state.ts'

type Fetched<Value> = { readonly value?: Value; readonly problem?: string }

/** Asks the engine, and again when the lab is reopened or the operator is back from an editor. */
export function useFetched<Value>(ask: () => Promise<Value>) {
  const epoch = useEngine((engine) => engine.epoch)
  const [fetched, setFetched] = useState<Fetched<Value>>({})

  const refresh = useCallback(async () => {
    try {
      setFetched({ value: await ask() })
    } catch (error) {
      setFetched(({ value }) => ({ value, problem: messageOf(error) }))
    }
  }, [ask])

  useEffect(() => {
    if (epoch > 0) void refresh()
    window.addEventListener('focus', refresh)
    return () => window.removeEventListener('focus', refresh)
  }, [epoch, refresh])

  return { ...fetched, refresh }
}
