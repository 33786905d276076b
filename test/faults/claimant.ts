/** For each line that it reads, gives up any claim, tries for that location, and prints if it won. */
import { createInterface } from 'node:readline'
import { locate } from '../../main/lab/locations.ts'
import { Claim, InUse } from '../../main/server/claim.ts'

let claim: Claim | undefined

for await (const line of createInterface({ input: process.stdin })) {
  claim?.release()
  claim = undefined

  try {
    if (line) claim = new Claim(locate(JSON.parse(line)))
  } catch (error) {
    if (!(error instanceof InUse)) throw error
  }
  console.log(claim !== undefined)
}
