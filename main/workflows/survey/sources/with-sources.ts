/** Files and plates become a plain list of sites when the run is made, which is what it records. */
import { extname } from 'node:path'
import { InputError } from '../../../../common/errors.ts'
import { readText } from '../../../../common/yaml/read-text.ts'
import { locateFile } from '../../../executor/image-source.ts'
import type { Toolbox } from '../../../executor/toolbox.ts'
import { planesOf } from '../plan.ts'
import { coverOf, expectedTile } from '../sites.ts'
import {
  MOST_SITES,
  SEQUENCE_FILES,
  SITE_FILES,
  type Site,
  type SurveyInput,
} from '../survey-input.ts'
import { Microscope, withOwnNames } from './microscope.ts'
import { sitesOfPlate } from './plate.ts'
import { readPositionList } from './position-list.ts'
import { readSiteTable } from './site-table.ts'
import { surveyOfSequence } from './useq.ts'
import { parseSequence } from './useq-file.ts'
import { checkCount } from './useq-places.ts'

const MOST_BYTES = 32 * 2 ** 20

export async function withSources(
  input: SurveyInput,
  lab: Toolbox,
  folder: string,
): Promise<SurveyInput> {
  const { plate, sequence, ...survey } = input
  const scope = new Microscope(input, lab)
  const cover = () => coverOf(expectedTile(input, scope.imager))

  if (plate)
    return { ...survey, sites: sitesOfPlate(plate, cover(), scope.imager.driver.unit, MOST_SITES) }
  if (typeof survey.sites === 'string') {
    return { ...survey, sites: await readSites(locateFile(survey.sites, folder), scope) }
  }
  if (sequence === undefined) return input

  const file = locateFile(sequence, folder)
  const parsed = parseSequence(await readSource(file, SEQUENCE_FILES), file)
  return inFile(file, async () => joined(survey, await surveyOfSequence(parsed, scope, cover())))
}

async function readSites(file: string, scope: Microscope): Promise<Site[]> {
  const text = await readSource(file, SITE_FILES)
  const read = extname(file).toLowerCase() === '.pos' ? readPositionList : readSiteTable

  return inFile(file, async () => {
    const sites = read(text, scope)
    if (sites.length === 0) throw new InputError('It lists no sites.')
    checkCount(sites.length)
    return withOwnNames(sites)
  })
}

/** A model may name any path, so a file of another kind isn't even looked for. */
function readSource(file: string, endings: readonly string[]): Promise<string> {
  if (endings.includes(extname(file).toLowerCase())) return readText(file, MOST_BYTES)

  const hint = endings === SITE_FILES ? ' A named position goes in a list, as in [home].' : ''
  throw new InputError(`${file}: Its name must end in one of ${endings.join(', ')}.${hint}`)
}

async function inFile<Result>(file: string, read: () => Promise<Result>): Promise<Result> {
  try {
    return await read()
  } catch (error) {
    if (!(error instanceof InputError)) throw error
    throw new InputError(
      `${file}${/^(line|position) \d/.test(error.message) ? ',' : ':'} ${error.message}`,
    )
  }
}

/** The input may add what the file leaves out, and say how the light and the focus are worked. */
function joined(survey: SurveyInput, file: Partial<SurveyInput>): SurveyInput {
  const { channels, stack, order = [], times, every, hold, during } = survey
  const twice = [
    channels && file.channels && 'channels',
    stack && file.stack && planesOf(stack).length > 1 && 'stack',
    order.length > 0 && 'order',
    file.times && ((times > 1 && 'times') || (every && 'every')),
  ].find(Boolean)
  if (twice) throw new InputError(`The sequence gives ${twice}, so leave that out of the input.`)

  return { ...survey, ...file, ...(hold !== undefined && { hold }), ...(during && { during }) }
}
