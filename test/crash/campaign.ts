/** Shares the kills among the workflows, which take turns at a trial until each has had its share. */
import { seededRandom } from '../../common/random.ts'
import { breach } from './breach.ts'
import { checkResult, essenceOf } from './check-result.ts'
import { JOBS } from './jobs.ts'
import { dealMoments } from './moments.ts'
import { Trial } from './trial.ts'

/** A workflow is given up at its first failure. */
export async function runCampaign({ kills, seed, workflows, engines, onTrial, onFailure }) {
  const waiting = workflows.map((workflow, index) => {
    return trialsOf(workflow, Math.ceil((kills - index) / workflows.length), seed)
  })

  async function work() {
    for (let trials = waiting.shift(); trials; trials = waiting.shift()) {
      const next = await trials.next().catch(onFailure)
      if (!next?.value) continue

      onTrial(next.value)
      waiting.push(trials)
    }
  }

  await Promise.all(Array.from({ length: engines }, work))
}

async function* trialsOf(workflow, share, seed) {
  const { kinds, isRight } = JOBS[workflow]
  const moments = dealMoments(kinds, seededRandom(seed, workflow))

  async function play(number, mostKills, check) {
    const trial = new Trial(workflow, seededRandom(seed, workflow, number))
    try {
      const remains = await trial.play(moments, mostKills)
      const { ledger } = trial.instrument
      const essence = essenceOf(remains)
      check(essence, ledger)

      trial.remove()
      return { workflow, kills: trial.kills, ledger, remains, essence }
    } catch (error) {
      const story = `after these kills: ${trial.kills.join(', ') || 'none'}`
      const where = `${workflow}, trial ${number}, ${story}. Its files are in ${trial.folder}`
      throw new Error(`${where}\n${error.message}`, { cause: error })
    }
  }

  const unbroken = await play(0, 0, (essence, ledger) => {
    if (isRight({ ...essence, ledger })) return
    throw breach('result', `Even unbroken, it is wrong: ${JSON.stringify(essence)}`)
  })

  for (let number = 1, left = share; left > 0; number++) {
    const played = await play(number, left, (essence) => checkResult(essence, unbroken.essence))
    left -= played.kills.length
    yield played
  }
}
