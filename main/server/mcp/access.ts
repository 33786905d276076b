/** What an MCP client's settings hold, kept from one start of a lab to the next. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { dataFolder, type Location, labelOf } from '../../lab/locations.ts'
import { replaceFile } from '../../lab/replace-file.ts'
import { newToken } from '../trust.ts'

const Saved = z.object({ token: z.string().min(32), port: z.int().min(0).max(65_535) })

export interface SavedAccess {
  /** The agents' token. It opens /mcp and nothing else. */
  readonly token: string
  /** The free port that was last taken, or 0. */
  readonly port: number
  save(port: number): void
}

/** With `inherited`, clients that were set up for that go on working here. */
export function savedAccess({ lab, database }: Location, inherited?: SavedAccess): SavedAccess {
  const file = join(dataFolder(), 'agents', `${labelOf(lab ?? database)}.json`)
  let saved = existsSync(file) ? read(file) : undefined
  const token = inherited?.token ?? saved?.token ?? newToken()

  function save(port: number): void {
    if (saved?.port === port && saved.token === token) return

    replaceFile(file, JSON.stringify({ token, port }))
    saved = { token, port }
  }

  return {
    token,
    save,
    get port() {
      return inherited?.port ?? saved?.port ?? 0
    },
  }
}

function read(file: string): z.infer<typeof Saved> {
  try {
    return Saved.parse(JSON.parse(readFileSync(file, 'utf8')))
  } catch {
    throw new InputError(`${file} can't be read. Delete it, and MCP clients will get a new token.`)
  }
}
