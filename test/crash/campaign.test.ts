import { expect, test } from 'vitest'
import { runCampaign } from './campaign.ts'
import { JOBS } from './jobs.ts'
import { Tally } from './tally.ts'

const KILLS = 3
const LONG_TEST_MS = 300_000

/** Even in so few kills, this seed deals every kind of moment. */
const SEED = 15031

test.each(Object.keys(JOBS))(
  '%s breaks no rule when its engine is killed at random moments',
  async (workflow) => {
    const tally = new Tally()
    const failures = []

    await runCampaign({
      kills: KILLS,
      seed: SEED,
      workflows: [workflow],
      engines: 1,
      onTrial: (trial) => tally.add(trial),
      onFailure: (error) => void failures.push(error.message),
    })

    expect(failures).toEqual([])
    expect(tally.total('Kills')).toBe(KILLS)
  },
  LONG_TEST_MS,
)
