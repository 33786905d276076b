import { setTimeout as sleep } from 'node:timers/promises'
import { InputError } from '../../common/errors.ts'
import { describeFault } from '../lab/fault.ts'
import { type Choice, canonical, locate } from '../lab/locations.ts'
import { fingerprintOf, type Listing } from '../server/address-book.ts'
import { InUse } from '../server/claim.ts'
import type { Api } from '../server/contract.ts'
import type { Host } from '../server/host.ts'
import { type Visit, visitEngine } from '../server/reach.ts'
import { isBadInput } from './exit-codes.ts'
import { tell } from './output.ts'
import { upgradeTeller } from './progress.ts'
import { interruption } from './signals.ts'
import { closeHost, stopIfBusy } from './stopping.ts'

export interface CommonOptions extends Choice {
  readonly json?: boolean
}

/** How long another process may take to connect its instruments, or to close them. */
const HANDOVER_MS = 30_000
const RETRY_MS = 50
const QUIET_MS = 1000

/**
 * Does a command's work with the running engine, or with one hosted for the purpose. A command that
 * will `act` joins only an engine that has the very lab which it would have read itself.
 */
export function withEngine<T>(
  choice: Choice,
  intent: 'read' | 'act',
  work: (api: Api) => Promise<T>,
): Promise<T> {
  return joinOr(
    choice,
    (visit) => {
      if (intent === 'act') requireSameLab(visit, choice)
      return work(visit.api)
    },
    async () => {
      const { hostEngine } = await import('../server/host.ts')
      const { lab, db } = choice
      return asHost(await hostEngine({ lab, db, onUpgrade: upgradeTeller() }), work)
    },
  )
}

/** Joins the running engine, or else goes on `alone`, waiting out one that is starting or closing. */
export async function joinOr<T>(
  choice: Choice,
  asGuest: (visit: Visit) => Promise<T>,
  alone: () => Promise<T>,
): Promise<T> {
  const deadline = performance.now() + HANDOVER_MS

  while (true) {
    const visit = await visitEngine(choice)
    try {
      return await (visit ? asGuest(visit) : alone())
    } catch (error) {
      if (!(error instanceof InUse) || performance.now() > deadline) throw error
    } finally {
      visit?.leave()
    }

    await sleep(RETRY_MS)
  }
}

export function requireSameLab(running: Listing, choice: Choice): void {
  const { lab } = locate(choice)
  const engine = `The running Fiducial (process ${running.pid})`

  if (running.lab !== (lab && canonical(lab))) {
    const name = running.lab ?? 'the built-in lab'
    throw new InputError(`${engine} has ${name} on this database. Name it with --lab, or close it.`)
  }
  if (running.fingerprint !== fingerprintOf(lab)) {
    const advice = 'reload it under Setup in the console, or restart it'
    throw new InputError(`${lab} has changed. ${engine} still follows the old file: ${advice}.`)
  }
}

async function asHost<T>(host: Host, work: (api: Api) => Promise<T>): Promise<T> {
  let discard = false
  try {
    await tellOfFaults(host.api)
    return await work(host.api)
  } catch (error) {
    discard = isBadInput(error)
    throw error
  } finally {
    await stayForOthers(host).finally(() => closeHost(host, discard))
  }
}

export async function tellOfFaults(api: Api): Promise<void> {
  for (const fault of (await api.lab()).faults) tell(describeFault(fault), 'yellow')
}

async function stayForOthers(host: Host): Promise<void> {
  const notice = setTimeout(
    () => tell('Staying until other work on this engine is done. Ctrl-C stops it.', 'dim'),
    QUIET_MS,
  )

  const isDrained = await Promise.race([host.drain().then(() => true), interruption()])
  clearTimeout(notice)
  if (!isDrained) await stopIfBusy(host)
}
