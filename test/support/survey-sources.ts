import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { survey } from '../../main/workflows/survey/survey.ts'
import { openLab } from './open-lab.ts'
import { scratchFolder } from './scratch.ts'

/** A lab whose `scope` is the simulator with these options, or else this instrument. */
export async function openSimulator(options = {}, instrument?) {
  const scope = instrument
    ? { driver: 'own' }
    : { driver: 'simulated-microscope', focusLock: true, ...options }
  const drivers = {
    own: async () => ({ options: z.strictObject({}), connect: async () => instrument }),
  }
  // The engine shows its toolbox only to a workflow.
  let toolbox = null
  async function fillIn(input, lab) {
    toolbox = lab.toolbox
    return input
  }
  const workflows = [{ ...survey, name: 'peek', fillIn }]
  const lab = await openLab({ drivers, workflows, keys: { instruments: { scope } } })
  await lab.api.estimate({ workflow: 'peek', input: { imager: 'scope', sites: [{ x: 0, y: 0 }] } })
  const folder = scratchFolder()

  function saved(name, text) {
    writeFileSync(join(folder, name), text)
    return join(folder, name)
  }

  /** The survey's input as its run would record it. */
  async function filledIn(input) {
    const given = survey.input.parse({ imager: 'scope', ...input })
    return survey.input.parse(await survey.fillIn(given, { toolbox, folder }))
  }

  const sitesIn = async (name, text) => (await filledIn({ sites: saved(name, text) })).sites
  return { ...lab, saved, filledIn, sitesIn }
}
