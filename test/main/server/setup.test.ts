// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are a lab file's variables
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Memory } from '../../../main/assistant/knowledge/memory/memory.ts'
import { openLab } from '../../../main/cli/script/lab.ts'
import { locate } from '../../../main/lab/locations.ts'
import { listings } from '../../../main/server/address-book.ts'
import { InUse } from '../../../main/server/claim.ts'
import { EngineSlot } from '../../../main/server/engine-slot.ts'
import { hostEngine } from '../../../main/server/host.ts'
import { clientFor, findEngine } from '../../../main/server/reach.ts'
import { Notebook } from '../../../main/store/notebook.ts'
import { scriptedModel } from '../../support/model-server.ts'
import { hosted, useScratchHome } from './hosted.ts'

const LAB = '# Ours\ninstruments:\n  scope: { driver: simulated-microscope }\n'

const SCAN = {
  workflow: 'scan',
  input: { measure: 'scope.beam', axes: [{ parameter: 'scope.z', from: 0, to: 1, points: 2 }] },
}

const limit = (name, value) => ({ action: 'add', section: 'limits', name, value })
const addModel = (value) => ({ action: 'add', section: 'models', name: '', value })

/** A host on a lab file, or with null on the built-in lab, as a console reaches it. */
async function open(text = LAB) {
  const home = useScratchHome()
  const lab = text === null ? undefined : join(home, 'bench.yaml')
  if (lab) writeFileSync(lab, text)

  const host = await hosted({ lab })
  const api = clientFor(host.address)
  const propose = async (edit) => ({ revision: (await api.setup.file()).revision, edit })

  return {
    ...{ home, lab, host, api, propose },
    edit: async (edit) => api.setup.edit(await propose(edit)),
    text: () => readFileSync(lab, 'utf8'),
    status: async (id) => (await api.overview()).runs.find((run) => run.id === id).status,
    limitsOfZ: async () =>
      (await api.lab()).instruments[0].parameters.find(({ name }) => name === 'z').limits,
  }
}

/** A lab with a conversation that runs until `finish` is called. */
async function openBusy() {
  const reply = Promise.withResolvers()
  const model = await scriptedModel(() => reply.promise)
  const bench = await open(`${LAB}models: [${JSON.stringify(model.config)}]\n`)

  const run = await bench.api.send({ text: 'Think.' })
  return { ...bench, run, finish: () => reply.resolve({ text: 'Done.' }) }
}

async function noticeOn(api, topic) {
  for await (const event of await api.events({ after: 1e9 })) {
    if (event.kind === 'notice' && event.topic === topic) return event.text
  }
}

test('applies a limit at the same address, moves nothing, and keeps a waiting approval', async () => {
  const { api, edit, text, status, limitsOfZ, lab, home } = await open()
  const script = await openLab({ lab })
  onTestFinished(() => script.close())
  await script.call('scope.set', { z: 3 })

  const scan = await api.start(SCAN)
  await expect.poll(() => status(scan.id)).toBe('waiting')

  expect(await edit(limit('scope.z', [-5, 5]))).toBe('applied')
  expect(text()).toBe(`${LAB}\nlimits:\n  scope.z: [-5, 5]\n`)
  expect(await limitsOfZ()).toEqual([-5, 5])
  expect((await api.record({ run: scan.id })).calls).toEqual([])
  expect((await script.call('scope.read')).z).toBeCloseTo(3)
  await expect(script.call('scope.set', { z: 6 })).rejects.toThrow(/outside the limits/)
  await expect(hostEngine({ lab, db: join(home, 'other.db') })).rejects.toThrow(InUse)
  await (await openLab({ lab })).close() // It would refuse an engine that follows an older file.

  const [question] = (await api.overview()).questions
  await api.answer({ question: question.id, answer: { kind: 'approve' } })
  await expect.poll(() => status(scan.id)).toBe('completed')
})

test('holds a change until the run has ended, and lets it be cancelled', async () => {
  const { api, edit, text, run, status, finish, limitsOfZ } = await openBusy()
  const original = text()

  expect(await edit(limit('scope.x', [0, 1]))).toBe('waiting')
  expect(await edit(limit('scope.y', [0, 1]))).toBe('waiting')
  expect(await noticeOn(api, 'change-waiting')).toContain('is waiting')
  await expect(api.setup.newExperiment({ name: 'B', sample: '' })).rejects.toThrow(/still waiting/)
  await api.setup.cancel()
  expect(text()).toBe(original)

  await edit(limit('scope.z', [-5, 5]))
  expect(await limitsOfZ()).not.toEqual([-5, 5])
  finish()
  await expect.poll(limitsOfZ).toEqual([-5, 5])
  expect(await status(run.id)).toBe('completed')
})

