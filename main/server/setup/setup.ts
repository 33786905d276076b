import { implement } from '@orpc/server'
import { drivers } from '../../../instruments/drivers.ts'
import type { Keychain } from '../../assistant/models/keychain.ts'
import { PRESETS } from '../../assistant/models/presets.ts'
import { jsonSchemaOf } from '../../executor/parse-input.ts'
import type { Choice } from '../../lab/locations.ts'
import type { HostedLab } from '../hosted-lab.ts'
import { Changes } from './changes.ts'
import { Chooser } from './chooser.ts'
import { type DriverChoice, type Providers, setupContract } from './contract.ts'
import { Editor } from './editor.ts'

export interface Setup {
  readonly changes: Changes
  readonly editor: Editor
  readonly chooser: Chooser
  readonly hostedLab: HostedLab
  readonly keychain: Keychain | undefined
}

export function createSetup(hostedLab: HostedLab, launch: Choice, keychain?: Keychain): Setup {
  const changes = new Changes(hostedLab, { keychain })
  const editor = new Editor(hostedLab, changes, keychain)
  return { changes, editor, chooser: new Chooser(hostedLab, changes, launch), hostedLab, keychain }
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

    edit: api.edit.handler(({ input }) => setup().editor.edit(input)),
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
