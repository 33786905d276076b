import { expect, test } from 'vitest'
import { z } from 'zod'
import { defineAssisted } from '../../../main/assistant/assisted-workflow.ts'
import { images } from '../../../main/tasks/grant-terms.ts'
import { done } from '../../../main/tasks/workflow.ts'
import { openLab } from '../../support/open-lab.ts'
import { once, untilAborted } from '../../support/rig.ts'

/** Takes an image, asks about it, and takes another, all in one step. */
const count = defineAssisted({
  name: 'count',
  description: 'Counts cells.',
  version: 1,
  input: z.object({}),
  state: z.null(),
  title: () => 'Count cells',
  grant: (_input, lab) => [
    images(lab.imager('rig'), { size: { width: 8, height: 8 }, centres: { x: [0, 0], y: [0, 0] } }),
  ],
  needsModel: () => true,
  start: () => null,

  async step(_state, run) {
    const { id } = await run.acquire('rig')
    const answer = await run.consult({
      instructions: 'You count cells.',
      question: 'How many?',
      frame: id,
      answer: z.object({ cells: z.int() }),
    })
    await run.acquire('rig')
    return done(answer)
  },
})

const answering = (given) => ({ calls: [{ name: 'answer', arguments: given }] })
const good = answering({ cells: 3 })

async function counting(replies, prepare = (_lab) => {}) {
  const lab = await openLab({ workflows: [count], replies })
  prepare(lab)
  return { lab, run: await lab.approved('count', {}) }
}

test('shows the model one picture and one tool, and returns its answer', async () => {
  const { lab, run } = await counting([good])
  expect((await lab.settled(run)).result).toEqual({ cells: 3 })

  const [{ messages, tools }] = lab.model.requests
  expect(messages.map(({ role }) => role)).toEqual(['system', 'user'])
  expect(messages[1].content.filter(({ type }) => type === 'image_url')).toHaveLength(1)
  expect(tools.map((tool) => tool.function.name)).toEqual(['answer'])
})

test.for([
  [{ text: 'Three.' }, 'must be one call'],
  [{ calls: [...good.calls, ...good.calls] }, 'must be one call'],
  [answering({ cells: 'three' }), "cells can't be"],
  [answering('{"cells":'), 'JSON'],
  [{ ...good, finish: 'length' }, 'cut short'],
])('asks again after %j, and says why', async ([bad, reason]) => {
  const { lab, run } = await counting([bad, good])

  expect((await lab.settled(run)).result).toEqual({ cells: 3 })
  expect(JSON.stringify(lab.model.requests[1].messages)).toContain(reason)
})

test('fails after two bad answers, and can be resumed without a new image', async () => {
  const { lab, run } = await counting([{ text: 'Hm.' }, { text: 'Hm.' }, good])
  expect((await lab.settled(run)).error).toContain('twice gave no usable answer about frame 1')
  expect(lab.rig.ledger).toHaveLength(1)

  expect((await lab.resume(run)).result).toEqual({ cells: 3 })
  expect(lab.rig.ledger).toHaveLength(2)
})

test('Stop ends a request that the model is still working on', async () => {
  const { lab, run } = await counting([{ text: 'Let me', finish: null, ending: 'stall' }])
  await expect.poll(() => lab.model.requests).toHaveLength(1)

  await lab.api.stop()
  expect((await lab.settled(run)).status).toBe('stopped')
})

test('never asks again once it has an answer', async () => {
  const { lab, run } = await counting([good], ({ rig }) => once(rig, 'expose', untilAborted, 2))
  await expect.poll(() => lab.rig.ledger).toHaveLength(2)
  await lab.api.stop()
  await lab.settled(run)

  const reopened = await lab.reopen()
  await reopened.resume(run)
  await reopened.answer('retry')

  await expect.poll(() => reopened.store.runs.get(run.id).result).toEqual({ cells: 3 })
  expect(lab.model.requests).toHaveLength(1)
})
