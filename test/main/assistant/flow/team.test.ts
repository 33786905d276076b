import { expect, test } from 'vitest'
import { sdkAgent } from '../../../instruments/a2a/sdk-agent.ts'
import { openFlowLab, promptIn } from '../../../support/flows.ts'
import { resultsIn } from '../../../support/open-lab.ts'

test('a remote agent takes its turns side by side, each once it is approved', async () => {
  const { url } = await sdkAgent(({ status }) => status('COMPLETED', 'Cubic.'))
  const lab = await openFlowLab({ keys: { remoteAgents: { far: { url } } } })
  const tasks = ['one', 'two'].map((name) => ({ name, agent: 'expert', prompt: name }))

  const run = await lab.start({ agents: { expert: { remote: 'far' } }, mode: 'parallel', tasks })
  await expect.poll(() => lab.store.questions.open()).toHaveLength(2)
  expect((await lab.settled(run)).status).toBe('waiting')
  await lab.answer('approve')
  await expect.poll(() => lab.tasksThat('completed', run)).toEqual(['one'])
  await lab.answer('approve')

  expect((await lab.settled(run)).result.tasks).toEqual({ one: 'Cubic.', two: 'Cubic.' })
})

test("agents share the file's blackboard, within its schemas", async () => {
  const write = (value) => ({
    name: 'blackboard_write',
    arguments: { key: 'z', value, version: 0 },
  })
  const wanted = {
    write: [write('high'), write(3)],
    read: [{ name: 'blackboard_read', arguments: { key: 'z' } }],
  }
  function replies(request) {
    const results = resultsIn(request)
    const call = wanted[promptIn(request)][results.length]
    return call ? { calls: [call] } : { text: results.join('\n') }
  }
  const lab = await openFlowLab({ replies })

  const { result } = await lab.run({
    agents: { a: {} },
    blackboard: { z: { schema: { type: 'number' } } },
    tasks: ['write', 'read'].map((name) => ({ name, agent: 'a', prompt: name })),
  })

  expect(result.tasks.write).toMatch(/^refused: .*schema.*\nsucceeded/)
  expect(result.tasks.read).toContain('"value":3')
})
