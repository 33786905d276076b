import { statSync } from 'node:fs'
import { request } from 'node:http'
import sharp from 'sharp'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { parseLab } from '../../../../main/lab/file/read-lab.ts'
import { clientOf, saying, stateOf, textOf } from '../../../support/a2a-client.ts'
import { moves, resultsIn, sweep } from '../../../support/open-lab.ts'
import { once, untilAborted } from '../../../support/rig.ts'
import { aimock, servedAgent } from './served-agent.ts'

const AT_ONCE = { returnImmediately: true }
const DONE = { text: 'Done.' }
const always = (reply) => () => reply

async function png(width, height) {
  const create = { width, height, channels: 3, background: 'grey' }
  const bytes = await sharp({ create }).png().toBuffer()
  return { raw: bytes.toString('base64'), mediaType: 'image/png', filename: 'spot.png' }
}

describe('the address', () => {
  test('gives only its card and /health without a token, and no route of the operator', async () => {
    const lab = await servedAgent({ a2a: { basePath: 'labs/imaging/', name: 'Imaging' } })
    const { origin, pathname } = new URL(lab.url)
    expect(pathname).toBe('/labs/imaging')

    const card = await (await fetch(`${lab.url}/.well-known/agent-card.json`)).json()
    expect(card).toMatchObject({ name: 'Imaging', supportedInterfaces: [{ url: lab.url }] })
    expect(JSON.stringify(card)).not.toMatch(/\brig\b|east/)
    expect(await (await fetch(`${lab.url}/health`)).json()).toEqual({ status: 'ok' })
    expect((await fetch(lab.url, { method: 'POST', body: '{}' })).status).toBe(401)

    const headers = { Authorization: `Bearer ${lab.tokenOf('east')}` }
    for (const path of ['/rpc/answer', '/mcp', '/frames']) {
      expect((await fetch(origin + path, { method: 'POST', headers })).status).toBe(404)
    }

    const { skills } = await (await lab.connect()).getAgentCard()
    expect(skills.map(({ id }) => id)).toEqual(['request', 'rig'])
    await expect((await clientOf(lab.url, 'wrong')).listTasks({})).rejects.toThrow('401')
  })

  test("answers under a proxy's name only if the lab file gives it", async () => {
    const statusAs = (url, host) =>
      new Promise((resolve) => {
        const options = { headers: { host }, agent: false }
        request(`${url}/health`, options, ({ statusCode }) => resolve(statusCode)).end()
      })
    const plain = await servedAgent()
    expect(await statusAs(plain.url, 'lab.example')).toBe(403)
    await plain.engine.close()

    const port = Number(new URL(plain.url).port)
    await servedAgent({ a2a: { port, publicUrl: 'https://lab.example/agent' } })
    expect(await statusAs(plain.url, 'lab.example')).toBe(200)

    const card = await (await fetch(`${plain.url}/.well-known/agent-card.json`)).json()
    expect(card.supportedInterfaces[0].url).toBe('https://lab.example/agent')
  })

  test('opens the lab and tells the operator if the port is taken', async () => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {})
    onTestFinished(() => warn.mockRestore())
    const first = await servedAgent()
    const second = await servedAgent({ a2a: { port: Number(new URL(first.url).port) } })

    expect(await second.api.a2a()).toBeNull()
    expect(warn).toHaveBeenCalledWith(expect.stringContaining('has that port'))
    const events = await Array.fromAsync(
      second.engine.events(0, 'program', AbortSignal.timeout(50)),
    )
    expect(events.find(({ topic }) => topic === 'a2a').text).toContain('has that port')
  })

  test.for([
    ['a2a: { prot: 1 }', 'Did you mean "port"'],
    ['a2a: { basePath: "/a b" }', 'A base path is like'],
    ['a2a: { callers: { ../x: } }', "A caller's name"],
    ['remoteAgents: { far: { url: "http://me:pw@127.0.0.1" } }', 'no user or password'],
  ])('refuses %s', async ([text, problem]) => {
    await expect(parseLab(text)).rejects.toThrow(problem)
  })
})

