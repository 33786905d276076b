import { setTimeout as sleep } from 'node:timers/promises'
import type { Detector, Operation } from '../contract.ts'
import { goodReading } from '../reading.ts'
import { act } from './act.ts'
import { numberCodec } from './profile/numbers.ts'
import type { BusySpec, DetectorSpec, Profile } from './profile/schema.ts'
import { fill } from './profile/template.ts'
import { picked } from './reading.ts'
import type { Session } from './session/session.ts'

/** A profile's detectors. Those with the same `trigger` command count together. */
export function detectorsOf(profile: Profile, current: () => Session): Record<string, Detector> {
  const groups = Map.groupBy(Object.entries(profile.detectors), ([, { trigger }]) => trigger)

  const detectors = [...groups].flatMap(([command, members]) => {
    const counter = counterOf(
      command,
      members.map(([, spec]) => spec),
      profile,
      current,
    )

    return members.map(([name, spec]) => {
      const { description = name, unit = '', timeoutMs } = spec
      return [
        name,
        { description, unit, timeoutMs, ...counter, read: () => readValue(current(), spec) },
      ]
    })
  })
  return Object.fromEntries(detectors)
}

function counterOf(
  command: string,
  members: readonly DetectorSpec[],
  { format, replyTimeoutMs }: Profile,
  current: () => Session,
): Pick<Detector, 'trigger' | 'setCountTime'> {
  const { busy } = members.find((each) => each.busy) ?? {}
  const { countTime } = members.find((each) => each.countTime) ?? {}
  const { timeoutMs = replyTimeoutMs } = members.find((each) => each.timeoutMs) ?? {}
  let countMs = 0

  /** A device may answer nothing while it counts. */
  function send(text: string, { signal }: Operation, whileBusy?: BusySpec): Promise<void> {
    const session = current()
    const patience = { signal, timeoutMs: timeoutMs + countMs }
    const sendOnce = () => session.command(text, patience)
    return act(session, { ...patience, command: text, busy: whileBusy, send: sendOnce })
  }

  async function trigger(operation: Operation): Promise<void> {
    await send(command, operation, busy)
    if (!busy) await sleep(countMs, undefined, { signal: operation.signal })
  }

  if (!countTime) return { trigger }

  const codec = numberCodec({ format: countTime.format ?? format, scale: countTime.scale })
  return {
    trigger,
    async setCountTime(seconds, operation) {
      if (Math.abs(codec.asSent(seconds) - seconds) > seconds / 100) {
        throw new Error(`A count time of ${seconds} s is finer than the format can send.`)
      }
      await send(
        fill(countTime.set, () => codec.write(seconds)),
        operation,
      )
      countMs = 1000 * seconds
    },
  }
}

/** SCPI's FETCh? answers only when the measurement has ended. */
async function readValue(session: Session, spec: DetectorSpec) {
  const { read } = numberCodec(spec)
  const parse = (reply: string) => read(picked(reply, spec.match) ?? '')
  const patience = { timeoutMs: spec.timeoutMs }
  return goodReading(await session.longTransaction(() => session.query(spec.read, parse, patience)))
}
