import { setTimeout as sleep } from 'node:timers/promises'
import { ContactLost, messageOf } from '../../common/errors.ts'
import type { BusySpec } from './profile/schema.ts'
import type { Patience, Session } from './session/session.ts'
import { quote } from './session/wire.ts'

/** A queue that never empties must not hold the line for ever. */
const MAX_QUEUED_ERRORS = 32

export interface Act<Result> extends Patience {
  readonly command: string
  readonly busy?: BusySpec
  send(): Promise<Result>
}

/** Sends a command once, fails if the device reports an error, and waits while it is busy. */
export async function act<Result>(session: Session, action: Act<Result>): Promise<Result> {
  const { command, busy } = action

  const result = await session.longTransaction(async () => {
    await clearErrors(session, action)
    const result = await action.send()
    await checkErrors(session, action)
    return result
  })

  if (busy) {
    await waitWhileBusy(session, busy, action).catch(loseContact(command, action))
    await session.longTransaction(() => checkErrors(session, action))
  }
  return result
}

/** An error from before, as from the front panel, is not this command's. */
async function clearErrors(session: Session, { command, signal }: Act<unknown>): Promise<void> {
  try {
    const errors = await drainErrors(session, { signal })
    if (errors.length > 0) session.log(`Earlier errors: ${listed(errors)}.`)
    if (errors.length === MAX_QUEUED_ERRORS) {
      throw new Error(`The device's error queue doesn't empty: ${listed(errors)}.`)
    }
  } catch (error) {
    throw new Error(`${quote(command)} was not sent. ${messageOf(error)}`)
  }
}

async function checkErrors(session: Session, action: Act<unknown>): Promise<void> {
  const errors = await drainErrors(session, action).catch(loseContact(action.command, action))
  if (errors.length > 0) throw new Error(`${quote(action.command)} failed: ${listed(errors)}.`)
}

async function drainErrors(session: Session, patience: Patience): Promise<string[]> {
  const { errorQueue } = session.profile
  const errors: string[] = []

  while (errorQueue && errors.length < MAX_QUEUED_ERRORS) {
    const { code, text } = await session.query(errorQueue, parseError, patience)
    if (code === 0) break
    errors.push(text)
  }
  return errors
}

function parseError(text: string) {
  const code = /^[-+]?\d+(?=$|[\s,])/.exec(text)?.[0]
  return code === undefined ? undefined : { code: Number(code), text }
}

/** The line is given up between two questions, so that readings go on during a move. */
async function waitWhileBusy(session: Session, busy: BusySpec, patience: Patience): Promise<void> {
  const isDone = () => session.query(busy.query, (reply) => busy.until.test(reply), patience)
  while (!(await session.longTransaction(isDone))) {
    await sleep(busy.everyMs, undefined, { signal: patience.signal })
  }
}

/** Once a command has gone, a failure to follow it leaves its outcome unknown. */
function loseContact(command: string, { signal }: Patience) {
  return (error: unknown): never => {
    signal?.throwIfAborted()
    throw new ContactLost(`${quote(command)} was sent, but not confirmed. ${messageOf(error)}`)
  }
}

function listed(errors: readonly string[]): string {
  return [...new Set(errors)].join('; ')
}
