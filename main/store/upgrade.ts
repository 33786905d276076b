/**
 * Brings an experiment of format 1 up to date, which moves its pixels out of the database. A draft of
 * the new database and its files are made beside it, and then replace its contents in one commit.
 * Until that commit it is only read, so a kill leaves it whole in one format or the other.
 */
import { existsSync } from 'node:fs'
import { readdir, rename, rm, rmdir } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { systemClock } from '../../common/clock.ts'
import { formatBytes } from '../../common/text/format-bytes.ts'
import { whenFree } from '../../common/when-free.ts'
import { frameFolderOf, syncFolder } from './frame-folder.ts'
import { type Gauge, movePixelsOnOwnThread } from './move-pixels.ts'
import { needsUpgrade } from './open-database.ts'

export type UpgradeProgress = { readonly text: string; readonly fraction: number }

export interface UpgradeOptions {
  /** Hears nothing if there is nothing to upgrade. Only the last that it hears has the fraction 1. */
  readonly onUpgrade?: ((progress: UpgradeProgress) => void) | undefined
  /** Gives it up, and leaves the database as it was. */
  readonly signal?: AbortSignal
}

const LOOK_MS = 100

/** Does nothing to a database in any other format. The caller must hold its lock. */
export async function upgradeExperiment(
  database: string,
  { onUpgrade = () => {}, signal }: UpgradeOptions = {},
): Promise<void> {
  const draft = `${database}.upgrading`
  if (!needsUpgrade(database)) return finish(database, draft)

  const gauge = newGauge()
  const name = basename(database)
  function look(): void {
    gauge.isGivenUp[0] = Number(signal?.aborted ?? false)
    if (gauge.total[0]) onUpgrade(progressOf(name, gauge))
  }

  look()
  const stopLooking = systemClock.every(LOOK_MS, look)
  try {
    await discard(draft)
    await movePixelsOnOwnThread(database, draft, gauge)
  } catch (error) {
    if (needsUpgrade(database)) await discard(draft)
    throw error
  } finally {
    stopLooking()
  }

  await finish(database, draft)
  const folder = basename(frameFolderOf(database))
  onUpgrade({ text: `Upgraded ${name}. Its frames are now in ${folder}, beside it.`, fraction: 1 })
}

function newGauge(): Gauge {
  const cell = () => new Float64Array(new SharedArrayBuffer(Float64Array.BYTES_PER_ELEMENT))
  return { done: cell(), total: cell(), isGivenUp: cell() }
}

function progressOf(
  name: string,
  { done: [done = 0], total: [total = 1] }: Gauge,
): UpgradeProgress {
  const percent = Math.min(Math.floor((100 * done) / total), 99)
  const text = `Upgrading ${name} to the new format: ${percent}% of ${formatBytes(total)}.`
  return { text, fraction: percent / 100 }
}

/** Comes after the commit, or after a kill that followed it. Until then, readers look in the draft. */
async function finish(database: string, draft: string): Promise<void> {
  const [from, to] = [frameFolderOf(draft), frameFolderOf(database)]
  if (existsSync(draft)) await rm(draft)
  if (!existsSync(from)) return

  if (existsSync(to)) {
    for (const name of await readdir(from)) {
      await whenFree(() => rename(join(from, name), join(to, name)))
    }
    await syncFolder(to)
    await rmdir(from)
  } else {
    await whenFree(() => rename(from, to))
  }
  await syncFolder(dirname(database))
}

async function discard(draft: string): Promise<void> {
  for (const path of [draft, frameFolderOf(draft)]) await rm(path, { recursive: true, force: true })
}
