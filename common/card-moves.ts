/** What a question's card says about where things are, which may change while it waits. */

type Value = number | string

type Move = { readonly parameter: string; readonly from: Value; readonly to: Value }

type Difference = { readonly parameter: string; readonly was: Value; readonly now: Value }

type Asked = {
  readonly body: { readonly kind: string; readonly differences?: readonly Difference[] }
}

type Planned = { readonly moves: readonly Move[] }

/** The share by which a move may have grown, so that a heater that is ramping can be approved. */
const SLACK = 0.1

/** Those that approving the call, or restoring what has changed, would make. */
export function movesOnCard({ body }: Asked, call: Planned | undefined): readonly Move[] {
  if (body.kind === 'approval') return call?.moves ?? []
  return (body.differences ?? []).map(({ parameter, was, now }) => {
    return { parameter, from: now, to: was }
  })
}

/** Where those moves begin. An answer may hand this back as what was `seen`. */
export function valuesOnCard(question: Asked, call: Planned | undefined): Record<string, Value> {
  const moves = movesOnCard(question, call)
  return Object.fromEntries(moves.map(({ parameter, from }) => [parameter, from]))
}

/** Whether a move crosses only ground that it did when it was shown to begin at `seen`. */
export function isAsSeen({ from, to }: Move, seen: Value = from): boolean {
  if (typeof from !== 'number' || typeof to !== 'number' || typeof seen !== 'number') {
    return from === seen || from === to
  }

  const slack = SLACK * Math.abs(to - seen)
  return from >= Math.min(seen, to) - slack && from <= Math.max(seen, to) + slack
}
