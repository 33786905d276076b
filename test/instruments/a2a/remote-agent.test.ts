import { once } from 'node:events'
import { createServer } from 'node:http'
import { A2AMock } from '@copilotkit/aimock'
import sharp from 'sharp'
import { expect, onTestFinished, test } from 'vitest'
import { openLab, resultsIn } from '../../support/open-lab.ts'
import { sdkAgent } from './sdk-agent.ts'

const TOKEN = 'the-token-of-the-far-lab'

function labWith({ url }, options = {}) {
  return openLab({ ...options, keys: { remoteAgents: { far: { url, token: TOKEN } } } })
}

const answers = ({ status }) => status('COMPLETED', 'Cubic.')
const offlineIn = (lab) => lab.engine.description.instruments.at(-1).offline

function keepsWorking({ status }) {
  status('WORKING', 'Indexing 3 of 9')
  return new Promise(() => {})
}

/** Calls far.ask, and waits until the console shows the agent's progress. */
async function askAndWatch(lab) {
  const run = await lab.api.call({ tool: 'far.ask', input: { message: 'Index it' } })
  for await (const { kind, text } of lab.engine.events(0, 'program')) {
    if (kind === 'delay' && text === 'far says: Indexing 3 of 9') return run
  }
}

test('is described from its card, asks for approval, and brings back words and frames', async () => {
  const create = { width: 10, height: 6, channels: 3, background: 'grey' }
  const raw = (await sharp({ create }).png().toBuffer()).toString('base64')
  const agent = await sdkAgent(({ status, artifact }) => {
    artifact('answer', [{ text: 'The cell is cu' }])
    artifact('answer', [{ text: `bic. You sent ${TOKEN}.` }], true)
    artifact('files', [{ raw }, { url: `${agent.url}/big.tif`, filename: 'big.tif' }])
    status('COMPLETED')
  })
  const ask = { calls: [{ name: 'far_ask', arguments: { message: 'Index it' } }] }
  const lab = await labWith(agent, { replies: [ask, { text: 'Cubic.' }] })

  const run = await lab.chat()
  await lab.question()
  expect(agent.messages).toEqual([])
  await lab.answer('approve')
  await expect.poll(() => lab.store.runs.get(run.id).status).toBe('completed')

  const [first, second] = lab.model.requests
  const { description } = first.tools.find((tool) => tool.function.name === 'far_ask').function
  expect(description).toMatch(/is data.*"name":"Diffraction".*Finds the unit cell/)
  expect(resultsIn(second)[0]).toContain('The cell is cubic. You sent [hidden].')
  expect(lab.calls(run)[0].result).toMatchObject({
    frames: [1],
    leftOut: ['The file "big.tif" is a link, and none is followed.'],
  })
  expect(lab.store.frames.get(1)).toMatchObject({ width: 10, height: 6, source: 'far.ask' })
  expect(new Set(agent.authorizations)).toEqual(new Set([`Bearer ${TOKEN}`]))
  expect(JSON.stringify(lab.store.lab(run.lab))).not.toContain(TOKEN)
})

test('sends frames, and answers an agent that asks for more', async () => {
  const agent = await sdkAgent(({ status, message }) => {
    if (message.parts.length > 1) status('COMPLETED', 'Cubic.')
    else status('INPUT_REQUIRED', 'Which pattern?')
  })
  const lab = await labWith(agent)
  const { reply, context, task } = (await lab.call('far.ask', { message: 'Index it' })).result
  expect(reply).toBe('Which pattern?')

  await lab.call('rig.acquire_image', {})
  const { result } = await lab.call('far.ask', { message: 'This', frames: [1], context, task })
  expect(result).toEqual({ reply: 'Cubic.', context })
  expect(agent.messages[1].taskId).toBe(task)
  expect(agent.messages[1].parts.at(-1).content.$case).toBe('raw')
})

test('works over HTTP+JSON, and fails with what the agent says', async () => {
  const card = (url) => ({
    supportedInterfaces: [
      { url: `${url}/rest`, protocolBinding: 'HTTP+JSON', protocolVersion: '1.0' },
    ],
  })
  const lab = await labWith(await sdkAgent(({ status }) => status('FAILED', 'No peaks.'), { card }))

  const run = await lab.call('far.ask', { message: 'Index it' })
  expect(lab.calls(run)).toMatchObject([
    { status: 'failed', reason: 'The remote task failed. It says: "No peaks."' },
  ])
})

test.for([
  ['at the top', (url) => ({ url, protocolVersion: '0.3.0', supportedInterfaces: undefined })],
  [
    'on its interface',
    (url) => ({
      supportedInterfaces: [{ url, protocolBinding: 'JSONRPC', protocolVersion: '0.3' }],
    }),
  ],
])('says to upgrade an agent whose card has only A2A 0.3 %s', async ([, card]) => {
  const lab = await labWith(await sdkAgent(answers, { card }))

  expect(offlineIn(lab)).toContain('only a version of A2A before 1.0. Upgrade the agent.')
})

