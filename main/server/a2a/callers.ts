/** Who may call. Each has a token in a file of its own, kept from one start of the lab to the next. */
import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { readToken } from '../../../common/a2a/access.ts'
import { InputError } from '../../../common/errors.ts'
import type { A2aConfig } from '../../lab/file/a2a-schema.ts'
import { dataFolder, labelOf, resolvePath } from '../../lab/locations.ts'
import { replaceFile } from '../../lab/replace-file.ts'
import { newToken } from '../trust.ts'

const SHORTEST_TOKEN = 24

export type Caller = { readonly name: string; readonly token: string; readonly tokenFile: string }

export async function callersOf(config: A2aConfig, labFile: string): Promise<Caller[]> {
  const callers: Caller[] = []

  for (const [name, entry] of Object.entries(config.callers)) {
    const tokenFile = entry?.tokenFile
      ? resolvePath(entry.tokenFile, dirname(labFile))
      : join(dataFolder(), 'agents', `${labelOf(labFile)}.${name}.token`)
    const token = await tokenIn(tokenFile)

    const twin = callers.find((other) => other.token === token)
    if (twin) throw new InputError(`${twin.name} and ${name} have the same token.`)
    callers.push({ name, token, tokenFile })
  }
  return callers
}

async function tokenIn(file: string): Promise<string> {
  if (!existsSync(file)) replaceFile(file, `${newToken()}\n`)

  const token = await readToken(file)
  if (token.length >= SHORTEST_TOKEN) return token
  throw new InputError(
    `The token in ${file} has under ${SHORTEST_TOKEN} characters. Delete it, and a new one is made.`,
  )
}
