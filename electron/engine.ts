import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { app } from 'electron'
import type { Api, Host, UpgradeProgress } from 'fiducial'
import type { LabChoice } from './instance.ts'
import { systemKeychain } from './keychain.ts'
import { PACKAGE_FOLDER } from './package-folder.ts'

export type Engine = {
  readonly address: string
  readonly api: Api
  /** Stops everything and ends the engine. Absent if it belongs to another process. */
  readonly close?: Host['close']
}

/** The engine that already runs this lab, or else a new one in this process. */
export async function connectEngine(
  choice: LabChoice,
  onUpgrade: (progress: UpgradeProgress) => void,
): Promise<Engine> {
  // sharp's native build brings a GLib that collides with the one that Electron loads on Linux.
  if (process.platform === 'linux') process.env.FIDUCIAL_SHARP = 'wasm'

  const entry = pathToFileURL(join(PACKAGE_FOLDER, 'dist', 'main', 'index.js')).href
  const { findEngine, hostEngine }: typeof import('fiducial') = await import(entry)
  const running = await findEngine(choice)
  if (running) return { address: running.address, api: running.api }

  // Beside the labs' profiles, and not in one, so that a key is found however its lab is opened.
  const keys = join(app.getPath('userData'), '..', '..', 'keys')
  return hostEngine({ ...choice, onUpgrade, keychain: systemKeychain(keys) })
}
