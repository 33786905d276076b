/** `npm run test:crash`. Exits with 1 if a rule was broken. */
import { randomInt } from 'node:crypto'
import { Command, InvalidArgumentError, Option } from 'commander'
import { RULES } from './breach.ts'
import { runCampaign } from './campaign.ts'
import { POSSIBLE_FAULTS } from './faults.ts'
import { JOBS, POSSIBLE_JOBS as NAMES } from './jobs.ts'
import { KINDS } from './moments.ts'
import { Tally } from './tally.ts'

const PROGRESS_TRIALS = 50

const faultsOption = new Option('--faults <names...>', 'which to deal')
  .choices(POSSIBLE_FAULTS)
  .default(POSSIBLE_FAULTS)

const options = new Command('npm run test:crash --')
  .option('--trials <number>', 'how many faults to deal', wholeNumber, 1000)
  .option('--seed <number>', 'chooses the moments (default: a new one)', wholeNumber)
  .option('--engines <number>', 'how many engines run at a time', wholeNumber, 2)
  .addOption(new Option('--workflows <names...>', 'which to run').choices(NAMES).default(NAMES))
  .addOption(faultsOption)
  .addOption(new Option('--moments <names...>', 'when to deal them').choices(Object.keys(KINDS)))
  .option('--unguarded', 'gives the lab no safe state, so that the rule "safe" breaks')
  .parse()
  .opts()

const { trials, seed = randomInt(1, 1_000_000) } = options
const tally = new Tally()
const began = performance.now()
let failures = 0

process.once('SIGINT', () => {
  printTally()
  process.exit(130)
})

console.log(`Running ${trials} trials, with seed ${seed}.`)
if (NAMES.length < Object.keys(JOBS).length) {
  console.log('No bridged instrument: it needs a Python in FIDUCIAL_TEST_PYTHON, and no Windows.')
}
await runCampaign({ ...options, seed, onRun, onFailure })

printTally()
if (failures === 0) console.log(`\n${Object.values(RULES).join('.\n')}.`)
else process.exitCode = 1

function printTally() {
  for (const table of tally.tables) console.table(table)
  console.log(
    `Seed ${seed}: ${tally.trials.length} trials in ${minutes()} min, ${failures} failures.`,
  )
}

function onFailure(error) {
  failures++
  console.error(`\n${error.message}\n`)
}

function onRun(run) {
  const before = tally.trials.length
  tally.add(run)

  const done = tally.trials.length
  const isDue = Math.floor(done / PROGRESS_TRIALS) > Math.floor(before / PROGRESS_TRIALS)
  if (isDue) console.log(`${done} trials, ${minutes()} min`)
}

function minutes() {
  return ((performance.now() - began) / 60_000).toFixed(1)
}

function wholeNumber(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1.')
  return Number(text)
}
