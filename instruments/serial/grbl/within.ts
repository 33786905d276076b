import { ContactLost } from '../../../common/errors.ts'

type Bounds = { readonly ms?: number; readonly signal?: AbortSignal }

/** Stops waiting for an answer when the signal aborts, or with `silence` when the time is up. */
export async function within<T>(answer: Promise<T>, silence: string, { ms, signal }: Bounds) {
  const { promise: givenUp, reject } = Promise.withResolvers<never>()
  const timer = ms === undefined ? undefined : setTimeout(reject, ms, new ContactLost(silence))
  const onAbort = () => reject(signal?.reason)
  signal?.addEventListener('abort', onAbort)

  try {
    return await Promise.race([answer, givenUp])
  } finally {
    clearTimeout(timer)
    signal?.removeEventListener('abort', onAbort)
  }
}
