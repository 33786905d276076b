/**
 * For each line that it reads, gives up any claim, tries for that location, and prints `won`, `wait`
 * or the refusal. With an argument it keeps its files to itself and, if it can, becomes that user.
 */
import { createInterface } from 'node:readline'
import Database from 'better-sqlite3'
import { locate } from '../../main/lab/locations.ts'
import { Claim, InUse } from '../../main/server/claim.ts'

const account = Number(process.argv[2])
if (account) {
  new Database(':memory:').close() // Loads the addon, which the other user may be unable to read.
  process.umask(0o077)
  if (process.getuid() === 0) process.setuid(account)
}

let claim: Claim | undefined

for await (const line of createInterface({ input: process.stdin })) {
  claim?.release()
  claim = undefined

  try {
    if (line) claim = new Claim(locate(JSON.parse(line)))
    console.log('won')
  } catch (error) {
    console.log(error instanceof InUse ? 'wait' : error.message)
  }
}
