import { execFile } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { promisify } from 'node:util'
import { expect, test } from 'vitest'
import { ALLOW_ALL, flowFile, openFlowLab, promptIn, scanTask } from '../../../support/flows.ts'
import { scriptedModel } from '../../../support/model-server.ts'
import { makeRig } from '../../../support/rig.ts'
import { scratchFolder } from '../../../support/scratch.ts'

const dose = (name, dependsOn) => ({ name, agent: 'a', prompt: name.at(-1), dependsOn })

/** The two scans want the rig at once, and `think` is still with its model when the engine dies. */
const FLOW = {
  agents: { a: {} },
  mode: 'parallel',
  tasks: [
    { name: 'think', agent: 'a', prompt: 'think' },
    dose('dose1', []),
    scanTask('low', { points: 3, dependsOn: 'dose1' }),
    scanTask('high', { from: 11, points: 3, dependsOn: 'dose1' }),
    dose('dose2', ['low', 'high']),
  ],
}

test.each([
  ['z=2', ['dose1']],
  ['dose 2', ['dose1', 'low', 'high']],
])('killed as the rig does %s, a parallel flow repeats nothing', async (fatal, finished) => {
  const death = Promise.withResolvers<void>()
  const model = await scriptedModel(async (request) => {
    const prompt = promptIn(request)
    if (prompt === 'think') await death.promise

    const isDone = prompt === 'think' || request.messages.some(({ role }) => role === 'tool')
    return isDone
      ? { text: 'Done' }
      : { calls: [{ name: 'rig_dose', arguments: { amount: +prompt } }] }
  })

  const folder = scratchFolder()
  const [database, memory] = [join(folder, 'experiment.db'), join(folder, 'rig.json')]
  const lab = { instruments: { rig: { driver: 'rig' } }, models: [model.config], ...ALLOW_ALL }
  const settings = JSON.stringify({ database, lab, file: flowFile(FLOW), memory, fatal })
  const doomed = [join(import.meta.dirname, 'doomed-flow.ts'), settings]
  await expect(promisify(execFile)(process.execPath, doomed)).rejects.toThrow()
  death.resolve()

  const rig = Object.assign(makeRig(), JSON.parse(readFileSync(memory, 'utf8')))
  const later = await openFlowLab({ rig, model, database, keys: ALLOW_ALL })
  const run = later.store.runs.get(1)
  expect([run.status, rig.ledger.at(-1)]).toEqual(['interrupted', fatal])
  expect(later.tasksThat('completed', run)).toEqual(finished)

  await later.resume(run)
  if (fatal.startsWith('dose')) await later.answer('happened')

  expect(await later.settled(run)).toMatchObject({ status: 'completed', error: null })
  expect(rig.ledger).toEqual(['dose 1', 'z=1', 'z=2', 'z=3', 'z=11', 'z=12', 'z=13', 'dose 2'])
  expect(later.tasksThat('started', run).sort()).toEqual(FLOW.tasks.map(({ name }) => name).sort())
  expect(model.requests.filter((request) => promptIn(request) === '1')).toHaveLength(2)
})
