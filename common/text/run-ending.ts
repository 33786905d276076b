type Ended = { readonly status: string; readonly ending: string | null }

/** The words that follow "Run 3": "failed", "was denied", "ran out of rounds". */
export function whatBecameOf({ status, ending }: Ended): string {
  const word = ending ?? status
  if (word === 'out-of-rounds') return 'ran out of rounds'
  if (word === 'warning') return 'completed with a warning'
  return word === 'failed' || word === 'completed' ? word : `was ${word}`
}
