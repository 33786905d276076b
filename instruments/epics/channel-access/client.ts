import { Channel } from './channel.ts'
import { Circuit } from './circuit.ts'
import type { Owner, Pv } from './pv.ts'
import { Search } from './search.ts'
import { type Address, formatAddress, type Settings } from './settings.ts'

/** Arrays have circuits of their own, so that Stop never waits behind an image. */
export type Lane = 'control' | 'arrays'

type PvClass<Kind> = new (name: string, owner: Owner) => Kind

/** A Channel Access client. `onChange` is called when a PV comes, goes or changes. */
export class Client {
  readonly #channels = new Map<string, Pv>()
  readonly #circuits = new Map<string, Circuit>()
  readonly #closed = new AbortController()
  readonly #settings: Settings
  readonly #search: Search
  readonly #onChange: () => void

  constructor(settings: Settings, onChange: () => void) {
    this.#settings = settings
    this.#onChange = onChange
    this.#search = new Search(settings, (requests) => {
      for (const server of settings.nameServers) this.#circuitTo(server, 'control').send(requests)
    })
  }

  /** All but the optional ones. */
  get channels(): Pv[] {
    return [...this.#channels.values()]
  }

  channel(name: string, lane: Lane = 'control'): Channel {
    return this.open(Channel, name, lane)
  }

  /** Those who ask for the same PV in the same way share it. */
  open<Kind extends Pv>(Kind: PvClass<Kind>, name: string, lane: Lane = 'control'): Kind {
    const key = `${Kind.name} ${lane} ${name}`
    const known = this.#channels.get(key)
    const channel = known instanceof Kind ? known : new Kind(name, this.#ownerOf(name, lane))
    this.#channels.set(key, channel)
    return channel
  }

  /** A PV that may well not exist. Nothing waits for it. */
  optional(name: string, lane: Lane = 'control'): Channel {
    return new Channel(name, this.#ownerOf(name, lane))
  }

  searchNow(): void {
    this.#search.hurry()
  }

  async close(): Promise<void> {
    if (this.#closed.signal.aborted) return

    this.#closed.abort()
    for (const circuit of this.#circuits.values()) circuit.close()
    await this.#search.close()
  }

  #ownerOf(name: string, lane: Lane): Owner {
    return {
      closed: this.#closed.signal,
      findCircuit: async () => this.#circuitTo(await this.#search.find(name), lane),
      onChange: this.#onChange,
    }
  }

  #circuitTo(server: Address, lane: Lane): Circuit {
    this.#closed.signal.throwIfAborted()

    const key = `${lane} ${formatAddress(server)}`
    const circuit =
      this.#circuits.get(key) ??
      new Circuit(server, this.#settings.quietMs, {
        onMessage: (reply) => this.#search.receive(reply, server.host),
        onClose: () => this.#circuits.delete(key),
      })
    this.#circuits.set(key, circuit)
    return circuit
  }
}
