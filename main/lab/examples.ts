/** The example labs that come with Fiducial. What is opened is always the user's own copy. */
import { existsSync } from 'node:fs'
import { cp, readdir, readFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { InputError } from '../../common/errors.ts'
import { lookUp } from '../../common/nearest-name.ts'
import { packagePath } from '../../common/own-package.ts'
import { unsetVariablesIn } from '../../common/yaml/variables.ts'
import { updateChoices } from './choices.ts'
import { contentOf } from './edit/rewrite.ts'
import { dataFolder } from './locations.ts'

const ORIGINALS = packagePath('resources', 'labs')

export type Example = {
  readonly name: string
  /** The first sentence of its lab file's opening comment. */
  readonly description: string
  /** Where the user's copy is, or will be. */
  readonly file: string
}

export async function listExamples(): Promise<Example[]> {
  const names = (await readdir(ORIGINALS)).filter((name) => existsSync(labIn(ORIGINALS, name)))
  return Promise.all(names.map(describe))
}

/** Copies the files that the user doesn't have yet, and returns the lab file. */
export async function copyExample(name: string): Promise<string> {
  const { file } = lookUp('example', name, await listExamples(), (example) => example.name)
  await cp(join(ORIGINALS, name), dirname(file), { recursive: true, force: false })
  return file
}

/** An example for real hardware can't know where that is plugged in. Says all that it needs. */
export async function checkVariablesOf(file: string): Promise<void> {
  const written = JSON.stringify(contentOf(await readFile(file, 'utf8'), file))
  const unset = unsetVariablesIn(written)
  if (unset.length === 0) return

  throw new InputError(
    `This example is for hardware of your own, and needs ${unset.join(', ')}. Write their values ` +
      `into your copy, ${file}, whose first lines explain them. Then open it again.`,
  )
}

/** With none, the next launch opens the user's own lab. */
export function rememberExample(example: string | undefined): void {
  updateChoices(dataFolder(), (choices) => Object.assign(choices, { example }))
}

async function describe(name: string): Promise<Example> {
  const text = await readFile(labIn(ORIGINALS, name), 'utf8')
  const comment = text.replace(/\s*^# ?/gm, ' ').trim()
  const description = /^.*?\.(?=\s)/.exec(comment)?.[0] ?? ''
  return { name, description, file: labIn(join(dataFolder(), 'examples'), name) }
}

function labIn(folder: string, name: string): string {
  return join(folder, name, 'lab.yaml')
}
