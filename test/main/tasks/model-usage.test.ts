import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { z } from 'zod'
import { formatTotalCost } from '../../../common/text/usage-text.ts'
import { defineAssisted } from '../../../main/assistant/assisted-workflow.ts'
import { PROTOCOLS } from '../../../main/assistant/models/presets.ts'
import { usageLines } from '../../../main/cli/text/usage.ts'
import { exportRun } from '../../../main/export/export-run.ts'
import { done } from '../../../main/tasks/workflow.ts'
import { scriptedModel } from '../../support/model-server.ts'
import { moves, openLab } from '../../support/open-lab.ts'
import { scratchFolder } from '../../support/scratch.ts'

const approval = { '*': 'allow' }
const usage = { input: 10_000, output: 500, cacheRead: 6000, cacheWrite: 1000 }
const price = { input: 3, output: 15, cacheRead: 0.3, cacheWrite: 3.75 }
const COST = (3000 * 3 + 6000 * 0.3 + 1000 * 3.75 + 500 * 15) / 1e6

const DONE = { text: 'Done', usage }
const LOOKS = { calls: [{ name: 'rig_acquire_image' }], usage }
const moving = (count) => (_, at) => (at < count ? { ...moves({ z: at + 1 }), usage } : DONE)
const purposesIn = (lab) => lab.store.modelCalls.where('true').map(({ purpose }) => purpose)

async function labWith(replies, config = {}, { keys, ...options } = {}) {
  const model = await scriptedModel(replies, config.protocol)
  Object.assign(model.config, config)
  return openLab({ model, keys: { approval, ...keys }, ...options })
}

/** Takes an image, and consults the model about it twice. */
const inspect = defineAssisted({
  name: 'inspect',
  description: 'Inspects.',
  version: 1,
  input: z.strictObject({}),
  state: z.null(),
  title: () => 'Inspect',
  grant: () => [{ tool: 'rig.acquire_image', ranges: {} }],
  start: () => null,
  async step(_state, run) {
    const { id: frame } = await run.acquire('rig')
    const asking = { instructions: 'Look.', question: 'Good?', frame, answer: z.object({}) }
    return done([await run.consult(asking), await run.consult(asking)])
  },
})
const INSPECTS = { calls: [{ name: 'inspect' }], usage }
const ANSWERS = { calls: [{ name: 'answer' }], usage }

describe('usage', () => {
  test.for(PROTOCOLS)(
    '%s: each call is a row, with cached tokens priced apart',
    async (protocol) => {
      const lab = await labWith(moving(1), { protocol, price })
      const run = await lab.settled(await lab.chat())

      const calls = lab.store.modelCalls.where('true')
      const call = { run: run.id, purpose: 'reply', model: 'scripted', usage, estimated: false }
      expect(calls).toMatchObject([0, 1].map((step) => ({ ...call, step })))
      expect(calls[0].endedAt).toBeGreaterThanOrEqual(calls[0].startedAt)
      expect(run.usage.models).toMatchObject([{ calls: 2, input: 20_000, cacheRead: 12_000 }])
      expect(run.usage.models[0].cost).toBeCloseTo(2 * COST, 9)
    },
  )

  test('with no price the cost is unknown, and with no count the tokens are estimated', async () => {
    const lab = await labWith([{ text: 'Done' }])
    const { models } = (await lab.settled(await lab.chat())).usage

    expect(models[0].input).toBeGreaterThan(1000)
    expect(JSON.stringify(usageLines(models))).toContain('cost unknown (tokens estimated)')
  })

  test.for([
    [[0.5, 1], '$1.50'],
    [[0.00123], '$0.0012'],
    [[0], '$0.00'],
    [[2, null], 'at least $2.00'],
    [[0, null], 'cost unknown'],
  ])('costs of %j come to %s', ([costs, text]) => {
    expect(formatTotalCost(costs)).toBe(text)
  })

  test("a call's row and its cached reply ride in the commit of the reply", async () => {
    const lab = await labWith(moving(3), { price, replyCacheSeconds: 60 })
    const counts = new Set()
    const count = (rows) => lab.store.sql(`SELECT count(*) FROM ${rows}`).pluck().get()
    const tables = ['modelCalls', 'cachedReplies', `messages WHERE body ->> 'role' = 'assistant'`]
    lab.store.onCommit(() => counts.add(tables.map(count).join(' ')))

    await lab.settled(await lab.chat())

    expect([...counts]).toEqual(['0 0 0', '1 1 1', '2 2 2', '3 3 3', '4 4 4'])
  })
})

