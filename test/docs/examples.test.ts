/** The examples are read as the product reads them. Nothing is connected or run. */
import { basename } from 'node:path'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { parseProfile } from '../../instruments/serial/profile/read-profile.ts'
import { FlowFile } from '../../main/assistant/flow/flow-file.ts'
import { readInput } from '../../main/cli/commands/operate.ts'
import { parseInput } from '../../main/executor/parse-input.ts'
import { LabSchema } from '../../main/lab/file/lab-schema.ts'
import { parseLab } from '../../main/lab/file/read-lab.ts'
import { workflows } from '../../main/workflows/catalogue.ts'
import { codeIn, PAGES } from './pages.ts'

const RUN_COMMAND = /fiducial run (\S+) [^'\n]*--input '([^']*)'/g

/** One that begins indented belongs in the middle of another. */
const EXAMPLES = PAGES.flatMap((page) =>
  codeIn(page, 'yaml')
    .filter((text) => !text.startsWith(' '))
    .map((text) => [page, text.split('\n')[0], text]),
)

const COMMANDS = PAGES.flatMap((page) =>
  [...codeIn(page, 'sh').join('').matchAll(RUN_COMMAND)].map(([, name, text]) => [
    page,
    name,
    text,
  ]),
)

test.each(EXAMPLES)('%s: the YAML that begins "%s" is valid', async (page, _first, text) => {
  await expect(readExample(page, text)).resolves.toBeTypeOf('object')
})

test.each(COMMANDS)('%s: %s takes the input that is typed', async (_page, name, text) => {
  expect(inputOf(name, (await readInput(text))())).toBeTypeOf('object')
})

async function readExample(page, text) {
  if (page === 'docs/tutorial.md' && /^sites:/m.test(text)) return inputOf('survey', parse(text))
  if (page.startsWith('docs/workflows/')) return inputOf(basename(page, '.md'), parse(text))
  if (/^(tasks|mode|blackboard):/m.test(text)) return FlowFile.partial().parse(parse(text))
  if (/^identity:/m.test(text)) return parseProfile(text, page)

  if (page.endsWith('serial.md') && /^(tools|detectors):/.test(text)) {
    const profile = codeIn(page, 'yaml').find((each) => /^identity:/m.test(each))
    return parseProfile(profile + text, page)
  }
  return readLabExample(text)
}

function inputOf(name, input) {
  return parseInput(name, workflows.find((each) => each.name === name).input, input)
}

/** One that names modules of the reader's own can't be loaded, so only its keys are checked. */
function readLabExample(text) {
  const filled = text.replace(/\$\{\w+\}/g, 'https://example.org/variable')
  return /\.ts\b/.test(text) ? LabSchema.parse(parse(filled)) : parseLab(filled)
}
