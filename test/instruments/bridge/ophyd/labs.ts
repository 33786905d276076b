import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { drivers } from '../../../../instruments/drivers.ts'
import { openLab } from '../../../support/open-lab.ts'
import { bridgePython } from '../../../support/peers.ts'

export const here = (file) => join(import.meta.dirname, file)

/** A real engine, whose instrument `bl` is an `ophyd` one with these keys. */
export async function labWith(context, keys, { instruments, hasFaults, ...labKeys } = {}) {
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
    attempt,
    instrument,
    parameter: (name) => instrument().parameters.find(({ id }) => id === `bl.${name}`),
    set: (targets) => attempt('bl.set', targets),
    read: async (...parameters) => (await lab.call('bl.read', { parameters })).result,
    count: (detectors, more = {}) => attempt('bl.count', { detectors, ...more }),
    run: async (workflow, input) => lab.settled(await lab.approved(workflow, input)),

    /** What each point of a scan's counts gave for one detector. */
    counted: (run, name) => lab.calls(run).flatMap(({ result }) => result?.[name] ?? []),
  }
}

/** What the devices of a test's module have written down with `note`. */
export function notesIn(file) {
  return existsSync(file) ? readFileSync(file, 'utf8').trim().split(/\r?\n/) : []
}
