import type { Clock } from '../../common/clock.ts'
import { normalFrom, seededRandom } from '../../common/random.ts'
import type { Detector, Operation } from '../contract.ts'
import { goodReading } from '../reading.ts'

export const USUAL_SECONDS = 0.1

interface Setup<Name extends string> {
  /** Each channel's description. */
  readonly channels: Readonly<Record<Name, string>>
  /** Each channel's counts a second, as things are now. */
  rates(): Promise<Readonly<Record<Name, number>>>
  readonly clock: Clock
  readonly seed: number
  /** 1 is the noise of counting photons. */
  readonly noise: number
}

/** Channels that count together, and keep their values until the next count. */
export function scaler<Name extends string>(setup: Setup<Name>): Record<string, Detector> {
  const { channels, clock, seed, noise } = setup
  const counted = new Map<string, number>()
  let seconds = USUAL_SECONDS
  let counts = 0

  async function setCountTime(asked: number): Promise<void> {
    seconds = asked
  }

  async function trigger({ signal }: Operation): Promise<void> {
    await clock.sleep(1000 * seconds, { signal })
    counts++

    for (const [name, rate] of Object.entries<number>(await setup.rates())) {
      const mean = rate * seconds
      const scatter = noise * Math.sqrt(mean) * normalFrom(seededRandom(seed, name, counts))
      counted.set(name, Math.max(0, Math.round(mean + scatter)))
    }
  }

  const detectors = Object.entries<string>(channels).map(([name, description]) => {
    const read = async () => goodReading(counted.get(name) ?? 0)
    return [name, { description, unit: 'counts', setCountTime, trigger, read }]
  })
  return Object.fromEntries(detectors)
}
