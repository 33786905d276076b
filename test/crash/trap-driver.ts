/** Inside an engine whose instrument is in a bridge: a driver that only brings the traps in. */
import { defineDriver, z } from 'fiducial'
import { setTraps } from './trap.ts'

await setTraps()

export default defineDriver({
  options: z.strictObject({}),
  connect: async () => ({ description: 'Nothing but traps', parameters: {} }),
})
