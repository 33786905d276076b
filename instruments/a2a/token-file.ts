import { InputError } from '../../common/errors.ts'
import { readText } from '../../common/yaml/read-text.ts'
import { Token } from './options.ts'

const MAX_BYTES = 2 ** 14

export async function readToken(file: string): Promise<string> {
  const { data } = Token.safeParse((await readText(file, MAX_BYTES)).trim())
  if (!data) throw new InputError(`${file} must hold only a token: one word of ASCII text.`)
  return data
}
