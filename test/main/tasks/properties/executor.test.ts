import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { scriptedModel } from '../../../support/model-server.ts'
import { scratchFolder } from '../../../support/scratch.ts'
import { ENDS, Script } from './scripts.ts'
import { replyTo } from './workflows.ts'
import { play } from './world.ts'

// The engine's short sleeps, between looks at a stage or tries at the safe state, pass 100 times as fast.
vi.mock('node:timers/promises', async (original) => {
  const timers = await original()
  const setTimeout = (ms, ...rest) => timers.setTimeout(ms <= 5000 ? ms / 100 : ms, ...rest)
  return { ...timers, setTimeout }
})

const numRuns = Number(process.env.FIDUCIAL_TEST_SCRIPTS ?? 25)
const seed = Number(process.env.FIDUCIAL_TEST_SEED ?? 1)
const timeout = 120_000 + numRuns * 2000

test('the rules of safety hold in any order of events', { timeout }, async () => {
  const surroundings = { model: await scriptedModel(replyTo), folder: scratchFolder() }
  const seen = new Set()

  const property = fc.property(Script, async (script) => {
    const { calls } = await play(script, surroundings)
    for (const { status, askedBy } of calls) seen.add(status).add(askedBy)
    surroundings.model.requests.length = 0
  })
  await fc.assert(property, { seed, numRuns })

  // Scripts in which nothing happened would keep every rule.
  const outcomes = ['succeeded', 'refused', 'skipped', 'failed', 'stopped']
  expect([...seen]).toEqual(expect.arrayContaining([...outcomes, 'operator', 'model', 'workflow']))
})

test.each(Object.keys(ENDS))('they hold when %s ends a run with its shutter open', async (end) => {
  const surroundings = { model: await scriptedModel(replyTo), folder: scratchFolder() }
  const { sends } = await play(ENDS[end], surroundings)

  expect(sends[0]).toMatchObject({ input: { shutter: 'closed' }, hasArrived: true })
})
