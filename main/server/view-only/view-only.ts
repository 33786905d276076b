import { createServer, type Server } from 'node:http'
import { SerialQueue } from '../../../common/serial-queue.ts'
import type { LabDescription } from '../../lab/description.ts'
import type { Engine } from '../../lab/engine.ts'
import { savedLabFile } from '../../lab/locations.ts'
import { bind, networkOrigins, originOf, unbind } from '../bind.ts'
import type { EngineSlot } from '../engine-slot.ts'
import { newToken } from '../trust.ts'
import { createEndedApp, createViewOnlyApp } from './app.ts'

/** The lab and the experiment that an address was made for. */
type Subject = Pick<LabDescription, 'file' | 'database'>

type Share = { readonly server: Server; readonly subject: Subject; readonly addresses: string[] }

/**
 * The address at which colleagues watch one experiment. It has a port of its own, so that the
 * operator's routes can stay on loopback while this one faces the network.
 */
export class ViewOnly {
  readonly #slot: EngineSlot
  readonly #changes = new SerialQueue()
  #share: Share | undefined

  constructor(slot: EngineSlot) {
    this.#slot = slot
    slot.onReplaced(() => void this.#changes.run(() => this.#shutIfLeft()))
  }

  get addresses(): readonly string[] {
    return this.#share && shows(this.#slot.engine, this.#share.subject) ? this.#share.addresses : []
  }

  open(host: string, wanted: number): Promise<readonly string[]> {
    const { file, database } = this.#slot.engine.description
    const subject = { file, database }

    return this.#changes.run(async () => {
      await this.#shut()

      const server = createServer()
      const site = { host, port: await bind(server, host, wanted), token: newToken() }
      const appOf = (engine: Engine) => {
        const isShared = this.#share?.server === server && shows(engine, subject)
        return isShared ? createViewOnlyApp(engine, site) : createEndedApp()
      }
      server.on('request', this.#slot.serve(appOf))

      const origins = [...networkOrigins(host, site.port), originOf(host, site.port)]
      const addresses = origins.map((origin) => `${origin}/?token=${site.token}`)
      this.#share = { server, subject, addresses }
      return addresses
    })
  }

  close(): Promise<void> {
    return this.#changes.run(() => this.#shut())
  }

  async #shutIfLeft(): Promise<void> {
    if (this.addresses.length === 0) await this.#shut()
  }

  async #shut(): Promise<void> {
    const share = this.#share
    this.#share = undefined
    if (share) await unbind(share.server)
  }
}

/** The built-in lab is still the same lab once its first change has saved it as a file. */
function shows({ description }: Engine, { file, database }: Subject): boolean {
  const isSaved = file === null && description.file === savedLabFile()
  return description.database === database && (description.file === file || isSaved)
}
