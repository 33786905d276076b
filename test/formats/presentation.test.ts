import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Store } from '../../main/store/store.ts'
import { workflows } from '../../main/workflows/catalogue.ts'
import { hosted, useScratchHome } from '../main/server/hosted.ts'
import { serveModel } from './model.ts'

function copyOfFormat1() {
  const home = useScratchHome()
  cpSync(join(import.meta.dirname, '1'), home, { recursive: true })
  return { lab: join(home, 'lab.yaml'), db: join(home, 'experiment.db') }
}

/** What a workflow says of a run today, apart from what needs a lab or is new since format 1. */
function statedFor({ workflow, input }) {
  const lab = {
    parameters: [],
    detectors: [],
    parameter: () => ({}),
    measurable: () => ({}),
    imager: () => ({
      driver: { defaultField: { width: 64, height: 64, step: 1 } },
      calibrations: { current() {} },
    }),
  }
  const stated = workflows.find(({ name }) => name === workflow)?.presentation?.(input, lab)
  const { units, summary, signal, plotted, ...rest } = stated ?? {}
  const { role, axes } = rest.frames ?? {}
  return { ...rest, ...(role && { frames: { role, ...(axes && { axes }) } }) }
}

test('a run of format 1 is plotted as its workflow says, with no lab and no migration', () => {
  const store = new Store(copyOfFormat1().db, { snapshot: true })
  const runs = store.runs.where('true')
  store.close()

  expect(runs.map(({ presentation }) => presentation)).toEqual(runs.map(statedFor))
})

test('a run of format 1 gets its units from the lab that opens it', async () => {
  const model = await serveModel()
  onTestFinished(model.close)
  vi.stubEnv('KEPT_MODEL_URL', model.url)

  const { api } = await hosted(copyOfFormat1())
  const { runs } = await api.overview()

  for (const run of runs) expect(run.presentation, run.workflow).toMatchObject(statedFor(run))
  const unitsOf = (name) => runs.find(({ workflow }) => workflow === name).presentation.units
  expect(unitsOf('autofocus')).toMatchObject({ value: { unit: 'um' }, x: { unit: 'um' } })
  expect(unitsOf('calibrate')).toMatchObject({ pixelSize: 'um', rotation: '°' })
})
