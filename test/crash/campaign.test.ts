import { rmSync } from 'node:fs'
import { expect, test } from 'vitest'
import { runCampaign } from './campaign.ts'
import { POSSIBLE_FAULTS } from './faults.ts'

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

test.each(Object.keys(FAULTS))(
  '%s breaks no rule when faults strike at random moments',
  async (workflow) => {
    const faults = FAULTS[workflow].filter((fault) => POSSIBLE_FAULTS.includes(fault))
    const { trials, failures } = await campaign({ trials: 2, workflows: [workflow], faults })

    expect(failures.map(({ message }) => message)).toEqual([])
    expect(trials).toHaveLength(2)
  },
  LONG_TEST_MS,
)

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
