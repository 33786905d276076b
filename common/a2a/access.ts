/** An agent's address and its token, for the calling side and the served one alike. */

import { z } from 'zod'
import { InputError } from '../errors.ts'
import { webAddress } from '../web-options.ts'
import { readText } from '../yaml/read-text.ts'

const MAX_BYTES = 2 ** 14

/** A header that fetch refuses would be quoted, secret and all, in its error. */
export const Token = z.string().regex(/^[!-~]+$/, 'A token is one word of ASCII text.')

export const Address = webAddress('A token has a key of its own.').refine(
  (url) => !URL.parse(url)?.search,
  'This address takes no query.',
)

export async function readToken(file: string): Promise<string> {
  const { data } = Token.safeParse((await readText(file, MAX_BYTES)).trim())
  if (!data) throw new InputError(`${file} must hold only a token: one word of ASCII text.`)
  return data
}
