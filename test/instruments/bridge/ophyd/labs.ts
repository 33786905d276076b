import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { onTestFinished, vi } from 'vitest'
import { drivers } from '../../../../instruments/drivers.ts'
import { openLab } from '../../../support/open-lab.ts'
import { bridgePython } from '../../../support/peers.ts'
import { scratchFolder } from '../../../support/scratch.ts'

export const here = (file) => join(import.meta.dirname, file)

/** A real engine, whose instrument `bl` is an `ophyd` one with these keys. */
export async function labWith(context, keys, { instruments, hasFaults, ...labKeys } = {}) {
  const witness = witnessed()
  const bl = { driver: 'ophyd', ...keys }
  const lab = await openLab({
    keys: { python: bridgePython(context), instruments: { bl, ...instruments }, ...labKeys },
    drivers,
    hasFaults,
  })

  /** The record of one call, once it has ended. */
  const attempt = async (tool, input = {}) => lab.calls(await lab.call(tool, input))[0]
  const instrument = () => lab.engine.description.instruments.find(({ name }) => name === 'bl')

  return {
    ...lab,
    ...witness,
    attempt,
    instrument,
    names: (kind) => instrument()[kind].map(({ name }) => name),
    parameter: (name) => instrument().parameters.find((each) => each.name === name),
    set: (targets) => attempt('bl.set', targets),
    read: async (...parameters) => (await lab.call('bl.read', { parameters })).result,
    count: (detectors, more = {}) => attempt('bl.count', { detectors, ...more }),
    begin: (tool, input) => lab.api.call({ tool, input }),
    run: async (workflow, input) => lab.settled(await lab.approved(workflow, input)),

    /** What each of a run's calls gave under one name. */
    counted: (run, name) => lab.calls(run).flatMap(({ result }) => result?.[name] ?? []),

    /** The run's first call, once that has ended. A run waits on one that is in doubt. */
    async ending(run) {
      await vi.waitUntil(() => lab.calls(run)[0]?.endedAt, { timeout: 60_000, interval: 10 })
      return lab.calls(run)[0]
    },
  }
}

/** Gives `witness.py` a folder, and reads what the devices have written down there. */
export function witnessed() {
  const folder = scratchFolder()
  const file = join(folder, 'notes.txt')
  vi.stubEnv('WITNESS_FOLDER', folder)
  onTestFinished(() => void vi.unstubAllEnvs())

  const all = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split(/\r?\n/) : [])
  return { folder, notes: (pattern = /./) => all().filter((line) => pattern.test(line)) }
}
