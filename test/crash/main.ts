/** `npm run test:crash`. Exits with 1 if a rule was broken. */
import { randomInt } from 'node:crypto'
import { Command, InvalidArgumentError, Option } from 'commander'
import { RULES } from './breach.ts'
import { runCampaign } from './campaign.ts'
import { JOBS } from './jobs.ts'
import { Tally } from './tally.ts'

const PROGRESS_KILLS = 50
const NAMES = Object.keys(JOBS)

const options = new Command('npm run test:crash --')
  .option('--kills <number>', 'how many times to kill the engine', wholeNumber, 1000)
  .option('--seed <number>', 'chooses the moments (default: a new one)', wholeNumber)
  .option('--engines <number>', 'how many engines run at a time', wholeNumber, 2)
  .addOption(new Option('--workflows <names...>', 'which to run').choices(NAMES).default(NAMES))
  .parse()
  .opts()

const { kills, workflows, seed = randomInt(1, 1_000_000) } = options
const tally = new Tally()
const began = performance.now()
let failures = 0

process.once('SIGINT', () => {
  printTally()
  process.exit(130)
})

console.log(`Killing the engine ${kills} times, with seed ${seed}.`)
await runCampaign({ ...options, seed, onTrial, onFailure })

printTally()
if (failures === 0) console.log(`\n${Object.values(RULES).join('.\n')}.`)
else process.exitCode = 1

function printTally() {
  console.table(tally.table(workflows))
  console.log(
    `Seed ${seed}: ${tally.total('Kills')} kills in ${minutes()} min, ${failures} failures.`,
  )
}

function onFailure(error) {
  failures++
  console.error(`\n${error.message}\n`)
}

function onTrial(trial) {
  const before = tally.total('Kills')
  tally.add(trial)

  const done = tally.total('Kills')
  const isDue = Math.floor(done / PROGRESS_KILLS) > Math.floor(before / PROGRESS_KILLS)
  if (isDue) console.log(`${done} kills, ${minutes()} min`)
}

function minutes() {
  return ((performance.now() - began) / 60_000).toFixed(1)
}

function wholeNumber(text) {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number from 1.')
  return Number(text)
}
