import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { LLMock } from '@copilotkit/aimock'
import { expect, onTestFinished, test } from 'vitest'
import { drivers } from '../../../../instruments/drivers.ts'
import { exportRun } from '../../../../main/export/export-run.ts'
import { checkout } from '../../../support/child-process.ts'
import { openFlowLab } from '../../../support/flows.ts'
import { scratchFolder } from '../../../support/scratch.ts'

const IMAGE = { toolCalls: [{ name: 'scope_acquire_image', arguments: '{}' }] }

/** Starts an example on the simulator, with aimock giving `replies` in turn. */
async function startExample(name, replies, input = undefined) {
  const heard = []
  const mock = new LLMock({ host: '127.0.0.1', port: 0 })
  const response = ({ messages }) => replies[heard.push(JSON.stringify(messages)) - 1]
  mock.addFixture({ match: { predicate: () => true }, response })
  await mock.start()
  onTestFinished(() => mock.stop())

  const keys = {
    instruments: { scope: { driver: 'simulated-microscope', travelMs: 0 } },
    models: [{ provider: 'openai-compatible', baseUrl: `${mock.url}/v1`, model: 'mock' }],
    approval: { '*': 'allow' },
  }
  const lab = await openFlowLab({ keys, drivers })
  const file = join(checkout, 'resources/flows', name)
  return {
    lab,
    heard,
    file,
    run: await lab.api.start({ workflow: 'flow', input: { file, input } }),
  }
}

test('plan, execute and review goes back to its planner, and exports what each task gave', async () => {
  const replies = [
    { content: '1. Take fifty images.' },
    { content: '1. Take <one> image.' },
    IMAGE,
    { content: 'Frame 1 shows the star.' },
    { content: '{"verdict":"accept","remarks":"It does."}' },
  ]
  const { lab, run, heard, file } = await startExample(
    'plan-execute-review.yaml',
    replies,
    'The star',
  )

  await lab.answer({ kind: 'deny', reason: 'Too much dose' })
  await lab.answer('approve')

  expect((await lab.settled(run)).result.output).toEqual({ verdict: 'accept', remarks: 'It does.' })
  expect(heard[1]).toContain('Too much dose')
  expect(heard[2]).toContain('Take <one> image')

  const { folder, frames } = await exportRun(lab.database, run.id, join(scratchFolder(), 'out'))
  const read = (name) => readFileSync(join(folder, name), 'utf8')
  expect(frames).toBe(1)
  expect(readdirSync(join(folder, 'flow/outputs'))).toEqual([
    '001-plan.txt',
    '002-agree.json',
    '003-plan.txt',
    '004-agree.json',
    '005-execute.txt',
    '006-review.json',
  ])
  expect(read('flow/outputs/003-plan.txt')).toBe('1. Take <one> image.\n')
  expect(read('flow/flow.yaml')).toBe(readFileSync(file, 'utf8'))
  expect(read('flow/decisions.csv')).toMatch(
    /Denied by the operator: Too much dose\r\n.*agree,routed,,plan,/,
  )
  expect(read('report.html')).toMatch(/<h2>Tasks<\/h2>.*Take &.*one.*Back to plan \(1 of 3\)/s)
})

test('the survey focuses where its search ended, and reports both', async () => {
  const replies = [IMAGE, { content: 'The landmark is in focus.' }]
  const { lab, run, heard } = await startExample('search-focus-report.yaml', replies)

  await lab.engine.idle()

  const { result, error } = await lab.settled(run)
  expect(error).toBeNull()
  const { search, focus } = result.tasks
  expect([search.found, focus.outcome]).toEqual([true, 'focused'])
  expect(lab.childOf(run, 'focus').input.field).toMatchObject({ x: search.x, y: search.y })
  expect(heard[0]).toContain(String(focus.value))
  expect(result.output).toBe('The landmark is in focus.')
})

test('an example is named from any folder, and a wrong name gets the right ones', async () => {
  const { lab } = await startExample('plan-execute-review.yaml', [{ content: 'Rest.' }], 'Star')
  const start = (file) => lab.api.start({ workflow: 'flow', input: { file } })

  await expect(start('example:plan')).rejects.toThrow(/Try example:plan-execute-review, example:s/)
  expect(await start('example:search-focus-report')).toMatchObject({ workflow: 'flow' })
})
