import type { Guard } from '../../executor/guard/guard.ts'

/** Tells of a trip, of a safe state that nobody asked for, and of one that is not confirmed. */
export function tellOfGuard(guard: Guard, tell: (news: string) => void): void {
  let toldOf: string[] = []

  guard.interlocks.on('trip', () => tell(guard.interlocks.reason))
  guard.on('send', ({ kind, text }, changes) => {
    const isNews = kind === 'lapse' && Object.keys(changes).length > 0
    if (isNews) tell(`The safe state was sent. ${text}`)
  })

  // Each try may fail in other words, and one message is enough.
  guard.on('warning', () => {
    const ids = guard.warning ? guard.safeState.unconfirmed.map(({ id }) => id) : []
    if (ids.some((id) => !toldOf.includes(id))) tell(`The lab is not safe. ${guard.warning}`)

    const isConfirmed = ids.length === 0 && guard.safeState.isInForce
    if (isConfirmed && toldOf.length > 0) tell('The safe state is now confirmed.')
    toldOf = ids
  })
}
