import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '../../common/errors.ts'
import type { Api } from '../server/contract.ts'
import type { Host } from '../server/host.ts'
import { noteUnsafe } from './exit-codes.ts'
import { tell } from './output.ts'
import { whyInterrupted } from './signals.ts'

/** How long other commands have to learn that their runs were stopped. */
const FAREWELL_MS = 2000

/** Stop, with whatever it couldn't reach or do told to the operator. */
export async function stopAndTell(api: Api): Promise<void> {
  tell('\nStopping…', 'yellow')
  const stopping = api.stop({ reason: whyInterrupted() })
  const { problems } = await stopping.catch((error) => ({ problems: [messageOf(error)] }))
  for (const problem of problems) tell(problem, 'red')
}

/** What an interrupted host does before it closes. Runs that wait are left waiting. */
export async function stopIfBusy(host: Host): Promise<void> {
  const { runs } = await host.api.overview()
  const begun = runs.filter(({ turn }) => turn === null)
  if (!begun.some(({ status }) => status === 'queued' || status === 'running')) return

  await stopAndTell(host.api)
  await Promise.race([host.drain(), sleep(FAREWELL_MS)])
}

/** After a signal or an uncaught error, even a lab that is idle is sent its safe state. */
export async function closeHost(host: Host, discard = false): Promise<void> {
  noteUnsafe(await host.close({ discard, safeBecause: whyInterrupted() }))
}
