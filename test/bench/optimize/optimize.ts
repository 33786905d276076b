import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { createRouterClient } from '@orpc/server'
import { seededRandom } from '../../../common/random.ts'
import { openEngine } from '../../../main/lab/engine.ts'
import { parseLab } from '../../../main/lab/file/read-lab.ts'
import { createRouter } from '../../../main/server/router.ts'
import { minimising, objectiveRig } from '../../support/objective-rig.ts'
import { botorchPython } from '../peers/install.ts'
import { median, ms } from '../report.ts'
import { scratchFolder } from '../scratch.ts'
import { beam, branin, gaussian, goldsteinPrice, hartmann3, hartmann6 } from './objectives.ts'

const SEEDS = 20
const HARD_SEEDS = 5

/** BoTorch 0.13's median regrets. Its times, on a two-core machine, are for where it can't be installed. */
const STANDARD = [
  { name: 'Branin', problem: branin, budget: 30, regret: 0.0049, recordedMs: 270 },
  { name: 'Hartmann-3', problem: hartmann3, budget: 40, regret: 0.0015, recordedMs: 350 },
  { name: 'Hartmann-6', problem: hartmann6, budget: 80, regret: 0.1, recordedMs: 640 },
]

/** Under noise, the target is a regret of no more than its standard deviation. */
const HARD = [
  { name: 'Goldstein-Price, badly scaled', budget: 40, target: 0.1, make: () => goldsteinPrice },
  { name: 'Hartmann-3, noise 0.2', budget: 40, make: () => ({ ...hartmann3, noise: 0.2 }) },
  {
    name: 'Beam in 1-D, not in sight',
    budget: 25,
    make: (random) => beam({ dimensions: 1, width: 0.02, noise: 0.02 }, random),
  },
  {
    name: 'Beam in 2-D, not in sight',
    budget: 50,
    make: (random) => beam({ dimensions: 2, width: 0.05, noise: 0.02 }, random),
  },
  {
    name: 'Beam in 8-D, from its flank',
    budget: 100,
    make: (random) => beam({ dimensions: 8, width: 0.1, noise: 0.02, offBy: 2 }, random),
  },
]

export default async function* optimize() {
  const python = botorchPython()

  for (const { name, problem, budget, regret, recordedMs } of STANDARD) {
    const trials = await trialsOf(name, () => problem, budget, SEEDS)
    yield regretRow(name, trials, regret, `BoTorch ${regret}`)

    const ours = median(trials.map(({ pointMs }) => pointMs))
    const peer = python ? botorch(python, problem, trials[0].points) : recordedMs
    yield {
      name: `${name}, CPU time a point`,
      figure: ms(ours),
      peer: `BoTorch${python ? '' : ', not rerun,'} ${ms(peer)}`,
      target: '3x faster',
      met: 3 * ours <= peer,
    }
  }

  for (const { name, make, budget, target } of HARD) {
    const trials = await trialsOf(name, make, budget, HARD_SEEDS)
    yield regretRow(name, trials, target ?? trials[0].noise)
  }
}

function regretRow(name, trials, target, peer = '') {
  const regret = median(trials.map((trial) => trial.regret))
  const used = median(trials.map(({ points }) => points.length))
  const within = trials.filter((trial) => trial.regret <= target).length
  return {
    name: `${name}, regret`,
    figure: regret.toPrecision(2),
    peer,
    target: `${target} (${within} of ${trials.length} within it, ${used} points)`,
    met: regret <= target,
  }
}

async function trialsOf(name, make, budget, seeds) {
  const trials = []
  for (let seed = 1; seed <= seeds; seed++) {
    const random = seededRandom(name, seed)
    trials.push(await trial(make(random), { budget, seed }, random))
  }
  return trials
}

/** The whole workflow, so a point's time includes its moves, its reading and its checkpoint. */
async function trial({ f, ranges, least, noise = 0, start }, settings, random) {
  const anywhere = ranges.map(([low, high]) => random.between(low, high))
  const rig = objectiveRig((at) => f(at) + noise * gaussian(random), start ?? anywhere)
  const lab = JSON.stringify({
    instruments: { rig: { driver: 'rig' } },
    approval: { '*': 'allow' },
  })
  const config = await parseLab(lab, { drivers: { rig: async () => rig.driver } })
  const engine = await openEngine(config, join(scratchFolder(), 'bench.db'))
  const api = createRouterClient(createRouter(engine))

  const before = process.cpuUsage()
  const { id } = await api.start({ workflow: 'optimize', input: minimising(ranges, settings) })
  await engine.idle()
  const { user, system } = process.cpuUsage(before)

  const { status, error } = engine.store.runs.get(id)
  await engine.close()
  if (status !== 'completed') throw new Error(`The run is ${status}. ${error ?? ''}`)

  // All of the time is charged to the points that the model chose.
  const opening = Math.min(2 * ranges.length + 2, rig.readAt.length - 1)
  const pointMs = (user + system) / 1000 / (rig.readAt.length - opening)
  return { regret: f(rig.at) - least, noise, points: rig.readAt, pointMs }
}

/** BoTorch suggests from the first points of one of our runs, at several sizes. */
function botorch(python, { f, ranges }, points) {
  const script = join(import.meta.dirname, '../peers/botorch_suggest.py')
  const input = JSON.stringify({ ranges, points, values: points.map((at) => -f(at)) })
  const output = execFileSync(python, ['-W', 'ignore', script], { input, encoding: 'utf8' })
  return JSON.parse(output).suggestionMs
}