test('makes a change between two queued runs, and the queue goes on under it', async () => {
  const { api, edit, status, finish } = await openBusy()
  const near = await api.start({ ...SCAN, queue: true })
  const [question] = (await api.overview()).questions
  await api.answer({ question: question.id, answer: { kind: 'approve' } })

  await edit(limit('scope.z', [-5, 0.5]))
  finish()
  await expect.poll(() => status(near.id)).toBe('failed')
  const { runs } = await api.overview()
  expect(runs.find(({ id }) => id === near.id).error).toMatch(/outside the limits -5 to 0.5/)
})

test('a Stop that comes while the lab is reopened keeps the next queued run from beginning', async () => {
  const { api, host, edit, status, finish } = await openBusy()
  const next = await api.start({ ...SCAN, queue: true })
  const [question] = (await api.overview()).questions
  await api.answer({ question: question.id, answer: { kind: 'approve' } })

  const stopped = Promise.withResolvers()
  const { replace } = EngineSlot.prototype
  const spy = vi.spyOn(EngineSlot.prototype, 'replace').mockImplementation(function (opening) {
    const replacing = replace.call(this, opening)
    stopped.resolve(host.api.stop())
    return replacing
  })
  onTestFinished(() => spy.mockRestore())

  await edit(limit('scope.z', [-5, 5]))
  finish()
  await stopped.promise
  expect(spy.mock.contexts[0].engine.tasks.queue.heldBecause).toBe('Stop was pressed.')
  expect(await status(next.id)).toBe('queued')
})

test('a watcher sees a limit that is removed, at the same address', async () => {
  const { api, edit } = await open(`${LAB}limits: { scope.z: [-1, 1] }\n`)
  const [address] = await api.viewOnly.open({ host: '127.0.0.1' })
  const watcher = clientFor(address)

  await edit({ action: 'remove', section: 'limits', name: 'scope.z' })
  const { parameters } = (await watcher.lab()).instruments[0]
  expect(parameters.find(({ name }) => name === 'z').limits).toEqual([-50, 50])
  await expect(watcher.setup.reload()).rejects.toThrow()
})

test('puts the file back and says why, when a waiting change fails to open', async () => {
  const { api, edit, text, finish } = await openBusy()
  const original = text()

  await edit(limit('scope.zz', [0, 1]))
  finish()
  expect(await noticeOn(api, 'change-failed')).toMatch(/goes on as it was.*scope\.zz/)
  expect(text()).toBe(original)
  expect((await api.call({ tool: 'scope.read' })).id).toBe(2)
})

test('writes nothing that is wrong, or over an edit by hand, and reloads that edit', async () => {
  const { api, lab, edit, propose, text, limitsOfZ } = await open()

  await expect(edit(limit('scope.z', [5, -5]))).rejects.toThrow(/low limit is above/)
  await expect(edit(limit('scope.zz', [0, 1]))).rejects.toThrow(/Did you mean/)
  expect(text()).toBe(LAB)

  const stale = await propose(limit('scope.x', [0, 1]))
  appendFileSync(lab, 'limits: { scope.z: [-2, 2] }\n')
  await expect(api.setup.edit(stale)).rejects.toThrow(/changed elsewhere/)
  expect((await api.setup.file()).isChanged).toBe(true)

  await api.setup.reload()
  expect(await limitsOfZ()).toEqual([-2, 2])

  appendFileSync(lab, 'limts: {}\n')
  await expect(api.setup.reload()).rejects.toThrow(/line 5.*limits/)
  expect(await limitsOfZ()).toEqual([-2, 2])
})

test("makes the built-in lab the user's own, with its runs and its agents' token", async () => {
  const { api, host, home, edit } = await open(null)
  const [{ database }, { token }] = [await api.lab(), await api.mcp()]

  await expect(edit(limit('scope.zz', [0, 1]))).rejects.toThrow()
  expect(existsSync(join(home, 'lab.yaml'))).toBe(false)

  await edit(limit('scope.z', [0, 1]))
  expect(locate({})).toEqual({ lab: join(home, 'lab.yaml'), database })
  expect(await api.lab()).toMatchObject({ file: join(home, 'lab.yaml'), database })

  await host.close()
  expect((await (await hosted()).api.mcp()).token).toBe(token)
})

