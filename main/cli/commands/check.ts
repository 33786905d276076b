import { existsSync } from 'node:fs'
import { InputError } from '../../../common/errors.ts'
import { findSkills } from '../../assistant/knowledge/skills/find-skills.ts'
import { checkLab } from '../../lab/engine.ts'
import { readLab } from '../../lab/file/read-lab.ts'
import type { LabConfig } from '../../lab/lab-config.ts'
import { locate } from '../../lab/locations.ts'
import { Claim } from '../../server/claim.ts'
import type { Api } from '../../server/contract.ts'
import { type CommonOptions, joinOr, requireSameLab } from '../connection.ts'
import { EXIT } from '../exit-codes.ts'
import { print, printJson } from '../output.ts'
import { progressTeller, untilConnected } from '../progress.ts'
import { checkLines, type LabCheck } from '../text/lab.ts'

export async function check(options: CommonOptions): Promise<number> {
  const location = locate(options)
  const config = await readLab(location.lab)

  // An instrument takes one connection, so a running engine is asked for what it sees.
  const { instruments, readbacks, faults } = await joinOr(
    options,
    (visit) => {
      requireSameLab(visit, options)
      return askEngine(visit.api)
    },
    async () => {
      const ownership = new Claim(location)
      return checkLab(config, location.database, progressTeller()).finally(() =>
        ownership.release(),
      )
    },
  )

  const mistakes = new Set([...config.faults, ...faults].map(({ message }) => message))
  if (mistakes.size > 0) throw new InputError([...mistakes].join('\n'))

  const isRead = Object.values(readbacks).every((reading) => !('error' in reading))
  const missingDocuments = config.knowledge.folders.filter((folder) => !existsSync(folder))
  const ok =
    isRead && missingDocuments.length === 0 && instruments.every(({ offline }) => offline === null)
  const models = config.models.map(({ model }) => model)
  const found = await findSkills(config.knowledge.skills)
  const skills = { names: found.skills.map(({ name }) => name), problems: found.problems }
  const warnings = config.interlocks.flatMap(({ parameter }) => blindSpotOf(parameter, instruments))
  const safeState = safeStateOf(config, instruments)
  const rest = { safeState, skills, models, missingDocuments, warnings }
  const report = { ok, lab: config.file, instruments, readbacks, ...rest }

  if (options.json) printJson(report)
  else print(checkLines(report))
  return ok ? EXIT.completed : EXIT.failed
}

function blindSpotOf(parameter: string, instruments: LabCheck['instruments']): string[] {
  const owner = instruments.find(({ parameters }) => parameters.some(({ id }) => id === parameter))
  if (!owner || owner.readsDuringCalls) return []

  return [
    `The interlock on ${parameter} shares its line with calls to ${owner.name}. If that answers ` +
      'nothing during a long call, a trip is seen only when the call ends.',
  ]
}

async function askEngine(api: Api) {
  await untilConnected(api)
  const [{ instruments, faults }, { seq }] = await Promise.all([api.lab(), api.overview()])
  if (instruments.every(({ parameters }) => parameters.length === 0)) {
    return { instruments, faults, readbacks: {} as LabCheck['readbacks'] }
  }

  for await (const event of await api.events({ after: seq, console: true })) {
    if (event.kind === 'readbacks') return { instruments, faults, readbacks: event.readbacks }
  }
  throw new Error('The running Fiducial closed before it had read the instruments.')
}

function safeStateOf({ safeState, safeTexts }: LabConfig, instruments: LabCheck['instruments']) {
  const parameters = instruments.flatMap((instrument) => instrument.parameters)
  const texts = parameters.filter(({ id, kind }) => kind === 'text' && id in safeTexts)
  return { ...safeState, ...Object.fromEntries(texts.map(({ id }) => [id, String(safeTexts[id])])) }
}
