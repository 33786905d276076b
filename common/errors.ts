/** Something a user supplied is wrong. The message names the cause, and nothing was changed. */
export class InputError extends Error {
  override readonly name = 'InputError'
}

/**
 * A driver sent a command and can't tell how it ended: a timeout, or a lost connection.
 * Any other error from a driver means that the instrument itself reported a failure.
 */
export class ContactLost extends Error {
  override readonly name = 'ContactLost'
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error)
}

/** An error's `code`, such as "ENOENT". Empty if it has none. */
export function errorCode(error: unknown): string {
  return error instanceof Error && 'code' in error ? String(error.code) : ''
}
