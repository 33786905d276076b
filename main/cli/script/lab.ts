import type { ExportFormat } from '../../../common/export-formats.ts'
import { type Frame, pixelArrays } from '../../../common/frames/frame.ts'
import type { Json } from '../../../common/json.ts'
import { unpacked } from '../../../common/spectrum.ts'
import { type Export, exportRun } from '../../export/export-run.ts'
import type { LabDescription } from '../../lab/description.ts'
import { type Choice, resolvePath } from '../../lab/locations.ts'
import type { Api } from '../../server/contract.ts'
import { hostEngine } from '../../server/host.ts'
import { attend, credentials } from '../../server/reach.ts'
import type { Run } from '../../store/records.ts'
import type { Changes } from '../../store/rows.ts'
import { wholeRecord } from '../../store/rows.ts'
import type { SpectrumRecord, StoredSpectrum } from '../../store/spectra.ts'
import { joinOr, requireSameLab } from '../connection.ts'
import { untilConnected, upgradeTeller } from '../progress.ts'
import { Follower, type RunOptions } from './follower.ts'
import type { Hooks } from './hooks.ts'
import { closingAtSignal } from './signals.ts'

interface Reach {
  readonly address: string
  readonly api: Api
  /** Never resolves once the process is on its way out. */
  survive?(): Promise<void>
  close(): Promise<unknown>
}

/** Opens a lab for a script. If the app has it open, the script joins that engine. */
export async function openLab(choice: Choice = {}): Promise<Lab> {
  const reach = await joinOr<Reach>(
    choice,
    async (visit) => {
      requireSameLab(visit, choice)
      const leave = await attend(visit)
      return { address: visit.address, api: visit.api, close: async () => leave?.() }
    },
    async () => {
      const host = await hostEngine({ ...choice, onUpgrade: upgradeTeller() })
      return { address: host.address, api: host.api, ...closingAtSignal(host) }
    },
  )
  await untilConnected(reach.api)
  return new Lab(reach, await reach.api.overview())
}

/** A script's handle on a running lab. The script is its operator. */
export class Lab {
  readonly #reach: Reach
  readonly #follower: Follower

  constructor(reach: Reach, overview: Changes) {
    this.#reach = reach
    this.#follower = new Follower(reach.api, overview)
  }

  /** The console's address, with its token. */
  get address(): string {
    return this.#reach.address
  }

  describe(): Promise<LabDescription> {
    return this.#reach.api.lab()
  }

  /** Calls a tool and returns its result. Throws the reason for any outcome but `succeeded`. */
  async call(tool: string, input: Json = {}): Promise<Json> {
    const started = await this.#actor.call({ tool, input, folder: process.cwd() })
    const { id, status, result, error } = await this.#see(started, {})
    if (status === 'completed') return result
    throw new Error(error ?? `${tool}: run ${id} is ${status}.`)
  }

  /** Runs a workflow until it ends, or waits for somebody who isn't there. Look at its `status`. */
  async run(workflow: string, input: Json = {}, options: RunOptions = {}): Promise<Run> {
    const started = await this.#actor.start({ workflow, input, folder: process.cwd() })
    return this.#see(started, options)
  }

  async resume(run: number, options: RunOptions = {}): Promise<Run> {
    return this.#see(await this.#actor.resume({ run }), options)
  }

  /** All the rows of a run: its calls, measurements, messages and frames. */
  async record(run: number): Promise<Changes> {
    return wholeRecord(await this.#reach.api.pages({ run }))
  }

  async frame(id: number): Promise<Frame> {
    const { width, height, geometry, dtype, channels: names } = await this.#reach.api.frame({ id })
    const channels = []

    for (const name of names) {
      const url = new URL(
        `/frames/${id}/pixels?${new URLSearchParams({ channel: name })}`,
        this.address,
      )
      const response = await fetch(url, { headers: credentials(this.address) })
      if (!response.ok) throw new Error(`Frame ${id}: ${await response.text()}`)
      channels.push({ name, pixels: new pixelArrays[dtype](await response.arrayBuffer()) })
    }
    return { width, height, geometry, dtype, channels }
  }

  /** By the id in a count's `spectrumIds`, or in a measured value's `spectrum`. */
  async spectrum(id: number): Promise<StoredSpectrum> {
    return unpacked<SpectrumRecord>(await this.#reach.api.spectrum({ id }))
  }

  /** Writes a run, finished or not, into a new or empty folder, as `fiducial export` does. */
  async export(run: number, folder: string, format?: ExportFormat): Promise<Export> {
    return exportRun((await this.describe()).database, run, resolvePath(folder), { format })
  }

  /** Hears of every run on this lab, whoever started it. Returns a function that ends this. */
  subscribe(hooks: Hooks): () => void {
    this.#follower.hooks.subscribers.add(hooks)
    return () => void this.#follower.hooks.subscribers.delete(hooks)
  }

  /** Resolves with what Stop could not reach or do. */
  async stop(): Promise<readonly string[]> {
    return (await this.#reach.api.stop()).problems
  }

  /** An engine that this script started is closed, which stops what runs. The app's is left. */
  async close(): Promise<void> {
    await this.#reach.close()
    this.#follower.close()
  }

  get #actor(): Api {
    this.#follower.checkOpen()
    return this.#reach.api
  }

  /** A script that went on after Ctrl-C would throw, and so exit before the lab was safe. */
  #see(run: Run, options: RunOptions): Promise<Run> {
    return this.#follower.see(run, options).finally(this.#reach.survive)
  }
}