test("what 0.1.0 kept before and after the built-in lab's first change is one lab's", async () => {
  const { api, host, home, edit } = await open(null)
  await edit(limit('scope.z', [-9, 9]))
  const { database, file } = await api.lab()
  await host.close()

  const notebook = new Notebook(database)
  for (const [value, lab] of ['', file].entries()) {
    notebook.positionsOf(lab).save('Load', [{ parameter: 'scope.z', unit: 'um', value }])
    const memory = new Memory(notebook.file, lab)
    await memory.save(`Holder ${value} is bent.`, new AbortController().signal)
    await memory.close()
  }
  notebook.close()

  const next = await hosted()
  expect(await next.api.positions()).toMatchObject([
    { name: 'Load (earlier)', values: { 'scope.z': 0 } },
    { name: 'Load', values: { 'scope.z': 1 } },
  ])
  expect((await next.api.memory.list({ query: 'bent', count: 9 })).notes).toHaveLength(2)
  await next.close()

  // A lab file that was written by hand is another lab, whose stage the simulator's places don't fit.
  rmSync(join(home, 'choices.json'))
  expect(await (await hosted()).api.positions()).toEqual([])
})

test('an instrument that other lines name is not removed, and each of them is told of', async () => {
  const lines = 'limits: { scope.z: [0, 1] }\nsafeState: { scope.shutter: closed }\n'
  const { edit, text } = await open(LAB + lines)

  await expect(edit({ action: 'remove', section: 'instruments', name: 'scope' })).rejects.toThrow(
    /limit on scope.z, under Limits; remove the safe value of scope.shutter, under Safe state/,
  )
  expect(text()).toBe(LAB + lines)
})

test('starts an experiment that commands and the next launch find, and goes back', async () => {
  const { api, host, lab } = await open()
  const script = await openLab({ lab })
  onTestFinished(() => script.close())
  await script.call('scope.read')
  const first = (await api.lab()).database

  const experiment = { name: '../Run 7: <b>', sample: 'NMC-811' }
  await api.setup.newExperiment(experiment)
  const { database } = await api.lab()
  expect(database).toMatch(/databases.\d{4}-\d\d-\d\d-run-7-b\.db$/)
  expect(listings().map((listing) => listing.database)).toEqual([database])
  expect((await findEngine({ lab })).database).toBe(database)

  await expect(script.call('scope.set', { z: 1 })).rejects.toThrow(/closed/)
  expect((await api.overview()).runs).toEqual([])

  const other = await hosted({ db: first })
  await expect(api.setup.openExperiment({ database: first })).rejects.toThrow(/in use/)
  await Promise.all([other.close(), host.close()])

  const next = (await hosted({ lab })).api
  expect(await next.setup.experiments()).toMatchObject([
    { database, experiment, runs: 0 },
    { database: first, experiment: null, runs: 1 },
  ])
  expect((await next.lab()).experiment).toEqual(experiment)

  await next.setup.openExperiment({ database: first })
  expect((await next.overview()).runs).toHaveLength(1)
})

test("opens the user's copy of an example, also at the next launch, and goes back", async () => {
  const { api, host, home } = await open(null)
  const own = await api.lab()

  await expect(api.setup.openExample({ name: 'optical-microscope' })).rejects.toThrow(
    /needs STAGE_PORT, CAMERA_FORMAT, CAMERA\./,
  )
  await api.setup.openExample({ name: 'microprobe' })
  expect((await api.lab()).file).toBe(join(home, 'examples', 'microprobe', 'lab.yaml'))
  await host.close()

  const next = (await hosted()).api
  expect((await next.lab()).instruments).toMatchObject([{ name: 'probe' }, { name: 'beamline' }])
  await next.setup.openExample({ name: null })
  expect(await next.lab()).toEqual(own)
  expect(locate({})).toEqual({ lab: null, database: own.database })
})

test("waits for an agent's call that needs approval, and keeps its session", async () => {
  const { api, edit, limitsOfZ } = await open()
  const { url, token } = await api.mcp()
  const agent = new Client({ name: 'agent', version: '1' })
  await agent.connect(new StreamableHTTPClientTransport(new URL(`${url}?token=${token}`)))
  onTestFinished(() => agent.close())

  await (await api.events({ after: 0, console: true })).next()
  const moving = agent.callTool({ name: 'scope_set', arguments: { z: 8 } })
  await expect.poll(async () => (await api.overview()).questions).toHaveLength(1)

  expect(await edit(limit('scope.z', [-9, 9]))).toBe('waiting')
  await api.answer({ question: 1, answer: { kind: 'approve' } })
  expect((await moving).isError).toBeFalsy()

  await expect.poll(limitsOfZ).toEqual([-9, 9])
  const refused = await agent.callTool({ name: 'scope_set', arguments: { z: 10 } })
  expect(JSON.stringify(refused)).toContain('outside the limits')
})

