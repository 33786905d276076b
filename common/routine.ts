/** What the timeline folds away, and what it never does. */

type Outcome = {
  readonly askedBy: string
  readonly status: string
  readonly authority: string | null
  readonly spoiled: boolean
  readonly reason: string | null
}

/** A workflow's own call that went well, with nothing to remark on and no question asked. */
export function isRoutine({ askedBy, status, authority, spoiled, reason }: Outcome): boolean {
  const isUneventful = authority !== 'approval' && !spoiled && reason === null
  return askedBy === 'workflow' && status === 'succeeded' && isUneventful
}

/** The same of a row of `calls`. */
export const IS_ROUTINE = `(askedBy = 'workflow' AND status = 'succeeded'
  AND authority IS NOT 'approval' AND NOT spoiled AND reason IS NULL)`

export function isMarked({ mark }: { readonly mark: string | null }): boolean {
  return mark !== null
}
