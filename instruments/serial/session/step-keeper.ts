import { messageOf } from '../../../common/errors.ts'
import type { Profile } from '../profile/schema.ts'
import type { BlockReader } from './block-reader.ts'
import { quote, type Wire } from './wire.ts'

export interface SessionEvents {
  log(text: string): void
  onLost(reason: string): void
}

export interface StepKeeper {
  /** Sends a command at a moment when all that arrives afterwards must be its answer. */
  send(command: string, signal?: AbortSignal, block?: BlockReader): Promise<void>
  /** Asks for the identity until the line is in step, and discards all that comes before it. */
  regain(signal?: AbortSignal): Promise<void>
}

/** A cable that is pulled beyond a USB adapter gives no sign but silence. */
const SILENCES_UNTIL_LOST = 3

export function stepKeeper(wire: Wire, profile: Profile, events: SessionEvents): StepKeeper {
  const { identity, replyTimeoutMs } = profile
  let silences = 0

  async function send(command: string, signal?: AbortSignal, block?: BlockReader): Promise<void> {
    const hasSpokenUnasked = wire.tokenizer.isMidLine || wire.tokens.length > 0
    if (hasSpokenUnasked && wire.isInStep) wire.loseStep()

    // Stop may put the line out of step again during the rest.
    do {
      await regain(signal).catch((error: unknown) => {
        throw new Error(`${messageOf(error)} ${quote(command)} was not sent.`)
      })
      await wire.rest()
    } while (!wire.isInStep)

    signal?.throwIfAborted()
    discard()
    wire.block = block
    await wire.send(command)
  }

  async function regain(signal?: AbortSignal): Promise<void> {
    while (!wire.isInStep) {
      await wire.rest()
      const heard = wire.identitiesHeard
      wire.tokenizer.dropPartialLine()
      await wire.send(identity.query)

      const isHeard = await wire.until(() => wire.identitiesHeard > heard, replyTimeoutMs, signal)
      discard()
      silences = isHeard ? 0 : silences + 1
      if (silences >= SILENCES_UNTIL_LOST) events.onLost('It has stopped answering.')
      if (!isHeard) throw wire.timeout(identity.query, replyTimeoutMs)
    }
  }

  function discard(): void {
    const lines = wire.tokens
      .splice(0)
      .filter(({ kind }) => kind === 'line' || kind === 'error')
      .map(({ text }) => text)
    if (lines.length > 0) events.log(`Discarded ${quote(lines.join('\n'))}.`)
  }

  return { send, regain }
}
