export type Prospect = {
  /** The same request may succeed later. */
  readonly transient: boolean
  /** How long the service asked to be left alone. */
  readonly retryAfterMs?: number
  /** The service's own words, if it found fault with the request. */
  readonly refusal?: string
}

/** A service gave no finished reply. The message is a sentence about why, and holds no key. */
export class ModelFailure extends Error {
  override readonly name = 'ModelFailure'
  readonly prospect: Prospect

  constructor(message: string, prospect: Prospect) {
    super(message)
    this.prospect = prospect
  }
}