test('tests a model before it is saved, with the key that a variable holds', async () => {
  const model = await scriptedModel([{ text: 'ready' }, { status: 401, error: 'Bad hunter2' }])
  const { api, propose, text } = await open()
  vi.stubEnv('OUR_KEY', 'hunter2')
  const proposal = await propose(addModel({ ...model.config, apiKey: '${OUR_KEY}' }))

  expect((await api.setup.testModel(proposal)).reply).toBe('ready')
  expect(model.headers[0].authorization).toBe('Bearer hunter2')
  await expect(api.setup.testModel(proposal)).rejects.toThrow(/401(?!.*hunter2)/)

  await model.close()
  await expect(api.setup.testModel(proposal)).rejects.toThrow(/ECONNREFUSED/)
  await expect(api.setup.edit({ ...proposal, key: 'hunter2' })).rejects.toThrow(/no keychain/)
  expect(text()).toBe(LAB)
})

const MONITOR = { workflow: 'monitor', input: { measure: 'scope.z', interval: '1h' } }
const NEXT = { name: 'Next', sample: null }

async function openWatching() {
  const bench = await open(`${LAB}  spare: { driver: simulated-microscope }\n`)
  await bench.api.start(MONITOR)
  await expect.poll(async () => (await bench.api.record({ run: 1 })).measurements).toHaveLength(1)
  return bench
}

test.for([
  ['a new experiment', ({ api }) => api.setup.newExperiment(NEXT)],
  [
    'another lab',
    async ({ api }) => api.setup.openExample({ name: (await api.setup.labs()).examples[0].name }),
  ],
  [
    'removing its instrument',
    ({ edit }) => edit({ action: 'remove', section: 'instruments', name: 'scope' }),
  ],
])('%s asks before it ends a monitor, which goes on if the answer is no', async ([, change]) => {
  const bench = await openWatching()
  const { api, status, text } = bench
  const before = { lab: await api.lab(), text: text() }

  expect(await change(bench)).toBe('waiting')
  expect(await noticeOn(api, 'change-asking')).toContain('would end #1 “Monitor scope.z every')

  await api.setup.cancel()
  expect({ lab: await api.lab(), text: text() }).toEqual(before)
  expect(await status(1)).toBe('running')
})

test('a yes covers only the monitors that were named, which then stay behind', async () => {
  const { api, status } = await openWatching()
  const { database } = await api.lab()
  const scan = { ...SCAN, input: { ...SCAN.input, axes: [{ ...SCAN.input.axes[0], points: 1e6 }] } }
  const { id } = await api.start(scan)
  await expect.poll(() => status(id)).toBe('waiting')
  const [question] = (await api.overview()).questions
  await api.answer({ question: question.id, answer: { kind: 'approve' } })

  await api.setup.newExperiment(NEXT)
  await api.setup.confirm()
  expect(await noticeOn(api, 'change-waiting')).toMatch(/until nothing is running/)
  expect(await status(1)).toBe('running')

  await api.start({ ...MONITOR, input: { ...MONITOR.input, measure: 'spare.z' } })
  await api.cancel({ run: id })
  expect(await noticeOn(api, 'change-asking')).toMatch(/^The new experiment would end #3 [^#]*$/)

  await api.setup.confirm()
  await expect.poll(async () => (await api.lab()).experiment).toEqual(NEXT)
  await api.setup.openExperiment({ database })
  expect([await status(1), await status(3)]).toEqual(['paused', 'paused'])
})

test('a change that a monitor outlives asks nothing', async () => {
  const { edit, status } = await openWatching()

  expect(await edit({ action: 'remove', section: 'instruments', name: 'spare' })).toBe('applied')
  expect(await status(1)).toBe('running')
})

test.for([
  ['experiment', (api) => api.setup.newExperiment(NEXT)],
  [
    'lab',
    async (api) => api.setup.openExample({ name: (await api.setup.labs()).examples[0].name }),
  ],
])('a view-only address ends for good when another %s is opened', async ([kind, change]) => {
  const { api } = await open()
  const { database } = await api.lab()
  const [address] = await api.viewOnly.open({ host: '127.0.0.1' })
  const watcher = clientFor(address)

  // It asks all the while, so that one request waits out the reopening.
  const seen = new Set([(await watcher.lab()).database])
  const watching = (async () => {
    for (;;) seen.add((await watcher.lab()).database)
  })().catch(() => seen)

  await change(api)
  expect(await api.viewOnly.addresses()).toEqual([])
  expect([...(await watching)]).toEqual([database])

  await (kind === 'lab'
    ? api.setup.openExample({ name: null })
    : api.setup.openExperiment({ database }))
  await expect(watcher.lab()).rejects.toThrow()
})

test("a view-only address outlasts the built-in lab's first change", async () => {
  const { api, edit } = await open(null)
  const [address] = await api.viewOnly.open({ host: '127.0.0.1' })

  await edit(limit('scope.z', [-5, 5]))
  expect((await clientFor(address).lab()).file).toMatch(/lab\.yaml$/)
})
