import { expect, test } from 'vitest'
import { recordAsText } from '../../../main/cli/record.ts'
import { openLab, sweep } from '../../support/open-lab.ts'

test("a long branch comes in pages, newest first, with each of its ancestor's rows once", async () => {
  const lab = await openLab({ keys: { approval: { scan: 'allow' } } })
  const run = await lab.settled(await lab.api.start({ workflow: 'scan', input: sweep(3) }))
  const say = (id, step, count) =>
    lab.store.commit(() =>
      Array.from({ length: count }, () => {
        return lab.store.messages.append({ run: id, step }, { body: { role: 'notice', text: '' } })
          .id
      }),
    )

  const inherited = [...say(run.id, 0, 310), ...say(run.id, 1, 20)]
  say(run.id, 2, 5)
  const from = lab.store.checkpoints.first('step = 2').id
  const branch = await lab.settled(await lab.api.resume({ from }))
  const own = say(branch.id, 2, 200)

  const pages = await Array.fromAsync(await lab.api.pages({ run: branch.id }))
  expect(Math.max(...pages.map(({ messages }) => messages.length))).toBeLessThan(200)
  expect(pages[0].messages.at(-1).id).toBe(own.at(-1))

  const { messages } = await lab.api.record({ run: branch.id })
  expect(messages.map(({ id }) => id)).toEqual([...inherited, ...own])
  await expect(lab.api.pages({ run: 99 })).rejects.toThrow('There is no run 99.')
})

test('notes, names and what was said are found as plain text, and shown', async () => {
  const lab = await openLab({ replies: [{ text: 'The Ångström peak is 5 µm wide.' }] })
  const chat = await lab.settled(await lab.chat('Look'))
  const scan = await lab.settled(await lab.approved('scan', sweep(2)))
  await lab.api.remark({ run: scan.id, text: ` Beam at 50% "; DROP TABLE runs -- ` })
  const checkpoint = lab.store.checkpoints.first('run = ? AND step = 1', scan.id).id
  await lab.api.nameCheckpoint({ checkpoint, name: 'Before refill' })

  const found = async (...words) => {
    return (await lab.api.mentions({ words })).map(({ run, words }) => [run, ...words])
  }
  expect(await found('ANGSTROM', 'um', 'nowhere')).toEqual([[chat.id, 'ANGSTROM', 'um']])
  expect(await found('%', '";', 'refill')).toEqual([[scan.id, '%', '";', 'refill']])
  expect(await found('_', 'b%m', '.*', "'", 'assistant')).toEqual([])

  const shown = JSON.stringify(await Array.fromAsync(recordAsText(lab.api, scan.id)))
  expect(shown).toMatch(/Before refill.*note.*Beam at 50%/)

  await lab.api.nameCheckpoint({ checkpoint, name: ' ' })
  expect(lab.store.checkpoints.get(checkpoint).name).toBeNull()
  await expect(lab.api.remark({ run: scan.id, text: ' ' })).rejects.toThrow()
  await expect(lab.api.remark({ run: 99, text: 'x' })).rejects.toThrow('There is no run 99.')
})

test("a conversation's frames include those of a workflow that it started, and none by hand", async () => {
  const scan = { name: 'scan', arguments: sweep(2, { imager: 'rig' }) }
  const replies = [{ calls: [scan] }, { text: 'Done.' }]
  const lab = await openLab({ replies, keys: { approval: { scan: 'allow' } } })
  const chat = await lab.settled(await lab.chat())
  await lab.call('rig.acquire_image', {})

  expect(await lab.api.frameIds({ run: chat.id })).toEqual([1, 2])
  expect(await lab.api.frameIds({})).toEqual([3])
})
