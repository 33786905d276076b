import { describe, expect, test } from 'vitest'
import { moves, openLab, resultsIn } from '../../support/open-lab.ts'
import { once } from '../../support/rig.ts'

const keys = { approval: { '*': 'allow' } }
const DONE = { text: 'Done' }
const calling = (name, input = {}) => ({ calls: [{ name, arguments: input }] })
const picturesIn = ({ messages }) =>
  messages.flatMap(({ content }) => content ?? []).filter(({ type }) => type === 'image_url')

describe('chat', () => {
  test('shows the model the frame that it took', async () => {
    const lab = await openLab({ keys, replies: [calling('rig_acquire_image'), DONE] })
    await lab.settled(await lab.chat())

    expect(resultsIn(lab.model.requests[1])[0]).toMatch(/^succeeded: \{"frame":1,/)
    expect(picturesIn(lab.model.requests[1])).toHaveLength(1)
  })

  test('skips the rest of a reply after a failure, and every call gets a result', async () => {
    const lab = await openLab({ keys, replies: [moves({ z: 1 }, { z: 2 }), DONE] })
    once(lab.rig, 'write', () => Promise.reject(new Error('Driver fault 7')))
    await lab.settled(await lab.chat())

    expect(resultsIn(lab.model.requests[1])).toEqual([
      'failed: Driver fault 7',
      expect.stringMatching(/^skipped:/),
    ])
    expect(lab.rig.ledger).toEqual(['z=1'])
  })

  test.each([
    ['cut short, though it parses', { ...calling('rig_acquire_image'), finish: 'length' }],
    ['not JSON', calling('rig_set', '{"z": 1')],
    ['not an object', calling('rig_acquire_image', '[]')],
    ['for a tool that does not exist', calling('rig_explode')],
  ])('refuses a call that is %s', async (_name, reply) => {
    const lab = await openLab({ keys, replies: [reply, DONE] })
    const run = await lab.settled(await lab.chat())

    expect(run.status).toBe('completed')
    expect(lab.outcomes(run)).toEqual(['refused'])
    expect(lab.rig.ledger).toEqual([])
  })

  test('a message typed mid-run steers the next round, after the results', async () => {
    const lab = await openLab({ keys, replies: [moves({ z: 0 }), DONE] })
    once(lab.rig, 'write', () => lab.api.send({ run: 1, text: 'Not so far' }))
    await lab.settled(await lab.chat())

    const { messages } = lab.model.requests[1]
    expect(messages.map(({ role }) => role).slice(-3)).toEqual(['assistant', 'tool', 'user'])
    expect(JSON.stringify(messages.at(-1))).toContain('Not so far')
  })

  test('a message typed during the last reply is not lost', async () => {
    const lab = await openLab({
      async replies(_body, index) {
        if (index === 0) await lab.api.send({ run: 1, text: 'One more thing' })
        return { text: `Reply ${index}` }
      },
    })
    expect((await lab.settled(await lab.chat())).result).toEqual({ reply: 'Reply 1' })
  })

  test('fails with the reason when the model does, and can then be resumed', async () => {
    const lab = await openLab({ replies: [{ status: 401, error: 'Bad key' }, DONE] })
    const run = await lab.settled(await lab.chat())

    expect(run).toMatchObject({ status: 'failed', error: expect.stringContaining('Bad key') })
    expect((await lab.resume(run)).result).toEqual({ reply: 'Done' })
  })

  test('asks the operator when the model goes round and round', async () => {
    const lab = await openLab({ replies: () => calling('rig_read') })
    expect((await lab.settled(await lab.chat())).status).toBe('waiting')
    expect(lab.model.requests.filter(({ tools }) => tools)).toHaveLength(100)
  })

  test.each([
    [{ text: ' ' }, /empty/],
    [{ text: 'x'.repeat(200_001) }, /longer than the limit/],
    [{ text: 'Look', frames: [9] }, /no frame 9/],
  ])('refuses a bad message, and makes no run', async (typed, message) => {
    const lab = await openLab({ replies: [] })
    await expect(lab.api.send(typed)).rejects.toThrow(message)
    expect(lab.store.runs.where('true')).toEqual([])
  })

  test('says how to add a model when there is none', async () => {
    const lab = await openLab()
    await expect(lab.chat()).rejects.toThrow(/`models:` in the lab file/)
  })
})

describe('feedback-loop', () => {
  async function pursue(replies, maxRounds = 5) {
    const lab = await openLab({ keys, replies })
    const input = { goal: 'Focus', maxRounds }
    return {
      lab,
      run: await lab.settled(await lab.api.start({ workflow: 'feedback-loop', input })),
    }
  }

  test('ends when the model calls finish, and runs nothing after it', async () => {
    const ending = [...calling('finish', { summary: 'Sharp' }).calls, ...moves({ z: 9 }).calls]
    const { lab, run } = await pursue([moves({ z: 1 }), { calls: ending }])

    expect(run.result).toEqual({ outcome: 'finished', summary: 'Sharp', rounds: 2 })
    expect(lab.rig.ledger).toEqual(['z=1'])
  })

  test('no word ends it: a reply without a call gets a reminder, and counts', async () => {
    const { lab, run } = await pursue(() => ({ text: 'TERMINATE. I have finished.' }), 3)

    expect(run.result).toMatchObject({ outcome: 'max-rounds', rounds: 3 })
    expect(lab.model.requests).toHaveLength(3)
    expect(JSON.stringify(lab.model.requests[1].messages.at(-1))).toContain('called no tool')
  })

  test('does not finish on the strength of a call that failed', async () => {
    const hasty = [...moves({ z: 99 }).calls, ...calling('finish', { summary: 'There' }).calls]
    const { run } = await pursue([{ calls: hasty }, calling('finish', { summary: 'Out of reach' })])
    expect(run.result.summary).toBe('Out of reach')
  })

  test('waits for the answer to its question, and a message stays a message', async () => {
    const asking = calling('ask_operator', { question: 'Which side?' })
    const { lab, run } = await pursue([asking, calling('finish', { summary: 'Left' })])
    expect((await lab.question()).text).toBe('Which side?')

    await lab.api.send({ run: run.id, text: 'Keep the dose low' })
    await lab.answer({ kind: 'text', text: 'The left' })
    await lab.settled(run)

    expect(resultsIn(lab.model.requests[1])).toEqual(['succeeded: The operator answers: The left'])
    expect(JSON.stringify(lab.model.requests[1].messages.at(-1))).toContain('Keep the dose low')
  })

  test('keeps its summary through replies, and the history keeps one that is replaced', async () => {
    const { lab, run } = await pursue([
      calling('finish', { summary: 'Sharp at 3 um' }),
      { text: 'You are welcome.' },
      moves({ z: 4 }),
      calling('finish', { summary: 'Now at 4 um' }),
    ])
    const say = async (text) => lab.settled(await lab.api.send({ run: run.id, text }))

    expect((await say('Thanks')).result).toMatchObject({ summary: 'Sharp at 3 um', rounds: 2 })
    expect((await say('Go up')).result).toMatchObject({ summary: 'Now at 4 um', rounds: 4 })
    const kept = lab.store.messages.where(`body ->> 'isConclusion'`)
    expect(kept.map(({ body }) => body.text)).toEqual(['Sharp at 3 um'])
    expect(await lab.api.mentions({ words: ['sharp'] })).toMatchObject([{ run: run.id }])
  })

  test('that ran out of rounds says so, and goes on unattended after a message', async () => {
    const replies = [moves({ z: 1 }), moves({ z: 2 }), { text: 'Right' }]
    const { lab, run } = await pursue([...replies, calling('finish', { summary: 'There' })], 2)
    expect(run).toMatchObject({ status: 'completed', ending: 'out-of-rounds' })

    const ended = await lab.settled(await lab.api.send({ run: run.id, text: 'Go on' }))
    expect(ended).toMatchObject({ ending: null, result: { outcome: 'finished', rounds: 4 } })
  })
})
