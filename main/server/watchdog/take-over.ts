/** What the watchdog does once its engine has gone. */

import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import { systemClock as clock } from '../../../common/clock.ts'
import { InputError, messageOf } from '../../../common/errors.ts'
import { Brakes } from '../../executor/guard/brakes.ts'
import type { GuardedLab } from '../../executor/guard/safe-setting.ts'
import { SafeState } from '../../executor/guard/safe-state.ts'
import { instrumentOf, labParameter, withReached } from '../../executor/lab-parameter.ts'
import { Connections } from '../../lab/connections.ts'
import { parseInstruments } from '../../lab/file/read-lab.ts'
import { Releases } from '../../lab/releases.ts'
import { post } from '../../lab/webhook/post.ts'
import { slackMessage } from '../../lab/webhook/slack-message.ts'
import type { SafeTry } from '../../store/safe-state-record.ts'
import { Store } from '../../store/store.ts'
import { Claim, InUse } from '../claim.ts'
import { removeReports, reportsOf } from './entrusted.ts'
import { clearDebt, type Debt, type Orders, readDebt, recordTries } from './orders.ts'

const LOOK_MS = 100

/** A starting engine waits 30 s for the lab. The tries and the closing must fit in that. */
const CONNECT_MS = 8000
const TRIES_MS = 10_000

const UNHEARD = { onChange() {}, onLog() {} }

const OCCASION = 'Fiducial had gone down, so its watchdog sent it.'

export async function takeOver(orders: Orders): Promise<void> {
  const vacancy = await awaitVacancy(orders)
  if (!vacancy) return

  const owed = withoutReleased(orders)
  const tries: SafeTry[] = []
  const [own, bridged] = await Promise.all([
    makeSafe(owed, tries).catch((error: unknown) => [messageOf(error)]),
    awaitBridges(owed),
  ])
  const problems = [...own, ...bridged.problems]

  const reported = bridged.reports.flatMap((report) => report.tries)
  const isRecorded = record(orders, vacancy.debt, [...reported, ...tries])
  if (isRecorded) removeReports(orders.owner, bridged.reports)

  // What is left undone stays owed, and the next start does it.
  if (isRecorded && problems.length === 0) clearDebt(orders.file)
  vacancy.claim.release()
  await tellWebhook(orders, problems)
}

/** Takes the lab's lock when the safe state is due. Gives up if another engine takes the debt on. */
async function awaitVacancy({ owner, file, database, safeAfterMs }: Orders) {
  const dueAt = performance.now() + (readDebt(file)?.when === 'later' ? safeAfterMs : 0)

  for (; readDebt(file)?.owner === owner; await sleep(LOOK_MS)) {
    const claim = performance.now() < dueAt ? undefined : claimIfFree(file, database)
    const debt = claim && readDebt(file)
    if (claim && debt?.owner === owner) return { claim, debt }
    claim?.release()
  }
  return undefined
}

function claimIfFree(lab: string, database: string): Claim | undefined {
  try {
    return new Claim({ lab, database })
  } catch (error) {
    if (error instanceof InUse) return undefined
    throw error
  }
}

/** An instrument may have been released since the orders were written. */
function withoutReleased(orders: Orders): Orders {
  const released = Releases.of(orders.file).names
  const kept = Object.entries(orders.safeValues).filter(([id]) => {
    return !released.includes(instrumentOf(id))
  })
  return { ...orders, safeValues: Object.fromEntries(kept) }
}

/** Resolves with the reports that are complete, and with what none of them shows to be safe. */
async function awaitBridges({ owner, safeValues, entrusted }: Orders) {
  const ids = Object.keys(safeValues).filter((id) => entrusted.includes(instrumentOf(id)))
  const complete = () => reportsOf(owner).filter(({ isOver }) => isOver)
  const until = performance.now() + CONNECT_MS + TRIES_MS

  const bridges = new Set(ids.map(instrumentOf)).size
  while (complete().length < bridges && performance.now() < until) await sleep(LOOK_MS)

  const tries = reportsOf(owner).flatMap((report) => report.tries)
  const problems = ids.flatMap((id) => {
    const last = tries.findLast(({ parameter }) => parameter === id)
    const why = last?.problem || 'Its bridge has not confirmed it.'
    return last?.status === 'succeeded' ? [] : `The safe state of ${id} was not reached: ${why}`
  })
  return { reports: complete(), problems }
}

/** Resolves with what is not safe. */
async function makeSafe(orders: Orders, tries: SafeTry[]): Promise<string[]> {
  const leftAlone = [...Releases.of(orders.file).names, ...orders.entrusted]
  const wiring = await parseInstruments(orders.text, orders.file, orders.instruments)
  const connections = new Connections(wiring, orders.database, clock, UNHEARD, leftAlone)
  const safeState = new SafeState(guardedLab(orders, connections), {
    onTry: (attempt) => tries.push(attempt),
    onLate() {},
  })
  const brakes = new Brakes(connections.instruments, clock)

  // Each is tried until it is there, whether or not another asks for it.
  const opening = new Map(orders.instruments.map((name) => [name, connections.openOne(name)]))
  void Promise.allSettled(opening.values())

  async function secure(name: string): Promise<void> {
    await clock.waitAtMost(opening.get(name) ?? Promise.resolve(), CONNECT_MS)
    const stopping = brakes.apply(withReached(connections.instruments, [name]))
    await safeState.send(name, OCCASION, stopping)
  }

  const named = new Set(Object.keys(orders.safeValues).map(instrumentOf))
  await Promise.all([...named].filter((name) => !leftAlone.includes(name)).map(secure))
  await safeState.settle(TRIES_MS)

  const { problems } = safeState
  await safeState.close()
  await connections.close()
  return problems
}

function guardedLab({ safeValues }: Orders, connections: Connections): GuardedLab {
  const { instruments, offline } = connections

  return {
    clock,
    safeValues,
    parameter(id) {
      const instrument = instrumentOf(id)
      const name = id.slice(instrument.length + 1)
      const driver = instruments.get(instrument)?.parameters[name]
      if (!driver) throw new InputError(`${instrument} has not described ${name}.`)
      return labParameter(instrument, name, driver, { clock })
    },
    whyOffline(id) {
      const away = withReached(instruments, [instrumentOf(id)]).find((name) => offline.has(name))
      return away && `${away} is offline: ${offline.get(away)}`
    },
  }
}

/** Returns whether it could. */
function record({ database, lab }: Orders, debt: Debt, tries: readonly SafeTry[]): boolean {
  if (!existsSync(database)) return false

  try {
    const store = new Store(database)
    recordTries(store, lab, debt, tries)
    store.close()
    return true
  } catch {
    return false
  }
}

async function tellWebhook({ webhook, name }: Orders, problems: readonly string[]): Promise<void> {
  if (webhook === undefined) return

  const outcome =
    problems.length > 0 ? 'The lab is not safe.' : 'Its watchdog has made the lab safe.'
  await post(webhook, slackMessage(name, [`Fiducial has gone down. ${outcome}`, ...problems]))
}
