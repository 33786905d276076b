import { mkdirSync, readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import sharp from 'sharp'
import { expect, test } from 'vitest'
import { scriptedModel } from '../../support/model-server.ts'
import { SCAN, workbench } from './workbench.ts'

const databasesIn = (folder) =>
  readdirSync(folder, { recursive: true }).filter((name) => /\.db(-wal|-shm)?$/.test(name))

test('a refusal, a denial and a lack of rounds are each told once, as what they are', async () => {
  const model = await scriptedModel(() => ({ text: 'Hm' }))
  const { fiducial } = workbench({ limits: { 'scope.z': [-20, 20] }, models: [model.config] })

  const refused = await fiducial('call', 'scope.set', '--input', '{ z: 30 }')
  const denied = await fiducial('run', 'scan', '--input', SCAN, '--approve', 'none')
  const spent = await fiducial('run', 'feedback-loop', '--input', '{ goal: Focus, maxRounds: 1 }')

  expect(refused).toMatchObject({ code: 1, stdout: 'Run 1 was refused.\n' })
  expect(refused.stderr.match(/-20 to 20/g)).toHaveLength(1)
  expect(denied).toMatchObject({ code: 1, stdout: 'Run 2 was denied: The operator said no.\n' })
  expect(spent.stdout).toContain('Run 3 ran out of rounds.')
  expect((await fiducial('runs')).stdout).toMatch(/1 +refused.*2 +denied.*3 +out-of-rounds/s)
})

test('a grant is listed and withdrawn', async () => {
  const move = { calls: [{ name: 'scope_set', arguments: { z: 1 } }] }
  const model = await scriptedModel([move, { text: 'Done' }])
  const { fiducial, serve } = workbench({ models: [model.config] })
  const { api } = await serve()
  await api.send({ text: 'Focus' })
  await expect.poll(async () => (await api.overview()).questions).toHaveLength(1)
  const grant = [{ tool: 'scope.*', ranges: { 'scope.z': [0, 5] }, times: 3 }]
  await api.answer({ question: 1, answer: { kind: 'approve', grant } })

  expect((await fiducial('grants')).stdout).toMatch(
    /1 +1 +Call scope.\*, with scope.z within 0 to 5 um/,
  )
  expect((await fiducial('withdraw', '1')).code).toBe(0)
  expect((await fiducial('grants', '--json')).json).toEqual([])
})

test('a site of a paused survey is moved, dropped and brought back', async () => {
  const { fiducial, serve } = workbench({ approval: { survey: 'allow' } })
  const { api } = await serve()
  const sites = [
    { x: 0, y: 0 },
    { x: 9, y: -9 },
  ]
  await api.start({ workflow: 'survey', input: { imager: 'scope', sites, times: 2, every: 60 } })
  await expect.poll(() => api.frameIds({ run: 1 })).toHaveLength(2)
  await api.pause({})
  await expect.poll(async () => (await api.overview()).runs[0].status).toBe('paused')

  const change = async (...flags) => (await fiducial('site', '1', '2', ...flags, '--json')).json
  expect(await change('--y', '-5')).toEqual({ run: 1, text: 'You moved site 2 to y -5 um.' })
  expect((await change('--drop')).text).toBe('You dropped site 2.')
  expect((await change('--no-drop')).text).toBe('You brought back site 2.')
})

test('a call is a run, which runs and show then report', async () => {
  const { fiducial } = workbench({ limits: { 'scope.z': [-20, 20] } })

  const moved = await fiducial('--json', 'call', 'scope.set', '--input', '{ z: 3 }')
  const refused = await fiducial('call', 'scope.set', '--input', '{"z":30}', '--json')

  expect(moved).toMatchObject({
    code: 0,
    json: { run: 1, status: 'completed', error: null, outcome: 'succeeded' },
  })
  expect(refused).toMatchObject({ code: 1, json: { run: 2, status: 'failed', outcome: 'refused' } })
  expect(refused.json.error).toContain('-20 to 20')

  expect((await fiducial('runs', '--json')).json).toMatchObject([
    { run: 1, status: 'completed', result: moved.json.result, error: null },
    { run: 2, status: 'failed', error: refused.json.error },
  ])
  expect((await fiducial('show', '1')).stdout).toMatch(/succeeded .*scope\.z/)
})

test.each([
  [['rnu'], /unknown command 'rnu'/],
  [['run', 'scan', '--approve', 'yes'], /ask, all, none/],
  [['call', 'scope.set', '--input', '{ z: '], /must end with a }/],
  [['call', 'scope.set', '--input', '@missing.json'], /missing\.json: There is no such file/],
  [['call', 'scope.set', '--input', '{ zz: 1 }'], /zz/],
  [['run', 'scna'], /scna/],
  [['show', '7'], /7/],
  [['runs', '--lab', 'missing.yaml'], /missing\.yaml/],
])('%j exits with 2, says why in JSON too, and leaves no database', async (args, message) => {
  const { fiducial, folder } = workbench()
  const { code, json, stderr } = await fiducial(...args, '--json')

  expect(code).toBe(2)
  expect(json.error).toMatch(message)
  expect(stderr).toMatch(message)
  expect(databasesIn(folder)).toEqual([])
})

