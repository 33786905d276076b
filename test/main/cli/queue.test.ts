import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { SCAN, workbench } from './workbench.ts'

test('runs are lined up from the command line, and resuming the first starts them all', async () => {
  const { serve, fiducial } = workbench()
  const { api } = await serve()
  const lineUp = (...flags) => fiducial('run', 'scan', '--queue', '--input', SCAN, ...flags)

  expect((await lineUp()).code).toBe(3)
  expect(await lineUp('--approve', 'all')).toMatchObject({ code: 0, stdout: 'Run 2 queued.\n' })

  await api.queue.hold()
  const held = await lineUp('--approve', 'all')
  expect(held.code).toBe(3)
  expect(held.stderr).toContain('The queue is held. Hold was pressed. Resume run 1 to start it.')

  expect((await fiducial('resume', '1', '--approve', 'all')).code).toBe(0)
  await expect
    .poll(async () => (await api.overview()).runs.map(({ status }) => status))
    .toEqual(['completed', 'completed', 'completed'])
})

const FLOW = `tasks:
  - { name: first, workflow: scan, input: ${SCAN} }
  - { name: ok, gate: Well? }
  - { name: second, workflow: scan, input: ${SCAN} }
`

test.for(['its own engine', 'a running engine'])(
  'a flow that is lined up with --approve all completes, in %s',
  async (engine) => {
    const { folder, serve, fiducial } = workbench()
    writeFileSync(join(folder, 'flow.yaml'), FLOW)
    if (engine === 'a running engine') await serve()

    const flags = ['--queue', '--approve', 'all', '--json']
    expect(await fiducial('run', 'flow', '--input', '{ file: flow.yaml }', ...flags)).toMatchObject(
      {
        code: 0,
        json: { status: 'completed', result: { tasks: { second: { points: 3 } } } },
      },
    )
  },
)
