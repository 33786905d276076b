import { expect, test } from 'vitest'
import { PROTOCOLS } from '../../../main/assistant/models/presets.ts'
import { scriptedModel } from '../../support/model-server.ts'
import { openLab } from '../../support/open-lab.ts'

/** Ids as each kind of service makes them, which the others refuse or have used themselves. */
const IDS = { 'chat-completions': 'functions.rig_set:0', responses: 'c'.repeat(60), messages: 'a' }

test('a run that passes through all three protocols, twice, is valid in each', async () => {
  let round = 0

  function replyOf(protocol) {
    if (PROTOCOLS[round % 3] !== protocol) return { status: 401, error: 'Not now' }
    if (++round > 6) return { text: 'Done' }

    const move = { id: IDS[protocol], name: 'rig_set', arguments: { z: round } }
    return { thinking: 'private thought', calls: [move, { name: 'rig_acquire_image' }] }
  }

  const servers = await Promise.all(
    PROTOCOLS.map((each) => scriptedModel(() => replyOf(each), each)),
  )
  const models = servers.map(({ config }) => ({ ...config, model: config.protocol }))
  const lab = await openLab({ keys: { models, approval: { '*': 'allow' } } })

  const run = await lab.settled(await lab.chat())

  const replies = lab.store.messages.where(`body ->> 'role' = 'assistant'`).map(({ body }) => body)
  expect(run.result).toEqual({ reply: 'Done' })
  expect(replies.map(({ model }) => model)).toEqual([...PROTOCOLS, ...PROTOCOLS, PROTOCOLS[0]])
  expect(replies[1].warnings[0]).toMatch(/Not now.* responses answered instead/)
  expect(lab.outcomes(run)).toEqual(Array(12).fill('succeeded'))
  expect(JSON.stringify(servers[1].requests)).not.toContain('private thought')
  expect(lab.store.modelCalls.where('error IS NOT NULL')).toHaveLength(6)
})
