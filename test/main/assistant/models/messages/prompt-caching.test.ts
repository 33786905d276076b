import { expect, test } from 'vitest'
import { scriptedModel } from '../../../../support/model-server.ts'
import { unmarked } from '../../../../support/model-service/messages-rules.ts'
import { openLab } from '../../../../support/open-lab.ts'

/** The prefixes at which a request is marked, shortest first. */
function marksOf({ tools, system, messages }) {
  const blocks = [...tools, ...system, ...messages.flatMap(({ content }) => content)]
  return blocks.flatMap(({ cache_control }, at) =>
    cache_control ? [unmarked(blocks.slice(0, at + 1))] : [],
  )
}

test('while the stage moves and images come, a request finds the last one cached', async () => {
  const round = (z) => ({
    thinking: `Try ${z}`,
    calls: [{ name: 'rig_set', arguments: { z } }, { name: 'rig_acquire_image' }],
  })
  const model = await scriptedModel((_, z) => (z < 14 ? round(z + 1) : { text: 'Ok' }), 'messages')
  model.config.contextTokens = 128_000
  const lab = await openLab({ model, keys: { approval: { '*': 'allow' } } })

  expect((await lab.settled(await lab.chat())).status).toBe('completed')

  const marks = model.requests.map(marksOf)
  const misses = marks.flatMap((own, at) => (at && !own.includes(marks[at - 1].at(-1)) ? at : []))
  expect(misses, 'requests that changed what came before').toEqual([11])
  expect(new Set(marks.map(([instructions]) => instructions)).size).toBe(1)
  expect(JSON.stringify(model.requests[14].messages.at(-1))).toContain('rig.z 14 um')
  expect(JSON.stringify(model.requests[14].messages)).toContain('Try 14')
})
