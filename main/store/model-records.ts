/** What models were asked, and what it cost. Costs are in US dollars, and null if unknown. */

/** In tokens. `input` is all of the prompt, with the parts read from and written to a cache. */
export type Usage = {
  readonly input: number
  readonly output: number
  readonly cacheRead: number
  readonly cacheWrite: number
}

/** One request to one model. */
export type ModelAttempt = {
  readonly provider: string
  readonly model: string
  readonly startedAt: number
  readonly endedAt: number
  /** Null if it failed. */
  readonly usage: Usage | null
  readonly cost: number | null
  /** The server counted nothing, so the usage is Fiducial's estimate. */
  readonly estimated: boolean
  /** It was answered from the cache of replies, and never sent. */
  readonly cached: boolean
  readonly error: string | null
}

export type Purpose = 'reply' | 'summary' | 'caption' | 'consult' | 'filing'

/** The sum of one model's answered calls. */
export type ModelUse = Usage &
  Pick<ModelAttempt, 'provider' | 'model' | 'cost' | 'estimated'> & { readonly calls: number }

export type Spent = { readonly tokens: number; readonly cost: number }

/** A run's use of models, with its children's. */
export type RunUsage = {
  readonly models: readonly ModelUse[]
  /** What it had spent when its budget last paused it. The budget counts from there. */
  readonly pausedAt?: Spent
}
