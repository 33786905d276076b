import { join } from 'node:path'
import { expect, test } from 'vitest'
import { openFlowLab, scanTask } from '../../../support/flows.ts'
import { scriptedModel } from '../../../support/model-server.ts'
import { scratchFolder } from '../../../support/scratch.ts'

/** The scan asks for approval while the agent is still with its model. */
const FLOW = {
  agents: { a: {} },
  mode: 'parallel',
  tasks: [{ name: 'think', agent: 'a', prompt: 'think' }, scanTask('scan')],
}

/** A second engine, on the database as a crash at that moment would leave it. */
async function crashedFlow() {
  const crash = Promise.withResolvers<void>()
  const model = await scriptedModel(() => crash.promise.then(() => ({ text: 'Done' })))
  const first = await openFlowLab({ model })
  const run = await first.start(FLOW)
  await first.question()
  await expect.poll(() => first.childOf(run, 'scan').status).toBe('waiting')

  const database = join(scratchFolder(), 'crashed.db')
  first.store.sql('VACUUM INTO ?').run(database)
  crash.resolve()

  return { run, lab: await openFlowLab({ model, database }) }
}

test('a child whose question is answered under an interrupted flow waits no longer', async () => {
  const { run, lab } = await crashedFlow()
  expect(lab.childOf(run, 'scan').status).toBe('waiting')

  await lab.answer('approve')
  expect([lab.childOf(run, 'scan').status, lab.rig.ledger]).toEqual(['interrupted', []])

  expect(await lab.resume(run)).toMatchObject({ status: 'completed' })
  expect(lab.rig.ledger).toEqual(['z=1', 'z=2'])
})
