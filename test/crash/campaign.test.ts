import { rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { runCampaign } from './campaign.ts'
import { POSSIBLE_FAULTS } from './faults.ts'
import { POSSIBLE_JOBS } from './jobs.ts'

const SEED = 15031
const LONG_TEST_MS = 300_000

/** Between them, the workflows meet every fault. */
const FAULTS = {
  chat: ['kill', 'signal'],
  scan: ['restart', 'full-disk'],
  autofocus: ['kill-both', 'failing'],
  'roi-search': ['kill', 'trip'],
  optimize: ['readback', 'hung'],
  flow: ['kill', 'uncaught'],
  bridged: ['kill-both', 'kill-bridge'],
}

async function campaign(options) {
  const outcome = { trials: [], failures: [] }
  await runCampaign({
    seed: SEED,
    engines: 1,
    onRun: ({ trials }) => outcome.trials.push(...trials),
    onFailure: (error) => void outcome.failures.push(error),
    ...options,
  })
  return outcome
}

test.for(Object.keys(FAULTS))(
  '%s breaks no rule when faults strike at random moments',
  { timeout: LONG_TEST_MS },
  async (workflow, context) => {
    context.skip(!POSSIBLE_JOBS.includes(workflow), 'needs FIDUCIAL_TEST_PYTHON, and no Windows')
    const faults = FAULTS[workflow].filter((fault) => POSSIBLE_FAULTS.includes(fault))
    const { trials, failures } = await campaign({ trials: 2, workflows: [workflow], faults })

    expect(failures.map(({ message }) => message)).toEqual([])
    expect(trials).toHaveLength(2)
  },
)

test('a torn write of a frame costs only that frame', { timeout: LONG_TEST_MS }, async () => {
  const options = { trials: 1, workflows: ['scan'], faults: ['kill'], moments: ['torn'] }
  const { trials, failures } = await campaign(options)

  expect(failures.map(({ message }) => message)).toEqual([])
  expect(trials).toMatchObject([{ kind: 'torn' }])
})

test(
  'a lab with no safe state breaks the rule "safe"',
  async () => {
    const options = { trials: 1, workflows: ['optimize'], faults: ['uncaught'], unguarded: true }
    const { failures } = await campaign(options)
    for (const { folder } of failures) rmSync(folder, { recursive: true })

    expect(failures.map(({ message }) => message)).toEqual([
      expect.stringContaining('Rule "safe" was broken. The shutter was left open'),
    ])
  },
  LONG_TEST_MS,
)
