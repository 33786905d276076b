/** Exports each run that was given a folder, when it ends. It reads only the database. */
import { existsSync } from 'node:fs'
import { rename } from 'node:fs/promises'
import { join, sep } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { InputError, messageOf } from '../../common/errors.ts'
import type { Destination } from '../../common/export-formats.ts'
import { countedWithCommas } from '../../common/text/counted.ts'
import { formatBytes } from '../../common/text/format-bytes.ts'
import { whenFree } from '../../common/when-free.ts'
import type { Owed, Saved } from '../store/destinations.ts'
import { freeBytesFor } from '../store/free-space.ts'
import type { Run } from '../store/records.ts'
import type { Store } from '../store/store.ts'
import { latestCheckpoint } from '../tasks/run-rows.ts'
import { exportRun, formatFor } from './export-run.ts'
import { RECORD_FILE, unusedPath } from './file-names.ts'
import { discardDraft, requireUsable } from './new-folder.ts'

/** A closing engine waits this long for an export. Its next start does what is then left. */
const GRACE_MS = 3000

export class AutoExport {
  readonly #store: Store
  readonly #tell: (problem: string) => void
  readonly #closed = new AbortController()
  readonly #stopListening: () => void
  /** Of the runs that are being started. */
  readonly #reserved = new Set<string>()
  /** Outcomes that the database didn't take. Their exports are not tried again until the next start. */
  readonly #unrecorded = new Map<number, Saved>()
  #working: Promise<void> | undefined

  /** `tell` is for a problem that can't be put in its run's record. */
  constructor(store: Store, tell: (problem: string) => void) {
    this.#store = store
    this.#tell = tell
    this.#stopListening = store.onCommit(() => this.#look())
    this.#look()
  }

  get isBusy(): boolean {
    return this.#working !== undefined
  }

  /** Refuses a folder that can't take the run, of about `bytes`, and only then starts that. */
  async startWith(
    destination: Destination,
    bytes: number,
    start: () => Promise<Run>,
  ): Promise<Run> {
    const { folder } = destination
    this.#requireUnpromised(folder)
    this.#reserved.add(folder)

    try {
      await requireUsable(folder, async () => requireRoom(folder, bytes))
      const run = await start()
      this.#store.destinations.add(run.id, destination)
      return run
    } finally {
      this.#reserved.delete(folder)
    }
  }

  /** The runs whose exports are under way or next. */
  get pending(): number[] {
    return this.#owed().map(({ run }) => run)
  }

  savedOf(run: number): Saved | undefined {
    return this.#unrecorded.get(run) ?? this.#store.destinations.savedOf(run)
  }

  /** Call it after the last run has ended, and before the database closes. */
  async close(): Promise<void> {
    this.#stopListening()
    await Promise.race([this.#working, sleep(GRACE_MS, undefined, { ref: false })])
    this.#closed.abort()
    await this.#working
  }

  #owed(): Owed[] {
    return this.#store.destinations.owed().filter(({ run }) => !this.#unrecorded.has(run))
  }

  #requireUnpromised(folder: string): void {
    const holds = (outer: string, inner: string) => `${inner}${sep}`.startsWith(`${outer}${sep}`)
    const overlaps = (other: string) => holds(folder, other) || holds(other, folder)

    const { destinations } = this.#store
    const taken = [...destinations.promised(), ...this.#owed()].find((it) => overlaps(it.folder))
    if (!taken && ![...this.#reserved].some(overlaps)) return

    const whose = taken ? `Run ${taken.run}` : 'Another run'
    throw new InputError(
      `${whose} will be saved to ${taken?.folder ?? folder}. Name another folder.`,
    )
  }

  #look(): void {
    try {
      if (this.#working || this.#owed().length === 0) return
    } catch {
      return // The database's own failure is told elsewhere.
    }
    this.#working = this.#saveAll()
  }

  async #saveAll(): Promise<void> {
    // The commit that ended the run is still telling its listeners.
    await sleep(0)
    const { signal } = this.#closed

    try {
      for (let [owed] = this.#owed(); owed && !signal.aborted; [owed] = this.#owed()) {
        const outcome = await this.#save(owed).catch((error: unknown) => failed(owed, error))
        if (!signal.aborted || !outcome.problem) this.#settle(owed, outcome)
      }
    } catch (error) {
      this.#tell(`A run was not saved: ${messageOf(error)}`)
    } finally {
      this.#working = undefined
    }
  }

  async #save(owed: Owed): Promise<Outcome> {
    const { run, folder, begun } = owed
    const store = this.#store
    const aside = begun ? await clearOwnFiles(folder) : undefined
    store.destinations.begin(owed)

    const format = owed.format ?? formatFor(store, run)
    const made = await exportRun(store.file, run, folder, { format, signal: this.#closed.signal })

    const lost = made.damaged.length
    const moved = aside ? ` The earlier export is now ${aside}.` : ''
    const but = lost ? `, but for ${countedWithCommas(lost, 'damaged frame')}` : ''
    const text = `Saved to ${folder}${but}.${moved}`
    return { text, problem: lost ? text : null }
  }

  /** An urgent notice reaches the desktop and the webhook too. */
  #settle(owed: Owed, { text, problem }: Outcome): void {
    const store = this.#store
    const tone = problem ? { urgent: true } : { isRoutine: true }
    const body = { role: 'notice', text, forOperator: true, ...tone } as const

    try {
      store.commit(() => {
        store.destinations.settle(owed, problem)
        store.messages.append(latestCheckpoint(store, owed.run), { body })
      })
    } catch {
      this.#unrecorded.set(owed.run, { folder: owed.folder, problem })
      if (problem) this.#tell(`Run ${owed.run}: ${problem}`)
    }
  }
}

type Outcome = { readonly text: string; readonly problem: string | null }

function failed({ run }: Owed, error: unknown): Outcome {
  const reason = messageOf(error).replace(/\.?$/, '.')
  const text = `It was not saved. ${reason} Its data are in the experiment: export run ${run} again.`
  return { text, problem: text }
}

async function requireRoom(folder: string, bytes: number): Promise<void> {
  const free = await freeBytesFor(join(folder, RECORD_FILE))
  if (bytes <= free) return
  throw new InputError(
    `${folder} has ${formatBytes(free)} free, and the run will need about ${formatBytes(bytes)}.`,
  )
}

/** Resolves with where the export of an earlier end has gone, so that the last is where it was promised. */
async function clearOwnFiles(folder: string): Promise<string | undefined> {
  await discardDraft(folder)
  if (!existsSync(join(folder, RECORD_FILE))) return undefined

  const aside = unusedPath(`${folder}-earlier`)
  await whenFree(() => rename(folder, aside))
  return aside
}
