/** How commands find running engines: each keeps a file that only its user can read. */
import { createHash } from 'node:crypto'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { enginesFolder, labelOf, MAX_LAB_FILE_BYTES } from '../lab/locations.ts'
import { replaceFile } from '../lab/replace-file.ts'

const Listing = z.object({
  /** With the token. */
  address: z.url(),
  pid: z.int().positive(),
  lab: z.string().nullable(),
  /** Of the lab file as the engine read it. */
  fingerprint: z.string().nullable(),
  database: z.string(),
})

export type Listing = z.infer<typeof Listing>

/** Returns the function that takes the listing down. Only the database's owner may call either. */
export function publish(listing: Listing): () => void {
  const file = join(enginesFolder(), `${labelOf(listing.database)}.json`)
  replaceFile(file, JSON.stringify(listing))

  return () => fs.rmSync(file, { force: true })
}

/** The engines whose processes exist. One that was killed leaves its file behind. */
export function listings(): Listing[] {
  const folder = enginesFolder()
  const names = fs.existsSync(folder) ? fs.readdirSync(folder) : []

  return names
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => ifAlive(join(folder, name)))
}

/** Changes when a lab file is edited. */
export function fingerprintOf(lab: string | null): string | null {
  const file = lab === null ? undefined : fs.statSync(lab, { throwIfNoEntry: false })
  if (lab === null || !file?.isFile() || file.size > MAX_LAB_FILE_BYTES) return null

  return createHash('sha256').update(fs.readFileSync(lab)).digest('hex')
}

function ifAlive(file: string): Listing[] {
  try {
    const listing = Listing.parse(JSON.parse(fs.readFileSync(file, 'utf8')))
    process.kill(listing.pid, 0) // Sends nothing, and throws if there is no such process.
    return [listing]
  } catch {
    return []
  }
}