test('check reads every parameter, opens no database, and names a misspelt limit', async () => {
  const good = workbench({ safeState: { 'scope.shutter': 'closed' } })
  const { code, stdout } = await good.fiducial('check')
  expect([code, databasesIn(good.folder)]).toEqual([0, []])
  expect(stdout).toMatch(/scope\.z .* um +-50 to 50 um/)
  expect(stdout).toMatch(/scope\.counts .* a detector/)
  expect(stdout).toContain('Safe state: scope.shutter closed')

  expect(await workbench({ limits: { 'scope.zz': [0, 1] } }).fiducial('check')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/line 9: .*scope\.zz/),
  })
})

test('check names a folder of documents that is not there', async () => {
  expect(await workbench({ documents: ['./manuals'] }).fiducial('check')).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/documents: There is nothing at .*manuals/),
  })
})

test('tools lists tools and workflows with their schemas', async () => {
  const { tools, workflows } = (await workbench().fiducial('tools', '--json')).json

  expect(tools.find(({ name }) => name === 'scope.set').schema.properties).toHaveProperty('z')
  expect(workflows.find(({ name }) => name === 'scan').schema.properties).toHaveProperty('axes')
})

test('with nobody to ask, a run waits, and resume can approve it or branch from it', async () => {
  const { fiducial } = workbench()

  const waiting = await fiducial('run', 'scan', '--input', SCAN, '--json')
  expect(waiting).toMatchObject({ code: 3, json: { run: 1, status: 'waiting' } })
  expect(waiting.stderr).toContain('fiducial resume 1 --approve all')

  expect(await fiducial('resume', '--approve', 'all', '--json')).toMatchObject({
    code: 0,
    json: { run: 1, status: 'completed', result: { points: 3 } },
  })

  const checkpoints = [...(await fiducial('show', '1')).stdout.matchAll(/checkpoint +(\d+)/g)]
  const from = ['--from', checkpoints[1][1], '--approve', 'all', '--moved', 'keep']
  expect(await fiducial('resume', '1', ...from, '--json')).toMatchObject({
    code: 0,
    json: { run: 2, result: { points: 3 } },
  })
})

test('--approve none sends nothing, and cancel gives up a waiting run', async () => {
  const { fiducial } = workbench()

  expect((await fiducial('run', 'scan', '--input', SCAN, '--approve', 'none')).code).toBe(1)
  expect((await fiducial('show', '1', '--json')).json.calls).toEqual([])

  await fiducial('run', 'scan', '--input', SCAN)
  expect((await fiducial('cancel', '2', '--json')).json.status).toBe('cancelled')
})

test("a model's reply reaches a pipe whole, and can't send the terminal an escape", async () => {
  const text = `\u001b]0;title\u0007\u009b2J\u202e${'long'.repeat(20_000)}.`
  const model = await scriptedModel([{ text }, { text }])
  const { fiducial } = workbench({ models: [model.config] })
  const chat = ['run', 'chat', '--input', '{ message: hello }']

  const [json, plain] = [await fiducial(...chat, '--json'), await fiducial(...chat)]

  expect(json.json.result.reply).toBe(text)
  expect(plain.stdout).toContain('\\u001b]0;title')
  for (const { stdout, stderr } of [json, plain]) {
    expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u)
  }
})

test("a relative path is the caller's, also when the engine runs in another folder", async () => {
  const { folder, serve, start, finish } = workbench()
  const elsewhere = join(folder, 'elsewhere')
  const create = { width: 5, height: 4, channels: 3, background: 'red' }
  mkdirSync(elsewhere)
  await sharp({ create }).toFile(join(elsewhere, 'a.png'))
  writeFileSync(join(elsewhere, 'input.yaml'), '\ufeffimage: a.png\r\n')
  await serve()

  const args = ['call', 'image.inspect', '--input', '@input.yaml', '--json']
  expect((await finish(start(args, elsewhere))).json.result).toMatchObject({ width: 5, height: 4 })
})
