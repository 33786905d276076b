import { ContactLost } from '../../../common/errors.ts'
import { SerialQueue } from '../../../common/serial-queue.ts'
import type { Profile } from '../profile/schema.ts'
import { BlockReader } from './block-reader.ts'
import { type SessionEvents, type StepKeeper, stepKeeper } from './step-keeper.ts'
import type { Token } from './tokenizer.ts'
import { quote, type Wire } from './wire.ts'

export interface Patience {
  /** The default is the profile's `replyTimeoutMs`. */
  readonly timeoutMs?: number
  readonly signal?: AbortSignal
}

const STOP_TIMEOUT_MS = 1800
const QUIET_MS = 200

/** A conversation with one device, for as long as its line stays open. */
export class Session {
  readonly profile: Profile
  readonly log: (text: string) => void

  readonly #wire: Wire
  readonly #step: StepKeeper
  readonly #queue = new SerialQueue()
  #actingSince = Number.POSITIVE_INFINITY

  constructor(wire: Wire, profile: Profile, events: SessionEvents) {
    this.profile = profile
    this.log = events.log
    this.#wire = wire
    this.#step = stepKeeper(wire, profile, events)
  }

  /** Gives `work` the line to itself. Every exchange but `stop` belongs in a transaction. */
  transaction<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.#queue.run(work)
  }

  /** A transaction that may be too long for a reading to wait behind. */
  longTransaction<Result>(work: () => Promise<Result>): Promise<Result> {
    return this.transaction(() => {
      this.#actingSince = performance.now()
      return work().finally(() => {
        this.#actingSince = Number.POSITIVE_INFINITY
      })
    })
  }

  hasBeenOccupiedFor(ms: number): boolean {
    return performance.now() - this.#actingSince >= ms
  }

  /** Sends a command that has no reply, and waits for the OK or prompt if the device gives one. */
  async command(command: string, patience: Patience): Promise<void> {
    const { errorReply, ok, prompt, identity } = this.profile
    await this.#step.send(command, patience.signal)

    // Where success is silent, only the answer to something later shows that no error is coming.
    const isSilent = errorReply && !ok && !prompt
    if (isSilent) await this.#wire.rest().then(() => this.#wire.send(identity.query))

    await this.#awaitEnd(command, patience, isSilent ? () => this.#has('identity') : undefined)
    this.#take('ok', 'prompt', 'identity')
  }

  /** `parse` gives undefined for a reply that makes no sense. */
  async query<Value>(
    query: string,
    parse: (reply: string) => Value | undefined,
    patience: Patience = {},
  ): Promise<Value> {
    const kind = this.#wire.isIdentityQuery(query) ? 'identity' : 'line'
    await this.#step.send(query, patience.signal)
    await this.#awaitEnd(query, patience, () => this.#has(kind))

    const [reply = ''] = this.#take(kind, 'ok', 'prompt')
    const value = parse(reply)
    if (value === undefined) {
      this.#wire.loseStep()
      throw new Error(`The reply to ${quote(query)} can't be read: ${quote(reply)}.`)
    }

    if (kind === 'line') this.#wire.forgiveIdentities()
    return value
  }

  async queryBlock(query: string, patience: Patience): Promise<Buffer> {
    const block = new BlockReader()
    await this.#step.send(query, patience.signal, block)
    await this.#awaitEnd(query, patience, () => block.data !== undefined)
    this.#take('ok', 'prompt')
    return block.data ?? Buffer.alloc(0)
  }

  /** Sends what the profile knows nothing of, and gives all lines that come until it is quiet. */
  async sendRaw(command: string, expectsReply: boolean, signal: AbortSignal): Promise<string[]> {
    const wire = this.#wire
    const { replyTimeoutMs } = this.profile
    const said = () => wire.tokens.filter(({ kind }) => kind !== 'prompt')

    await this.#step.send(command, signal)
    wire.loseStep()
    if (expectsReply && !(await wire.until(() => said().length > 0, replyTimeoutMs, signal))) {
      throw wire.timeout(command, replyTimeoutMs)
    }

    const deadline = performance.now() + replyTimeoutMs
    for (let isTalking = true; isTalking && performance.now() < deadline; ) {
      const count = wire.tokens.length
      isTalking = await wire.until(() => wire.tokens.length > count, QUIET_MS, signal)
    }

    const lines = said().map(({ text }) => text)
    wire.tokens = []
    return lines
  }

  /** Sends these past the queue, and resolves when the device has answered something later. */
  async stop(commands: readonly string[]): Promise<void> {
    const wire = this.#wire
    for (const command of commands) {
      await wire.rest()
      wire.loseStep()
      await wire.send(command)
    }

    wire.loseStep()
    this.transaction(() => this.#step.regain()).catch(() => undefined)
    if (await wire.until(() => wire.isInStep, STOP_TIMEOUT_MS)) return
    throw new ContactLost("The device hasn't answered since it was told to stop.")
  }

  close(): Promise<void> {
    return this.#wire.close()
  }

  /** `hasReply` is absent for a command that has no reply. */
  async #awaitEnd(
    command: string,
    { timeoutMs = this.profile.replyTimeoutMs, signal }: Patience,
    hasReply?: () => boolean,
  ): Promise<void> {
    const wire = this.#wire
    const { block } = wire
    const { ok, okAfterReply, prompt } = this.profile
    const needsOk = hasReply ? okAfterReply : ok !== undefined
    const fault = () => block?.fault ?? quoteError(wire.tokens)
    const isWhole = () =>
      (hasReply?.() ?? true) && (!needsOk || this.#has('ok')) && (!prompt || this.#has('prompt'))
    const isOver = () => fault() !== undefined || isWhole()

    try {
      // A block may take any time, as long as it keeps coming.
      for (let received = 0; !(await wire.until(isOver, timeoutMs, signal)); ) {
        if (!block || block.received === received) throw wire.timeout(command, timeoutMs)
        received = block.received
      }
      if (fault()) throw new Error(`The device answered ${quote(command)} with ${fault()}.`)
    } catch (error) {
      wire.loseStep()
      throw error
    } finally {
      wire.block = undefined
    }
  }

  #has(kind: Token['kind']): boolean {
    return this.#wire.tokens.some((token) => token.kind === kind)
  }

  /** Takes the first token of each kind. One that is left over puts the line out of step. */
  #take(...kinds: Token['kind'][]): string[] {
    const { tokens } = this.#wire
    return kinds.flatMap((kind) => {
      const index = tokens.findIndex((token) => token.kind === kind)
      return index < 0 ? [] : tokens.splice(index, 1).map(({ text }) => text)
    })
  }
}

function quoteError(tokens: readonly Token[]): string | undefined {
  const error = tokens.find(({ kind }) => kind === 'error')
  return error && quote(error.text)
}
