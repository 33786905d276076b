/** What an agent is given. It only ever narrows, and a list that is left out allows everything. */
export type Allowance = {
  /** The names of tools and workflows, or patterns with `*`. */
  readonly tools?: readonly string[]
  readonly skills?: readonly string[]
}

/** What kind of run this is, as its workflow states it. */
export type RunPolicy = Allowance & {
  /** Who chooses its calls. A run that a model leads is a conversation, and takes messages. */
  readonly ledBy: 'operator' | 'outside-agent' | 'workflow' | 'model'
  /** `up-front` states a grant, and is approved once. */
  readonly approval: 'up-front' | 'each-call'
  /**
   * How long it keeps its instruments. One that keeps them for the `run` is also refused whatever
   * is outside its grant. With `none`, each of its children takes its own.
   */
  readonly lease: 'run' | 'reply' | 'call' | 'none'
  /** It mostly sleeps. The queue doesn't wait for it, and its children have none of its grant. */
  readonly background?: true
  /** The operator is taken to be reading along. */
  readonly attended?: true
  /** It answers a remote caller, whose acts always ask. The operator can't add to it. */
  readonly remote?: true
}

/** One call by the operator. */
export const BY_OPERATOR: RunPolicy = { ledBy: 'operator', approval: 'each-call', lease: 'call' }

/** SQL for a run's `ledBy`. */
export const LED_BY = `policy ->> 'ledBy'`

/** SQL for whether a row comes from a call of the operator's own. */
export const BY_HAND = `run IN (SELECT id FROM runs WHERE ${LED_BY} = 'operator')`
