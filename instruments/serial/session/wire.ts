import { EventEmitter } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { ContactLost } from '../../../common/errors.ts'
import type { ByteLink } from '../port.ts'
import type { Profile } from '../profile/schema.ts'
import type { BlockReader } from './block-reader.ts'
import { type Token, Tokenizer } from './tokenizer.ts'

const MAX_TOKENS = 10_000
const SHOWN_BYTES = 200

/**
 * An open line, and what has arrived on it.
 *
 * Replies don't say which query they answer, but they come in order. So once a reply may be missing
 * or unasked for, the line is out of step, and nothing on it is believed until the device has given
 * its identity to a query that was sent after that moment.
 */
export class Wire {
  readonly tokenizer: Tokenizer
  /** What has arrived and has not been taken. */
  tokens: Token[] = []
  /** Set while a block is expected. */
  block: BlockReader | undefined

  readonly #link: ByteLink
  readonly #profile: Profile
  readonly #changes = new EventEmitter()
  #arrived = ''
  #activeAt = Number.NEGATIVE_INFINITY
  #sentAt = Number.NEGATIVE_INFINITY
  #whyEnded: string | undefined
  #identitiesAsked = 0
  #identitiesHeard = 0
  /** How many identities may be on their way ahead of what can't be believed. */
  #fence = -1

  constructor(link: ByteLink, profile: Profile) {
    this.#link = link
    this.#profile = profile
    this.tokenizer = new Tokenizer(profile)
    link.onData((bytes) => this.#receive(bytes))
  }

  get isInStep(): boolean {
    return this.#identitiesHeard > this.#fence
  }

  get identitiesHeard(): number {
    return this.#identitiesHeard
  }

  /** A sentence that shows the last bytes that came since a command was sent. */
  get arrived(): string {
    return this.#arrived ? `It sent ${quote(this.#arrived)}.` : 'Nothing arrived.'
  }

  loseStep(): void {
    this.#fence = this.#identitiesAsked
  }

  /** A later query has been answered, so the identities still owed will never come. */
  forgiveIdentities(): void {
    this.#identitiesHeard = this.#identitiesAsked
  }

  isIdentityQuery(command: string): boolean {
    return command.trim().toLowerCase() === this.#profile.identity.query.trim().toLowerCase()
  }

  /** Waits until the line has been quiet for the profile's gap. */
  async rest(): Promise<void> {
    const leftMs = () => this.#profile.gapMs - (performance.now() - this.#activeAt)
    if (leftMs() > 0) await sleep(Math.ceil(leftMs()))

    // Stop may have been sent meanwhile. What only arrives is not waited for again: it may not end.
    if (performance.now() - this.#sentAt < this.#profile.gapMs) await this.rest()
  }

  send(command: string): Promise<void> {
    if (this.#whyEnded) throw new Error(`${this.#whyEnded} ${quote(command)} was not sent.`)
    if (this.isIdentityQuery(command)) this.#identitiesAsked++

    this.#arrived = ''
    this.#sentAt = performance.now()
    this.#activeAt = this.#sentAt
    this.tokenizer.noteSent(command)
    return this.#link.write(command + this.#profile.terminator)
  }

  /** Whether `isDone` came true in time. Rejects if the line ends or the signal aborts first. */
  async until(isDone: () => boolean, timeoutMs: number, signal?: AbortSignal): Promise<boolean> {
    const { promise, resolve, reject } = Promise.withResolvers<boolean>()
    const check = () => {
      if (isDone()) resolve(true)
      else if (this.#whyEnded) reject(new ContactLost(this.#whyEnded))
      else if (signal?.aborted) reject(signal.reason)
    }

    const timer = setTimeout(resolve, timeoutMs, false)
    this.#changes.on('change', check)
    signal?.addEventListener('abort', check)
    check()

    return promise.finally(() => {
      clearTimeout(timer)
      this.#changes.off('change', check)
      signal?.removeEventListener('abort', check)
    })
  }

  timeout(command: string, ms: number): ContactLost {
    return new ContactLost(`No whole reply to ${quote(command)} in ${ms} ms. ${this.arrived}`)
  }

  /** Fails all that waits, and all that is sent from now on. */
  end(reason: string): void {
    this.#whyEnded ??= reason
    this.#changes.emit('change')
  }

  close(): Promise<void> {
    this.end('The port was closed.')
    return this.#link.close()
  }

  #receive(bytes: Buffer): void {
    const tail = bytes.subarray(-SHOWN_BYTES).toString('latin1')
    this.#arrived = (this.#arrived + tail).slice(-SHOWN_BYTES)
    this.#activeAt = performance.now()

    for (const token of this.tokenizer.push(this.block?.push(bytes) ?? bytes)) {
      const isOwed = token.kind === 'identity' && this.#identitiesHeard < this.#identitiesAsked
      if (isOwed) this.#identitiesHeard++
      if (this.tokens.length < MAX_TOKENS) this.tokens.push(token)
    }
    this.#changes.emit('change')
  }
}

/** In quotes, with every byte visible. */
export function quote(text: string): string {
  const named: Readonly<Record<string, string>> = { '\r': '\\r', '\n': '\\n' }
  const hex = (byte: string) => `\\x${byte.charCodeAt(0).toString(16).padStart(2, '0')}`
  return `"${text.slice(0, SHOWN_BYTES).replace(/[^ -~]/g, (byte) => named[byte] ?? hex(byte))}"`
}
