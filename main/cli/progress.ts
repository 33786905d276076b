/** An instrument may take minutes to connect, as while Python is set up, and so may an upgrade. */
import { setTimeout as sleep } from 'node:timers/promises'
import type { Json } from '../../common/json.ts'
import { instrumentOf } from '../executor/lab-parameter.ts'
import type { Api } from '../server/contract.ts'
import type { UpgradeProgress } from '../store/upgrade.ts'
import { Interrupted } from './exit-codes.ts'
import { tell } from './output.ts'
import { interruption } from './signals.ts'

const LOOK_MS = 200
const UPGRADE_LINE_MS = 2000
const GIVEN_UP = 'Stopped while an instrument was connecting. Nothing was sent.'

/** Returns a function that tells how an instrument's connecting stands, if that is news. */
export function progressTeller(): (instrument: string, progress: string) => void {
  const told = new Map<string, string>()

  return (instrument, progress) => {
    if (told.get(instrument) !== progress) tell(`${instrument}: ${progress}`, 'dim')
    told.set(instrument, progress)
  }
}

/** Returns a function that tells how the upgrade of a database stands, every few seconds. */
export function upgradeTeller(): (progress: UpgradeProgress) => void {
  let toldAt = -Infinity

  return ({ text, fraction }) => {
    if (fraction < 1 && performance.now() - toldAt < UPGRADE_LINE_MS) return
    toldAt = performance.now()
    tell(text, 'dim')
  }
}

/**
 * Waits for the instruments that a request names. One that names none may need any, and every one
 * needs those that the interlocks watch.
 */
export async function untilReady(api: Api, request: Json): Promise<void> {
  const { instruments, interlocks } = await api.lab()
  const words = new Set(JSON.stringify(request).match(/[\p{L}\p{N}_-]+/gu))
  const named = instruments.map(({ name }) => name).filter((name) => words.has(name))
  const needed = [...named, ...interlocks.map(instrumentOf)]

  await untilConnected(api, (name) => named.length === 0 || needed.includes(name))
}

/** Waits for as long as an instrument that is needed is at work on connecting, or until Stop. */
export async function untilConnected(
  api: Api,
  isNeeded: (instrument: string) => boolean = () => true,
): Promise<void> {
  const look = looker(api, isNeeded)
  const stops = await api.stops()

  for (let isWaiting = await look(); isWaiting; ) {
    await sleep(LOOK_MS)
    isWaiting = await look()
    if ((await api.stops()) !== stops) throw new Interrupted(GIVEN_UP)
  }
}

export function tellingProgress<Result>(api: Api, work: Promise<Result>): Promise<Result> {
  const look = looker(api, () => true)
  const timer = setInterval(() => look().catch(() => undefined), LOOK_MS)
  return work.finally(() => clearInterval(timer))
}

/** Lets a command that hosts an engine close it at Ctrl-C. */
export function unlessInterrupted<Result>(wait: Promise<Result>): Promise<Result> {
  return Promise.race([wait, interruption().then(() => Promise.reject(new Interrupted(GIVEN_UP)))])
}

/** Each look tells what is new, and resolves with whether any instrument is still connecting. */
function looker(api: Api, isNeeded: (instrument: string) => boolean): () => Promise<boolean> {
  const tellOf = progressTeller()

  return async () => {
    const { instruments } = await api.lab()
    const slow = instruments.filter(({ name, connecting }) => connecting && isNeeded(name))
    for (const { name, connecting } of slow) tellOf(name, connecting ?? '')
    return slow.length > 0
  }
}
