/** What an areaDetector needs before one write to Acquire gives one image in its array. */
import type { Channel } from './channel-access/channel.ts'
import type { Client } from './channel-access/client.ts'
import type { ImagerOptions } from './options.ts'

/** The values of ImageMode, in ADBase.template. */
const IMAGE_MODE = { single: 0, continuous: 2 }

/** How long after the array's own PV the IOC's others may take to be found. */
const FINDING_MS = 1000

/**
 * It starts up in Continuous mode, in which the put never completes and the sample is exposed
 * without end, and with its array plugin disabled. Undefined if the PVs are not named as its are.
 */
export function areaDetectorSetUp(client: Client, { pv, trigger }: ImagerOptions) {
  const driver = /^(.*)Acquire$/.exec(trigger?.pv ?? '')?.[1]
  const plugin = /^(.*)ArrayData$/.exec(pv)?.[1]
  if (driver === undefined || plugin === undefined) return undefined

  const acquire = client.channel(`${driver}Acquire`)
  const mode = client.optional(`${driver}ImageMode`)
  const switches = [`${driver}ArrayCallbacks`, `${plugin}EnableCallbacks`].map((name) => {
    return client.optional(name)
  })
  let hasSearched = false

  return async (signal: AbortSignal): Promise<void> => {
    const sought = hasSearched ? [] : [mode, ...switches]
    await Promise.all(sought.map((each) => each.isConnected || each.changed(FINDING_MS, signal)))
    hasSearched = true

    if ((await presentValue(mode)) === IMAGE_MODE.continuous) {
      if (await presentValue(acquire)) await acquire.put(0, signal)
      await mode.put(IMAGE_MODE.single, signal)
    }
    for (const each of switches) if ((await presentValue(each)) === 0) await each.put(1, signal)
  }
}

async function presentValue(channel: Channel): Promise<number | undefined> {
  return channel.isConnected ? (await channel.get()).value : undefined
}