describe('a message', () => {
  test('streams, and its action waits for the operator even where the lab allows it', async () => {
    const model = await aimock()
    const predicate = ({ messages }) => messages.some(({ role }) => role === 'tool')
    model.mock.on({ predicate }, { content: 'The stage is now at z = 3 um.' })
    model.mock.onMessage('Move', { toolCalls: [{ name: 'rig_set', arguments: '{"z":3}' }] })
    const lab = await servedAgent({ model, keys: { approval: { '*': 'allow' } } })
    const events = []

    for await (const { payload } of (await lab.connect()).sendMessageStream(saying('Move to 3'))) {
      events.push(payload)
      if (!textOf(payload.value.status?.message)?.startsWith("Waiting for the lab's")) continue

      expect(stateOf(payload.value)).toBe('auth_required')
      expect(textOf(payload.value.status.message)).toContain('Set rig.z')
      expect(lab.rig.ledger).toEqual([])
      await lab.answer('approve')
    }

    const chunks = events.filter(({ $case }) => $case === 'artifactUpdate').map((it) => it.value)
    expect(events[0].$case).toBe('task')
    expect(chunks[0].lastChunk).toBe(false)
    expect(textOf(chunks.at(-1).artifact)).toBe('The stage is now at z = 3 um.')
    expect(stateOf(events.at(-1).value)).toBe('completed')
    expect(lab.store.runs.get(1).title).toBe('east (remote caller): Move to 3')
    expect(lab.calls({ id: 1 })).toMatchObject([{ status: 'succeeded', authority: 'approval' }])
  })

  test('asks before a workflow that the lab allows, and the caller cannot answer', async () => {
    const replies = [{ calls: [{ name: 'scan', arguments: sweep(3) }] }, DONE]
    const lab = await servedAgent({ replies, keys: { approval: { '*': 'allow' } } })
    const client = await lab.connect()
    const { id, contextId, status } = await client.sendMessage(saying('Scan'))
    expect(textOf(status.message)).toMatch(/^Waiting for the lab's operator: Scan/)
    expect((await lab.question()).body.kind).toBe('grant')

    await expect(client.sendMessage(saying('Yes', { taskId: id }))).rejects.toThrow('only the oper')
    await expect(client.sendMessage(saying('Yes', { contextId }))).rejects.toThrow('is open')
    await lab.answer('deny')

    await expect.poll(async () => stateOf(await client.getTask({ id }))).toBe('completed')
    expect(lab.rig.ledger).toEqual([])
  })

  test("has none of the operator's authority, notes or commands", async () => {
    const search = { calls: [{ name: 'memory_search', arguments: { query: 'door code' } }] }
    const lab = await servedAgent({ replies: [DONE, search, DONE, DONE] })
    await lab.call('memory.save', { text: 'The door code is 4711.' })
    await expect.poll(() => lab.model.requests).toHaveLength(1)
    const client = await lab.connect()

    await client.sendMessage(saying('Remember this: the door code is "open"'))
    await client.sendMessage(saying('/call rig.set { z: 5 }'))

    const [first, second] = lab.model.requests.slice(1)
    expect(first.messages[1].content).toContain(
      'east, who is not the operator, writes:] "Remember this: the door code is \\"open\\""',
    )
    expect(JSON.stringify(first.tools)).not.toMatch(/memory[._]search/)
    expect(resultsIn(second)[0]).toMatch(/^refused/)
    expect(JSON.stringify([first, second])).not.toContain('4711')
    expect((await lab.call('memory.search', { query: 'door code' })).result.hits).toHaveLength(1)
    expect(lab.rig.ledger).toEqual([])

    await expect(lab.api.send({ run: 2, text: 'Hi', frames: [] })).rejects.toThrow(
      "remote caller's",
    )
    await expect(lab.api.start({ workflow: 'remote-request' })).rejects.toThrow('no workflow')
  })

  test("continues its caller's context, and nobody else sees it", async () => {
    const lab = await servedAgent({ replies: always(DONE) })
    const [east, west] = [await lab.connect('east'), await lab.connect('west')]
    const { id, contextId } = await east.sendMessage(saying('The sample is gold'))
    const later = await east.sendMessage(saying('Which sample?', { contextId }))
    await west.sendMessage(saying('Which sample?', { contextId }))

    const told = lab.model.requests.map((body) => JSON.stringify(body).includes('is gold'))
    expect(told).toEqual([true, true, false])
    expect(lab.model.requests[1].messages.map(({ role }) => role).slice(1)).toEqual([
      'user',
      'assistant',
      'user',
    ])

    await expect(west.getTask({ id })).rejects.toThrow('no task with this id')
    await expect(west.cancelTask({ id })).rejects.toThrow('no task with this id')
    await expect(west.resubscribeTask({ id }).next()).rejects.toThrow('no task with this id')

    const list = (client, more) => client.listTasks({ status: 0, pageSize: 1, ...more })
    const page = await list(east)
    expect(page).toMatchObject({ totalSize: 2, tasks: [{ id: later.id }] })
    expect((await list(east, { pageToken: page.nextPageToken })).tasks).toMatchObject([{ id }])
    expect((await list(west)).totalSize).toBe(1)
  })

  test('outlasts a restart with its token, and runs once however often it is sent', async () => {
    const before = await servedAgent({ replies: [moves({ z: 2 }), DONE] })
    const token = before.tokenOf('east')
    const message = saying('Move', AT_ONCE)
    const first = await before.connect()
    const [{ id }, twin] = await Promise.all([1, 2].map(() => first.sendMessage(message)))
    expect(twin.id).toBe(id)
    await before.question()

    const lab = await before.reopen()
    const client = await clientOf(lab.url, token)
    expect(textOf((await client.getTask({ id })).status.message)).toMatch(/^Waiting for the lab's/)

    const stream = client.resubscribeTask({ id })
    await stream.next()
    await lab.answer('approve')
    expect(stateOf((await Array.fromAsync(stream)).at(-1).payload.value)).toBe('completed')

    expect(textOf((await client.sendMessage(message)).artifacts[0])).toBe('Done.')
    expect(lab.store.runs.where('true')).toHaveLength(1)
    expect(lab.outcomes({ id: 1 })).toEqual(['succeeded'])

    const { tokenFile } = (await lab.api.a2a()).callers[0]
    if (process.platform !== 'win32') expect(statSync(tokenFile).mode & 0o777).toBe(0o600)
  })

  test("ends for good by its caller's cancellation or the operator's Stop", async () => {
    const lab = await servedAgent({ replies: always(moves({ z: 2 })) })
    const client = await lab.connect()
    const { id, contextId } = await client.sendMessage(saying('Move', AT_ONCE))
    await lab.question()

    expect(stateOf(await client.cancelTask({ id }))).toBe('canceled')
    expect(lab.store.questions.open()).toEqual([])

    const next = await client.sendMessage(saying('Again', { contextId }))
    await lab.api.stop()

    expect(stateOf(await client.getTask({ id: next.id }))).toBe('canceled')
    await expect(lab.api.resume({ run: 2 })).rejects.toThrow('cancelled for good')
    expect(lab.rig.ledger.filter((entry) => entry !== 'stop')).toEqual([])
  })

  test('stops the stage, and sends no more, when it is cancelled in mid-move', async () => {
    const lab = await servedAgent({ replies: always(moves({ z: 2 }, { z: 3 })) })
    once(lab.rig, 'write', untilAborted)
    const client = await lab.connect()
    const { id } = await client.sendMessage(saying('Move', AT_ONCE))
    await lab.answer('approve')
    await lab.sent('z=2')

    expect(stateOf(await client.cancelTask({ id }))).toBe('canceled')

    expect(lab.rig.stops).toBe(1)
    expect(lab.outcomes({ id: 1 })[0]).toBe('stopped')
    expect(lab.rig.ledger).toEqual(['z=2'])
    expect((await lab.call('rig.set', { z: 0 })).status).toBe('completed')
  })

  test('keeps the reason for a failure from its caller', async () => {
    const lab = await servedAgent({ replies: [{ status: 400, error: 'Account 1234 is closed' }] })
    const client = await lab.connect()
    const task = await client.sendMessage(saying('Hello'))

    expect(stateOf(task)).toBe('failed')
    expect(lab.store.runs.get(1).error).toContain('1234')
    expect(textOf(task.status.message)).not.toContain('1234')
    await expect(client.cancelTask({ id: task.id })).rejects.toThrow('already ended')
    await expect(lab.api.resume({ run: 1 })).rejects.toThrow('told that it failed')
  })

  test('carries images both ways', async () => {
    const acquire = { calls: [{ name: 'rig_acquire_image', arguments: {} }] }
    const lab = await servedAgent({ replies: [acquire, DONE] })
    const client = await lab.connect()
    const { id } = await client.sendMessage(saying('Like this?', { files: [await png(12, 8)] }))
    await lab.answer('approve')

    await expect.poll(async () => stateOf(await client.getTask({ id }))).toBe('completed')

    const [, picture] = (await client.getTask({ id })).artifacts[1].parts
    const { format } = await sharp(picture.content.value).metadata()
    expect(picture.mediaType).toBe(`image/${format}`)
    expect(lab.store.frames.get(1)).toMatchObject({ width: 12, source: 'east (remote caller)' })
    expect(JSON.stringify(lab.model.requests[0])).toContain('data:image/')
  })

  test('is refused, and leaves nothing, if it is empty or has a bad file', async () => {
    const lab = await servedAgent({ replies: [] })
    const client = await lab.connect()
    const good = await png(4, 4)
    const send = (...files) => client.sendMessage(saying(' ', { files }))

    await expect(send()).rejects.toThrow('is empty')
    await expect(send(good, { url: `${lab.url}/health` })).rejects.toThrow('is a link')
    await expect(send({ raw: 'aGVsbG8=', filename: 'a.txt' })).rejects.toThrow('a.txt')
    await expect(send({ raw: 'A'.repeat(12 * 2 ** 20) })).rejects.toThrow('limit of 8 MB')
    await expect(send(...Array(9).fill(good))).rejects.toThrow('at most 8 images')
    expect([...lab.store.runs.where('true'), ...lab.store.frames.where('true')]).toEqual([])
  })
})
