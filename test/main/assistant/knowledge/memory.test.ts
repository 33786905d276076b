import { existsSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { LLMock } from '@copilotkit/aimock'
import { expect, onTestFinished, test } from 'vitest'
import { beamline } from '../../../support/beamline.ts'
import { openLab } from '../../../support/open-lab.ts'
import { embeddingsBy, jsonService } from './services.ts'

const SHUTTER = 'The shutter sticks when the hutch is cold.'

const save = async (lab, text) => (await lab.call('memory.save', { text })).result
const search = async (lab, query) => (await lab.call('memory.search', { query })).result
const found = async (lab, query) => (await search(lab, query)).hits.map(({ id }) => id)
const listed = async (lab, query = '') => (await lab.api.memory.list({ query, count: 50 })).notes

const newsIn = (lab, { id }) =>
  lab.store.messages.where('run = ? ORDER BY id', id).flatMap(({ body }) => body.memory ?? [])

const isFiling = (body) => body.tools[0].function.name === 'file_note'
const filed = (filing) => ({
  calls: [{ name: 'file_note', arguments: { keywords: [], ...filing } }],
})

test('a note outlasts its experiment, and stays in its namespace', async () => {
  const first = await openLab()
  expect(await search(first, 'shutter')).toEqual({ hits: [] })
  expect(existsSync(join(dirname(first.database), 'fiducial-notebook.sqlite'))).toBe(false)

  expect(await save(first, SHUTTER)).toEqual({ id: 1 })
  expect(await save(first, ` ${SHUTTER}\n`)).toEqual({ id: 1 })

  const next = await first.reopen({ database: join(dirname(first.database), 'next.db') })
  expect(await search(next, 'cold shutters')).toMatchObject({ hits: [{ id: 1, text: SHUTTER }] })

  const other = await next.reopen({ keys: { memory: { namespace: 'other' } } })
  expect(await found(other, 'shutter')).toEqual([])
  await expect(other.api.memory.edit({ id: 1, text: 'Mine' })).rejects.toThrow('has no note 1')
  await expect(other.api.memory.delete({ id: 1 })).rejects.toThrow('has no note 1')

  await other.api.memory.adopt({ namespace: '' })
  expect(await found(other, 'shutter')).toEqual([1])
})

test('"Remember this" needs no model, works in a read-only lab, and says if it fails', async () => {
  const lab = await openLab({ keys: { readOnly: true } })

  const run = await lab.settled(await lab.api.send({ text: `Remember this: ${SHUTTER}` }))
  expect(run).toMatchObject({ status: 'completed', result: { reply: 'Saved as note 1.' } })
  expect(await save(lab, 'The lamp is old.')).toEqual({ id: 2 })
  await expect(lab.chat('Do you remember this?')).rejects.toThrow('No model is configured')

  const long = await lab.settled(await lab.chat(`Remember this: ${'word '.repeat(1000)}`))
  expect(long).toMatchObject({ status: 'failed', error: expect.stringContaining('limit of 4000') })

  await lab.api.memory.edit({ id: 1, text: 'The valve sticks.' })
  await lab.api.memory.delete({ id: 2 })
  expect([await found(lab, 'shutter'), await found(lab, 'lamp')]).toEqual([[], []])
  expect(await found(lab, 'valve')).toEqual([1])
  expect(await save(lab, 'A number is never used twice.')).toEqual({ id: 3 })
})

test('a tripped interlock refuses a move, but not a note', async () => {
  const lab = await beamline()
  await lab.dump()

  expect((await lab.call('rig.set', { z: 1 })).status).toBe('failed')
  expect(await save(lab, 'The beam was lost.')).toEqual({ id: 1 })
})

test('each turn recalls what bears on it, as data, and once however often it is resumed', async () => {
  let isDown = false
  const lab = await openLab({
    replies(body) {
      if (isFiling(body)) return filed({})
      return isDown ? { status: 400 } : { text: 'Noted.' }
    },
  })

  const noting = await lab.settled(await lab.chat(`Keep in mind: ${SHUTTER}`))
  expect(newsIn(lab, noting)).toMatchObject([{ saved: [{ id: 1, text: SHUTTER }], recalled: [] }])

  const run = await lab.settled(await lab.chat('What is the weather in Paris?'))
  expect(JSON.stringify(lab.model.requests.at(-1))).not.toContain(SHUTTER)

  isDown = true
  await lab.settled(await lab.api.send({ run: run.id, text: 'Why would the shutter stick?' }))
  await lab.api.memory.edit({ id: 1, text: 'The shutter was mended.' })
  isDown = false
  expect((await lab.resume(run)).status).toBe('completed')

  expect(newsIn(lab, run)).toMatchObject([{ recalled: [{ id: 1, text: SHUTTER }] }])
  const told = lab.model.requests.at(-1).messages.filter((m) => JSON.stringify(m).includes(SHUTTER))
  expect(told.map(({ role }) => role)).toEqual(['user'])
})

test("a model's own note waits for approval, and a denied tool is not got round", async () => {
  const saving = { calls: [{ name: 'memory_save', arguments: { text: SHUTTER } }] }
  const replies = [saving, filed({}), { text: 'Saved.' }, { text: 'No.' }]
  const lab = await openLab({ replies })

  const run = await lab.chat()
  expect((await lab.question()).text).toContain(SHUTTER)
  expect(await listed(lab)).toEqual([])
  await lab.answer('approve')
  await expect.poll(() => lab.store.runs.get(run.id).status).toBe('completed')

  const denying = await lab.reopen({ keys: { approval: { 'memory.*': 'deny' } } })
  const denied = await denying.settled(await denying.chat('Remember this: the shutter is new.'))
  expect(newsIn(denying, denied)).toEqual([
    { saved: [], recalled: [], warnings: [expect.stringContaining('denies memory.save')] },
  ])
  expect(await listed(denying)).toMatchObject([{ text: SHUTTER }])
})

test('a model gives a note keywords and links, and supersedes only what it was shown', async () => {
  const replies = [
    filed({}),
    filed({}),
    filed({}),
    filed({ keywords: ['sharpness'], links: [2, 99], supersedes: [1, 3, 4] }),
    { text: 'Yes.' },
  ]
  const lab = await openLab({ replies })
  for (const text of ['Focus is at 3 um.', 'Focus drifts at night.', SHUTTER]) await save(lab, text)

  const call = await lab.call('memory.save', { text: 'Focus is now at 7 um.' })
  expect(call.result).toEqual({ id: 4, keywords: ['sharpness'], links: [2], supersedes: [1] })
  expect(call.usage.models).toMatchObject([{ calls: 1 }])
  expect((await found(lab, 'focus')).toSorted()).toEqual([2, 4])
  expect(await listed(lab, '#1')).toMatchObject([{ text: 'Focus is at 3 um.', supersededBy: 4 }])

  const run = await lab.settled(await lab.chat('Is the sharpness right?'))
  expect(newsIn(lab, run)).toMatchObject([{ recalled: [{ id: 4 }, { id: 2 }] }])

  await lab.api.memory.delete({ id: 4 })
  expect((await found(lab, 'focus')).toSorted()).toEqual([1, 2])
})

test('a model that fails, rambles or is stopped loses no note', async () => {
  const lab = await openLab({ replies: [{ status: 500 }, { text: 'Hm.' }, { ending: 'stall' }] })
  const warning = expect.stringContaining('saved, but without keywords')
  expect(await save(lab, 'The lamp is old.')).toEqual({ id: 1, warning })
  expect(await save(lab, 'The lamp is dim.')).toEqual({ id: 2, warning })

  const run = await lab.api.call({ tool: 'memory.save', input: { text: 'The lamp is hot.' } })
  await expect.poll(() => lab.model.requests.length).toBe(3)
  await lab.api.stop()
  expect(lab.outcomes(run)).toEqual(['succeeded'])
  expect(await listed(lab, 'lamp')).toHaveLength(3)
})

test('embeddings find a note by its meaning, follow a change of model, and may fail', async () => {
  let topics = [/shutter|blade/, /lamp|light/]
  let failure: object | undefined
  const service = await jsonService((body) => failure ?? embeddingsBy(topics, body))
  const using = (model) => ({
    keys: { embeddings: { baseUrl: service.baseUrl, model, apiKey: 'sk-embedding-key' } },
  })

  const plain = await openLab()
  for (const text of [SHUTTER, 'The lamp is old.', 'Zinc is faint.']) await save(plain, text)

  const lab = await plain.reopen(using('small'))
  expect(await found(lab, 'blade')).toEqual([1])
  expect((await found(lab, 'zinc light')).toSorted()).toEqual([2, 3])
  expect(await search(lab, 'weather')).toEqual({ hits: [] })
  expect(service.requests[0]).toMatchObject({
    url: '/v1/embeddings',
    key: 'Bearer sk-embedding-key',
  })

  await lab.api.memory.edit({ id: 1, text: 'The lamp flickers.' })
  expect(await found(lab, 'blade')).toEqual([])

  topics = [/Zinc|metal/, /lamp|light/]
  const changed = await lab.reopen(using('large'))
  expect(await found(changed, 'metal')).toEqual([3])

  topics = [/never/, ...topics]
  await expect.poll(() => found(changed, 'metal')).toEqual([3])

  failure = { status: 401, error: 'sk-embedding-key is wrong' }
  const refused = await search(changed, 'zinc')
  expect(refused).toMatchObject({
    hits: [{ id: 3 }],
    warning: expect.stringMatching(/words only.*401/),
  })
  expect(refused.warning).not.toContain('sk-embedding-key')

  service.close()
  expect((await search(changed, 'zinc')).warning).toContain("can't be reached")
})

test("aimock's embeddings are understood", async () => {
  const mock = new LLMock({ host: '127.0.0.1', port: 0 })
  mock.onEmbedding(/shutter|blade/, { embedding: [0.1, 0.9] })
  const baseUrl = `${await mock.start()}/v1`
  onTestFinished(() => mock.stop())

  const lab = await openLab({ keys: { embeddings: { baseUrl, model: 'text-embedding-3-small' } } })
  await save(lab, SHUTTER)
  expect(await search(lab, 'blade')).toEqual({ hits: [expect.objectContaining({ id: 1 })] })
})

test('Stop ends a recall that waits for a silent server, and the model is not asked', async () => {
  const service = await jsonService(() => new Promise(() => {}))
  const plain = await openLab()
  await save(plain, SHUTTER)

  const keys = { embeddings: { baseUrl: service.baseUrl, model: 'silent' } }
  const lab = await plain.reopen({ keys, replies: [] })
  const run = await lab.chat('Does the shutter stick?')
  await expect.poll(() => service.requests.length).toBe(1)

  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect(lab.store.runs.get(run.id).status).toBe('stopped')
  expect([lab.model.requests, newsIn(lab, run)]).toEqual([[], []])
})
