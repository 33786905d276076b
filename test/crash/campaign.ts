/** Shares the trials among the workflows, which take turns at a run until each has had its share. */
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { seededRandom } from '../../common/random.ts'
import { breach } from './breach.ts'
import { checkResult, essenceOf } from './check-result.ts'
import { Experiment } from './experiment.ts'
import { JOBS } from './jobs.ts'
import { dealMoments, describeMoment } from './moments.ts'

/** A workflow is given up at its first failure. */
export async function runCampaign({ trials, workflows, engines, onRun, onFailure, ...options }) {
  const waiting = workflows.map((workflow, index) => {
    return runsOf(workflow, Math.ceil((trials - index) / workflows.length), options)
  })

  async function work() {
    for (let runs = waiting.shift(); runs; runs = waiting.shift()) {
      const next = await runs.next().catch(onFailure)
      if (!next?.value) continue

      onRun(next.value)
      waiting.push(runs)
    }
  }

  await Promise.all(Array.from({ length: engines }, work))
}

async function* runsOf(workflow, share, { seed, faults, unguarded, moments: chosen }) {
  const { kinds, isRight, isBridged } = JOBS[workflow]
  const possible = faults.filter((fault) => isBridged || fault !== 'kill-bridge')
  const dealt = kinds.filter((kind) => chosen?.includes(kind) ?? true)
  const moments = dealMoments(dealt, possible, seededRandom(seed, workflow))

  async function play(number, mostTrials, check) {
    const experiment = new Experiment(workflow, seededRandom(seed, workflow, number), !unguarded)
    try {
      const remains = await experiment.play(moments, mostTrials)
      const { ledger } = experiment.instrument
      const essence = essenceOf(remains, ledger, experiment.excused)
      check(essence, { ledger, calls: remains.calls })

      experiment.remove()
      return { trials: experiment.trials, ledger, remains, essence }
    } catch (error) {
      throw failureOf(experiment, `${workflow}, run ${number}`, error)
    }
  }

  const unbroken = await play(0, 0, (essence, whole) => {
    if (isRight({ ...essence, ...whole })) return
    throw breach('result', `Even unbroken, it is wrong: ${JSON.stringify(essence)}`)
  })

  for (let number = 1, left = share; left > 0; number++) {
    const played = await play(number, left, (essence) => checkResult(essence, unbroken.essence))
    left -= played.trials.length
    yield played
  }
}

function failureOf({ trials, folder, instrument }, name, cause) {
  writeFileSync(join(folder, 'ledger.json'), JSON.stringify({ trials, ledger: instrument.ledger }))

  const story = trials.map((trial) => `${trial.fault} (${describeMoment(trial)})`).join(', ')
  const where = `${name}, after these faults: ${story || 'none'}. Its files are in ${folder}`
  return Object.assign(new Error(`${where}\n${cause.message}`, { cause }), { folder })
}
