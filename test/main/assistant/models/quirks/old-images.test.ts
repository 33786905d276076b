import { expect, test } from 'vitest'
import { PROTOCOLS } from '../../../../../main/assistant/models/presets.ts'
import { framesIn, rounds, sent, user } from '../conversation.ts'

const imaging = (count) => rounds(count, (round) => ['taken', [round]])

test('shows the first image and the last three, and names those left out', async () => {
  const body = await sent(imaging(8))

  expect(framesIn(body)).toEqual([1, 6, 7, 8])
  expect(JSON.stringify(body)).toContain('Not shown, to save room: frame 5.')
})

test.for([
  [2, 1, [1, 2, 8]],
  [0, 2, [7, 8]],
])('firstImages %i and lastImages %i', async ([firstImages, lastImages, frames]) => {
  expect(framesIn(await sent(imaging(8), { firstImages, lastImages }))).toEqual(frames)
})

test("the goal's own images are all shown", async () => {
  const history = [user('Find these', [101, 102]), ...imaging(8).slice(1)]
  expect(framesIn(await sent(history))).toEqual([101, 102, 6, 7, 8])
})

test('the first and the newest image outlast the messages that held them', async () => {
  const history = rounds(400, (round) => ['ok', round === 2 || round === 9 ? [round] : []])
  expect(framesIn(await sent(history, { lastImages: 1 }))).toEqual([2, 9])
})

test.for(PROTOCOLS)('%s: the newest image is shown however small the context', async (protocol) => {
  expect(framesIn(await sent(imaging(8), { protocol, contextTokens: 100 }))).toEqual([8])
})

test.for(['responses', 'messages'])('%s: old images leave eight at a time', async (protocol) => {
  const shown = async (count) =>
    framesIn(await sent(imaging(count), { protocol, contextTokens: 128_000 }))

  expect(await shown(18)).toEqual([1, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18])
  expect(await shown(19)).toEqual([1, 17, 18, 19])
})

test('a frame that is looked at again is sent once, in its latest place', async () => {
  const body = await sent(rounds(3, (round) => ['ok', [round === 2 ? 2 : 1]]))
  expect(framesIn(body)).toEqual([2, 1])
})
