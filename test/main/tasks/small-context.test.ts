import { expect, it } from 'vitest'
import { drivers } from '../../../instruments/drivers.ts'
import { textTokens } from '../../../main/assistant/models/context/tokens.ts'
import { scriptedModel } from '../../support/model-server.ts'
import { openLab, resultsIn } from '../../support/open-lab.ts'

const other = (name, input?) => ({ calls: [{ name: 'other_tools', arguments: { name, input } }] })
const namesIn = (request) => request.tools.map((tool) => tool.function.name)

async function labWith(contextTokens, replies, keys = {}) {
  const model = await scriptedModel(replies)
  return openLab({ model, keys: { models: [{ ...model.config, contextTokens }], ...keys } })
}

it.each([4096, 8000, 32_000])('converses in a context of %i tokens', async (contextTokens) => {
  const scan = { axes: [{ parameter: 'scope.z', from: 0, to: 1, points: 2 }] }
  const replies = [
    other('optimize'),
    other('scan', { ...scan, measure: 'scope.z' }),
    { text: 'Done' },
  ]
  const model = await scriptedModel(replies)
  const lab = await openLab({
    model,
    drivers: drivers,
    keys: {
      instruments: { scope: { driver: 'simulated-microscope' } },
      approval: { scan: 'allow' },
      models: [{ ...model.config, contextTokens }],
    },
  })

  expect(await lab.settled(await lab.chat())).toMatchObject({ result: { reply: 'Done' } })
  const [first, second, third] = model.requests
  expect(namesIn(first)).toEqual(expect.arrayContaining(['scope_set', 'scope_acquire_image']))
  expect(first.tools.at(-1).function.description).toContain('\nmonitor')
  expect(third.tools).toEqual(first.tools)

  expect(resultsIn(second)[0]).toMatch(
    /parameters: \{ \[name\]: \[number, number\].*"min" \| "max"/,
  )
  expect(resultsIn(second)[0]).not.toContain('left out here')
  expect(resultsIn(third).at(-1)).toMatch(/^succeeded: .*"points":2/)

  const sizes = model.requests.map((request) => textTokens(JSON.stringify(request)))
  expect(Math.max(...sizes)).toBeLessThan(contextTokens * 0.85)
  expect(lab.store.messages.where(`body ->> 'warnings' IS NOT NULL`)).toEqual([])
})

it('gives a large context every tool in full, without the noise', async () => {
  const lab = await labWith(128_000, [{ text: 'Done' }])
  await lab.settled(await lab.chat())

  const [request] = lab.model.requests
  expect(namesIn(request)).toContain('scan')
  expect(namesIn(request)).not.toContain('other_tools')
  expect(JSON.stringify(request.tools)).not.toMatch(/9007199254740991|\$schema|\$ref|x-form/)
})

it('shows the whole of a page that a tool has already cut to size', async () => {
  const text = '1.5,"ok"\n'.repeat(1400)
  const replies = [
    other('workspace.write_file', { path: 'a.csv', text }),
    other('workspace.read_file', { path: 'a.csv' }),
    { text: 'Done' },
  ]
  const lab = await labWith(32_000, replies, { approval: { 'workspace.*': 'allow' } })
  await lab.settled(await lab.chat())

  const page = resultsIn(lab.model.requests[2]).at(-1)
  expect(page).toContain('"next":12000')
  expect(page).not.toContain('left out here')
})

it('holds a tool that is called by name to the same rules', async () => {
  const replies = [
    other('calculate', { sum: '1 + 1' }),
    other('calculat'),
    other('run_command'),
    other('run_command', { command: 'echo' }),
    other('memory_save', { text: 'Zinc is slow.' }),
    { calls: [{ name: 'workspace_list_files', arguments: {} }] },
    { text: 'Done' },
  ]
  const lab = await labWith(16_000, replies, { approval: { run_command: 'deny' } })
  const run = await lab.chat()
  await lab.answer('deny')
  await expect.poll(() => lab.store.runs.get(run.id).status).toBe('completed')

  expect(resultsIn(lab.model.requests.at(-1))).toEqual([
    expect.stringMatching(/^refused: .*Its input is \{ expression: string/),
    expect.stringMatching(/^refused: There is no tool calculat\..*calculate/),
    expect.stringMatching(/^refused: There is no tool run_command/),
    expect.stringMatching(/^denied/),
    expect.stringMatching(/^denied/),
    expect.stringMatching(/^succeeded/),
  ])
  expect(lab.calls(run).map(({ tool }) => tool)).toEqual([
    'calculate',
    'run_command',
    'memory.save',
    'workspace.list_files',
  ])
})
