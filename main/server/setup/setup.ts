import { dirname } from 'node:path'
import { implement, ORPCError } from '@orpc/server'
import { messageOf } from '../../../common/errors.ts'
import { drivers } from '../../../instruments/drivers.ts'
import type { Keychain } from '../../assistant/models/keychain.ts'
import { PRESETS } from '../../assistant/models/presets.ts'
import { jsonSchemaOf } from '../../executor/parse-input.ts'
import type { Choice } from '../../lab/locations.ts'
import type { HostedLab } from '../hosted-lab.ts'
import { browse } from './browse.ts'
import { Changes } from './changes.ts'
import { Chooser } from './chooser.ts'
import { type DriverChoice, type Providers, setupContract } from './contract.ts'
import { Editor } from './editor.ts'
import { Trials } from './trial.ts'

export interface Setup {
  readonly changes: Changes
  readonly editor: Editor
  readonly chooser: Chooser
  readonly trials: Trials
  readonly hostedLab: HostedLab
  readonly keychain: Keychain | undefined
}

export function createSetup(hostedLab: HostedLab, launch: Choice, keychain?: Keychain): Setup {
  const changes = new Changes(hostedLab, { keychain })
  const editor = new Editor(hostedLab, changes, keychain)
  const chooser = new Chooser(hostedLab, changes, launch)
  return { changes, editor, chooser, trials: new Trials(), hostedLab, keychain }
}

export function setupRoutes(hosted: Setup | undefined) {
  const api = implement(setupContract)

  function setup(): Setup {
    if (hosted) return hosted
    throw new Error("This engine has no host, so it can't be reopened.")
  }

  return {
    file: api.file.handler(() => setup().editor.describe()),
    providers: api.providers.handler(() => describeProviders(hosted?.keychain)),
    drivers: api.drivers.handler(describeDrivers),
    experiments: api.experiments.handler(() => setup().chooser.experiments()),
    labs: api.labs.handler(() => setup().chooser.labs()),

    browse: api.browse.handler(({ input }) => browse(input, dirname(setup().editor.file))),
    trial: api.trial.handler(({ input, signal }) => {
      const { trials, editor } = setup()
      return saying(trials.run(input, editor.file, signal))
    }),
    offers: api.offers.handler(({ input }) => {
      return setup().hostedLab.slot.engine.offersOf(input.instrument)
    }),

    edit: api.edit.handler(({ input }) => {
      const { editor, trials } = setup()
      return editor.edit(input, () => trials.end())
    }),
    testModel: api.testModel.handler(({ input }) => setup().editor.testModel(input)),
    reload: api.reload.handler(() => setup().editor.reload()),
    newExperiment: api.newExperiment.handler(({ input }) => setup().chooser.newExperiment(input)),
    openExperiment: api.openExperiment.handler(({ input }) => {
      return setup().chooser.openExperiment(input.database)
    }),
    nameExperiment: api.nameExperiment.handler(({ input }) => {
      setup().hostedLab.slot.engine.nameExperiment(input)
    }),
    openExample: api.openExample.handler(({ input }) => setup().chooser.openExample(input.name)),
    confirm: api.confirm.handler(() => setup().changes.confirm()),
    cancel: api.cancel.handler(() => setup().changes.cancel()),
  }
}

/** An error in the midst of a stream would reach the page without its message. */
async function* saying<Event>(
  events: AsyncGenerator<Event, void, void>,
): AsyncGenerator<Event, void, void> {
  try {
    yield* events
  } catch (error) {
    throw new ORPCError('BAD_REQUEST', { message: messageOf(error), cause: error })
  }
}

function describeProviders(keychain: Keychain | undefined): Providers {
  const presets = PRESETS.map((preset) => {
    return { ...preset, hasKey: Boolean(preset.keyVariable && process.env[preset.keyVariable]) }
  })
  return { presets, hasKeychain: keychain !== undefined }
}

/** Loads every driver, one at a time so that the engine can hear Stop in between. */
async function describeDrivers(): Promise<DriverChoice[]> {
  const described: DriverChoice[] = []
  for (const [name, load] of Object.entries(drivers)) {
    described.push({ name, schema: jsonSchemaOf((await load()).options, { hints: true }) })
  }
  return described
}