describe('a budget', () => {
  test.for([
    [{ tokens: 20_000 }, '21,000 tokens, and its budget is 20,000'],
    [{ cost: 0.03 }, '$0.04, and its budget is $0.03'],
  ])('of %j pauses the run, and resuming allows as much again', async ([budget, why]) => {
    const first = await labWith(moving(4), { price }, { keys: { budget } })
    const run = await first.settled(await first.chat())

    expect(run.status).toBe('paused')
    expect(first.rig.ledger).toEqual(['z=1', 'z=2'])
    expect(first.store.messages.where('true').at(-1).body.text).toContain(why)

    const lab = await first.reopen()
    expect((await lab.resume(run)).status).toBe('paused')
    expect(lab.model.requests).toHaveLength(4)
    expect((await lab.resume(run)).result).toEqual({ reply: 'Done' })
    expect(JSON.stringify(lab.model.requests[4].messages)).not.toContain('Paused')
    expect(lab.rig.ledger).toEqual(['z=1', 'z=2', 'z=3', 'z=4'])
  })

  test("counts a child's consultations, and pauses it with its parent", async () => {
    const options = { workflows: [inspect], keys: { budget: { tokens: 21_000 } } }
    const lab = await labWith([INSPECTS, ANSWERS, ANSWERS, DONE], {}, options)
    const run = await lab.chat()

    await expect.poll(() => lab.store.runs.get(run.id).status).toBe('paused')
    expect(lab.store.runs.first('parent = ?', run.id).status).toBe('paused')
    expect(lab.model.requests).toHaveLength(2)

    expect((await lab.resume(run)).status).toBe('completed')
    expect(purposesIn(lab)).toEqual(['reply', 'consult', 'consult', 'reply'])
    expect(lab.store.runs.where('true').map((each) => each.usage.models[0].calls)).toEqual([4, 2])
  })
})

describe("a model that can't see", () => {
  async function blindLab(replies, captions, options) {
    const blind = await scriptedModel(replies)
    const eyes = captions && (await scriptedModel(captions, 'messages'))
    const models = [
      { ...blind.config, vision: false },
      eyes ? { ...eyes.config, model: 'eyes' } : [],
    ]
    const lab = await openLab({ keys: { approval, models: models.flat() }, ...options })
    return { lab, blind, eyes }
  }

  test('gets a caption, which is made once and outlasts a restart', async () => {
    const replies = [LOOKS, moves({ z: 1 }), DONE, DONE]
    const { lab: first, blind, eyes } = await blindLab(replies, [{ text: 'A bright ring', usage }])
    const run = await first.settled(await first.chat())

    const lab = await first.reopen()
    const ended = await lab.settled(await lab.api.send({ run: run.id, text: 'And now?' }))

    expect(blind.requests[3].messages.map(({ content }) => content).join()).toContain('bright ring')
    expect(JSON.stringify(blind.requests)).not.toContain('base64')
    expect(eyes.requests).toHaveLength(1)
    expect(JSON.stringify(eyes.requests[0])).toContain('base64')
    expect(ended.usage.models.map(({ model }) => model)).toEqual(['scripted', 'eyes'])
    expect(purposesIn(lab)).toContain('caption')

    const { folder } = await exportRun(lab.database, run.id, join(scratchFolder(), 'out'))
    expect(readFileSync(join(folder, 'record.jsonl'), 'utf8')).toContain(
      '{"type":"caption","frame":1,"model":"eyes","text":"A bright ring"}',
    )
  })

  test.for([
    ['none can', undefined],
    [
      'the one that can is rate limited',
      () => ({ status: 429, headers: { 'retry-after': '900' } }),
    ],
  ])('is told so, with a warning, when %s', async ([, captions]) => {
    const { lab, blind } = await blindLab([LOOKS, DONE], captions)
    await lab.settled(await lab.chat())

    expect(blind.requests[1].messages.at(-1).content).toContain('no description is to be had')
    expect(lab.store.messages.where('true').at(-1).body.warnings[0]).toContain('got no caption')
  })

  test('is not consulted about a frame', async () => {
    const { lab, blind } = await blindLab([], () => ANSWERS, { workflows: [inspect] })
    const run = await lab.api.start({ workflow: 'inspect', input: {} })

    await expect.poll(() => lab.store.runs.get(run.id).status).toBe('completed')
    expect(blind.requests).toEqual([])
  })
})

describe('the cache of replies', () => {
  const numbered = (_, at) => ({ text: `Reply ${at}`, usage })
  const ask = async (lab, text) => (await lab.settled(await lab.chat(text))).result.reply

  test('is off by default', async () => {
    const lab = await labWith(numbered)
    expect([await ask(lab), await ask(lab)]).toEqual(['Reply 0', 'Reply 1'])
  })

  test('answers the very same request, marked and free, until its lifetime ends', async () => {
    const first = await labWith(numbered, { price, replyCacheSeconds: 600 })
    await ask(first)
    const lab = await first.reopen()

    expect(await ask(lab)).toBe('Reply 0')
    expect(lab.store.messages.where('true').at(-1).body.cached).toBe(true)
    expect(lab.store.runs.get(2).usage.models).toMatchObject([{ input: 0, cost: 0 }])
    expect(await ask(lab, 'Something else')).toBe('Reply 1')

    onTestFinished(() => vi.useRealTimers())
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 601_000 })
    expect(await ask(lab)).toBe('Reply 2')
  })

  test('does not answer once the stage has moved', async () => {
    const lab = await labWith(numbered, { replyCacheSeconds: 600 })
    await ask(lab)
    await lab.call('rig.set', { z: 3 })

    expect(await ask(lab)).toBe('Reply 1')
  })
})
