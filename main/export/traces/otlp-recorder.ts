/** The SDK has a thread of its own, since nothing else ends its retries when Fiducial closes. */
import { secretHider } from '../../../common/secrets.ts'
import { openThread } from '../../../common/worker/off-thread.ts'
import type { Failure } from './otlp-export.ts'
import { type Recorder, Rejection, type Span } from './recorder.ts'
import type { OtlpConfig } from './settings.ts'

export async function otlpRecorder(config: OtlpConfig): Promise<Recorder> {
  const thread = await openThread()
  const send = thread.take(import.meta.url, sendSpans)
  const hide = secretHider(Object.values(config.headers).map((value) => ['key', value]))

  // Loaded now, so that a short run's exit has only the request to wait for.
  await send(config, [])

  return {
    name: new URL(config.url).origin,
    close: thread.close,

    async record(spans) {
      const failure = await send(config, spans)
      if (failure) throw new (failure.isFinal ? Rejection : Error)(hide(failure.reason))
    },
  }
}

export async function sendSpans(
  config: OtlpConfig,
  spans: readonly Span[],
): Promise<Failure | undefined> {
  const { exportSpans } = await import('./otlp-export.ts')
  return spans.length > 0 ? exportSpans(config, spans) : undefined
}
