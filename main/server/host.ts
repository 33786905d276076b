import { createORPCClient } from '@orpc/client'
import { createRouterClient } from '@orpc/server'
import type { Keychain } from '../assistant/models/keychain.ts'
import { type Choice, locate } from '../lab/locations.ts'
import type { UpgradeOptions } from '../store/upgrade.ts'
import type { Api } from './contract.ts'
import { type EngineSlot, oneForEach } from './engine-slot.ts'
import { Guests } from './guests.ts'
import { HostedLab, readPlan } from './hosted-lab.ts'
import { type Listener, listen } from './listen.ts'
import { createRouter, type Served } from './router.ts'
import { createSetup } from './setup/setup.ts'

export interface HostOptions extends Choice, Pick<UpgradeOptions, 'onUpgrade'> {
  /** The default is loopback. */
  readonly host?: string
  /** The default is the lab's last port if that is free, or else any. */
  readonly port?: number
  /** Without one, Setup takes the name of an environment variable in place of a key. */
  readonly keychain?: Keychain | undefined
}

export interface Host {
  /** The console's address, with its token. It stays the same when the lab is reopened. */
  readonly address: string
  /** What to tell the operator, if the lab's last port was taken. */
  readonly portNews: string | undefined
  readonly api: Api
  /** Resolves when nothing runs and no command is using the engine. After it, none can join. */
  drain(): Promise<void>
  /** Stops whatever runs, and resolves with a sentence for each thing that could not be made safe. */
  close(options?: CloseOptions): Promise<readonly string[]>
}

export interface CloseOptions {
  /** Removes a database that is new and still empty. */
  readonly discard?: boolean
  /** Why the safe state is to be sent even if the lab is idle, as after a signal to end. */
  readonly safeBecause?: string | undefined
}

/** Runs and serves an engine in this process. Throws InUse if another has the lab or database. */
export async function hostEngine(options: HostOptions = {}): Promise<Host> {
  const { keychain, onUpgrade } = options
  const hostedLab = await HostedLab.open(await readPlan(locate(options), { keychain }), onUpgrade)
  const setup = createSetup(hostedLab, options, keychain)
  const guests = new Guests()
  let listener: Listener | undefined
  let portNews: string | undefined

  async function shutDown(discard: boolean, safeBecause?: string): Promise<string[]> {
    guests.admitNoMore()
    try {
      void setup.trials.end()
      await setup.changes.close()
      return await hostedLab.close(discard, { safeBecause })
    } finally {
      await setup.trials.end()
      await listener?.close()
      hostedLab.release()
    }
  }

  try {
    const { access } = hostedLab
    listener = await listen(hostedLab, guests, options, setup)
    if (options.port === undefined && access.port !== 0 && access.port !== listener.port) {
      portNews = describeMove(access.port, listener.port)
      hostedLab.slot.engine.notify('port', portNews)
    }
    access.save(options.port === undefined ? listener.port : access.port)
    hostedLab.publish(listener.address)
  } catch (error) {
    await shutDown(true)
    throw error
  }

  const api = clientOf(hostedLab.slot, listener)
  let closing: Promise<string[]> | undefined

  return {
    address: listener.address,
    portNews,
    api,
    drain: () => drain(hostedLab.slot, guests),
    close({ discard = false, safeBecause } = {}) {
      closing ??= discard
        ? isEmpty(api).then((empty) => shutDown(empty, safeBecause))
        : shutDown(false, safeBecause)
      return closing
    },
  }
}

function describeMove(from: number, to: number): string {
  return (
    `Another program has port ${from}, so this lab is now on port ${to}. An MCP client that was ` +
    'given the old address needs the new one, which /help in the console shows.'
  )
}

/** Calls whichever engine is in the slot, without going through HTTP. */
function clientOf(slot: EngineSlot, served: Served): Api {
  const clientFor = oneForEach((engine) => createRouterClient(createRouter(engine, served)))

  return createORPCClient({
    call: (path, input, options) =>
      slot.use((engine) => {
        const route = path.reduce((within, key) => Reflect.get(within, key), clientFor(engine))
        return (route as unknown as (...request: unknown[]) => unknown)(input, options)
      }),
  })
}

async function drain(slot: EngineSlot, guests: Guests): Promise<void> {
  do {
    await guests.allGone()
    await (await slot.ready()).idle()
  } while (guests.count > 0)

  guests.admitNoMore()
}

function isEmpty(api: Api): Promise<boolean> {
  return api.overview().then(
    ({ runs, frames }) => runs.length + frames.length === 0,
    () => false,
  )
}