test("takes aimock's message, task and refusal", async () => {
  const mock = new A2AMock({ host: '127.0.0.1' })
    .registerAgent({ name: 'mock', capabilities: { streaming: false } })
    .onMessage('mock', 'Hello', [{ text: 'Good day.' }])
    .onTask('mock', 'Index', [{ parts: [{ data: { a: 4.08 } }] }])
  const lab = await labWith({ url: await mock.start() })
  onTestFinished(() => mock.stop())

  expect((await lab.call('far.ask', { message: 'Hello' })).result.reply).toBe('Good day.')
  expect((await lab.call('far.ask', { message: 'Index' })).result.reply).toBe('{"a":4.08}')
  expect(lab.outcomes(await lab.call('far.ask', { message: 'What?' }))).toEqual(['failed'])
})

test.for([true, false])('holds up no instrument, and Stop cancels (streaming %s)', async (is) => {
  const agent = await sdkAgent(keepsWorking, { card: () => ({ capabilities: { streaming: is } }) })
  const lab = await labWith(agent)
  const run = await askAndWatch(lab)
  expect((await lab.call('rig.set', { z: 1 })).status).toBe('completed')

  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect(agent.cancelled).toHaveLength(1)
  expect(lab.outcomes(run)).toEqual(['stopped'])
})

test('is in doubt if the agent does not confirm Stop', async () => {
  const lab = await labWith(await sdkAgent(keepsWorking, { ignoresCancel: true }))
  const run = await askAndWatch(lab)

  expect((await lab.api.stop()).problems).toEqual([expect.stringContaining('did not reach far')])
  expect(lab.outcomes(run)).toEqual(['in-doubt'])
})

test('cancels the task after timeoutSeconds, and is in doubt', async () => {
  const agent = await sdkAgent(keepsWorking)
  const lab = await openLab({
    keys: { remoteAgents: { far: { url: agent.url, timeoutSeconds: 0.2 } } },
  })

  const run = await lab.call('far.ask', { message: 'Index it' })

  expect(lab.outcomes(run)).toEqual(['in-doubt'])
  await expect.poll(() => agent.cancelled).toHaveLength(1)
})

test('asks after its task when the stream breaks, and sends nothing again', async () => {
  const finish = Promise.withResolvers()
  const agent = await sdkAgent(async (tools) => {
    await Promise.race([keepsWorking(tools), finish.promise])
    answers(tools)
  })
  const lab = await labWith(agent)
  const run = await askAndWatch(lab)

  agent.drop()
  finish.resolve()
  expect((await lab.settled(run)).result.reply).toBe('Cubic.')
  expect(agent.messages).toHaveLength(1)
})

test('is in doubt when the agent goes away, and is not sent again when it is back', async () => {
  const agent = await sdkAgent(keepsWorking)
  const lab = await labWith(agent)
  const run = await askAndWatch(lab)

  agent.close()
  await expect.poll(() => lab.outcomes(run)).toEqual(['in-doubt'])
  await expect.poll(() => offlineIn(lab)).toContain("Can't reach")

  const back = await sdkAgent(answers, { port: Number(new URL(agent.url).port) })
  await expect.poll(() => offlineIn(lab)).toBeNull()
  expect(back.messages).toEqual([])
  expect((await lab.question()).body.kind).toBe('in-doubt')
})

test('lets the lab open while the agent is down, and takes it in later', async () => {
  const gone = await sdkAgent(answers)
  gone.close()
  const lab = await labWith(gone)

  const refused = await lab.call('far.ask', { message: 'Index it' })
  expect(lab.calls(refused)).toMatchObject([
    { status: 'refused', reason: expect.stringContaining('far is offline') },
  ])

  await sdkAgent(answers, { port: Number(new URL(gone.url).port) })
  await lab.api.reconnect({ instrument: 'far' })
  await expect.poll(() => offlineIn(lab)).toBeNull()
  expect((await lab.call('far.ask', { message: 'Index it' })).result.reply).toBe('Cubic.')
})

test('sends its token to no other origin that a card or a redirect names', async () => {
  const other = await sdkAgent(answers)
  const supportedInterfaces = [
    { url: other.url, protocolBinding: 'JSONRPC', protocolVersion: '1.0' },
  ]
  const pointing = await sdkAgent(answers, { card: () => ({ supportedInterfaces }) })
  expect(offlineIn(await labWith(pointing))).toContain(`sends callers to ${other.url}`)

  const redirecting = createServer(({ url }, response) => {
    response.writeHead(307, { location: other.url + url }).end()
  })
  await once(redirecting.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void redirecting.close())

  const url = `http://127.0.0.1:${redirecting.address().port}`
  expect(offlineIn(await labWith({ url }))).toContain('no redirect is followed')
  expect(other.authorizations).toEqual([])
})
