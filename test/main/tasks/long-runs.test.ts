import { describe, expect, test } from 'vitest'
import { PROTOCOLS } from '../../../main/assistant/models/presets.ts'
import { scriptedModel } from '../../support/model-server.ts'
import { moves, openLab } from '../../support/open-lab.ts'

const approval = { '*': 'allow' }
const textOf = (body) => JSON.stringify(body.messages ?? body.input)
const systemOf = (body) => JSON.stringify(body.system ?? body.instructions ?? body.messages[0])
const summariesIn = (lab) => lab.store.messages.where(`body -> 'summary' IS NOT NULL`)

/** A model that says much in each of `rounds`, and writes summaries with `summarise`. */
async function longLab({ rounds, summarise, protocol, onRound }) {
  let round = 0
  let summaries = 0

  const model = await scriptedModel(async ({ tools }) => {
    if (!tools) return summarise?.(++summaries) ?? { text: `Notes ${++summaries}.` }
    await onRound?.(round)
    if (++round > rounds) return { text: 'Done' }
    return { ...moves({ z: round }), thinking: 'Hm', text: `Round ${round}. ${'x'.repeat(4500)}` }
  }, protocol)

  model.config.contextTokens = 30_000
  const lab = await openLab({ model, keys: { approval } })
  const requests = (isRound) => model.requests.filter(({ tools }) => Boolean(tools) === isRound)
  return { lab, rounds: () => requests(true), summaries: () => requests(false) }
}

describe('a long run', () => {
  test.for(PROTOCOLS)('%s: is summarised before anything is left out', async (protocol) => {
    const { lab, rounds, summaries } = await longLab({ rounds: 24, protocol })
    const run = await lab.settled(await lab.chat('Find the ring'))
    const last = rounds().at(-1)

    expect(run.result).toEqual({ reply: 'Done' })
    expect(summaries().length).toBeGreaterThan(1)
    expect(summariesIn(lab)).toHaveLength(summaries().length)
    expect(textOf(summaries()[1])).toContain('Notes 1.')
    expect(rounds().map(textOf).join()).not.toContain('left out')

    expect(textOf(last)).toContain('Find the ring')
    expect(textOf(last)).toContain(`Notes ${summaries().length}.`)
    expect(textOf(last)).toMatch(/Limits: .*rig\.z -?\d+ to \d+ um/)
    expect(textOf(last)).not.toMatch(/Round 1\.|Notes 1\./)
    expect(systemOf(last)).toBe(systemOf(rounds()[0]))

    // Every round is either still in view or was given to a summary, and all are stored.
    const read = [last, ...summaries()].map(textOf).join()
    expect(read.match(/Round \d+\./g)).toHaveLength(24)
    expect(lab.store.messages.where(`body ->> 'role' = 'tool'`)).toHaveLength(24)
    expect(lab.store.modelCalls.where(`purpose = 'summary'`)).toHaveLength(summaries().length)
  })

  test("keeps the operator's last message word for word, whatever the summary says", async () => {
    const onRound = (round) => round === 1 && lab.api.send({ run: 1, text: 'Stay under 30 um' })
    const { lab, rounds } = await longLab({ rounds: 24, onRound })
    await lab.settled(await lab.chat())

    expect(textOf(rounds().at(-1))).toContain('Stay under 30 um')
    expect(textOf(rounds().at(-1))).not.toContain('Round 3.')
  })

  test('fails with nothing lost if the summary does, and keeps the last for an empty one', async () => {
    const written = [{ status: 401, error: 'Bad key' }, { text: 'First notes.' }]
    const summarise = (count) => written[count - 1] ?? { text: '' }
    const { lab, rounds } = await longLab({ rounds: 24, summarise })

    const run = await lab.settled(await lab.chat())
    expect(run.error).toContain('Bad key')
    expect(summariesIn(lab)).toEqual([])

    expect((await lab.resume(run)).status).toBe('completed')
    expect(textOf(rounds().at(-1))).toMatch(/First notes\..*wrote no summary/)
  })

  test('a step that is entered again is not summarised again', async () => {
    let hasStopped = false
    async function stopOnce() {
      if (hasStopped || summariesIn(lab).length === 0) return
      hasStopped = true
      await lab.api.stop()
    }
    const { lab, summaries } = await longLab({ rounds: 24, onRound: stopOnce })
    const run = await lab.settled(await lab.chat())
    expect(run.status).toBe('stopped')

    await (await lab.reopen()).resume(run)

    expect(summaries().filter((body) => textOf(body).includes('Round 1.'))).toHaveLength(1)
  })
})

test('the model is told the readbacks whenever they change, and the limits once', async () => {
  const replies = [moves({ z: 7 }), { calls: [{ name: 'rig_read' }] }, { text: 'Done' }]
  const keys = { approval, limits: { 'rig.z': [-9, 9] }, maxStep: { 'rig.z': 8 } }
  const lab = await openLab({ replies, keys })
  await lab.settled(await lab.chat())

  const [first, second, third] = lab.model.requests.map(({ messages }) => messages)
  expect(first.at(-1).content).toMatch(/Readbacks now: .*rig\.z 0 um.*rig\.signal/)
  expect(first.at(-1).content).toContain('rig.z -9 to 9 um, at most 8 um in one move')
  expect(second.at(-1).content).toMatch(/^\[Fiducial: Readbacks now: .*rig\.z 7 um.*\]$/)
  expect(second.slice(0, first.length)).toEqual(first)
  expect(third.slice(second.length).map(({ role }) => role)).toEqual(['assistant', 'tool'])
})
