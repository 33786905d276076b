import type { Client } from './channel-access/client.ts'
import type { Command } from './options.ts'

/** A parameter, a detector or an imager that is made of PVs. */
export interface Part<Description> {
  /**
   * As the lab file and the records now have it, or nothing while neither tells enough.
   * Throws an InputError if they contradict each other.
   */
  describe(): Description | undefined
  stop?(): Promise<void>
}

/** What writes the lab file's `stop`, if it gives one. */
export function stopBy(client: Client, command: Command | undefined) {
  if (!command) return undefined

  const channel = client.channel(command.pv)
  return () => channel.post(command.value)
}
