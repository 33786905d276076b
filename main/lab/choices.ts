/** What the operator chose in the console, kept for later launches. */
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { z } from 'zod'
import { InputError } from '../../common/errors.ts'
import { replaceFile } from './replace-file.ts'

const Experiments = z.object({
  /** The database that is opened when none is named. */
  current: z.string().optional(),
  known: z.array(z.string()),
})

const Choices = z.object({
  /** An example that is opened in place of the saved lab. */
  example: z.string().optional(),
  /** By the lab file's canonical path. The built-in lab's is "". */
  experiments: z.record(z.string(), Experiments),
  /** Likewise, the groups of instruments that are released to their own software. */
  released: z.record(z.string(), z.array(z.array(z.string()))).default({}),
})

export type Choices = z.infer<typeof Choices>

export function readChoices(folder: string): Choices {
  const file = join(folder, 'choices.json')
  if (!existsSync(file)) return { experiments: {}, released: {} }

  try {
    return Choices.parse(JSON.parse(readFileSync(file, 'utf8')))
  } catch {
    throw new InputError(
      `${file} can't be read. Delete it: it only says what was last open, and which instruments ` +
        'are released.',
    )
  }
}

export function updateChoices(folder: string, update: (choices: Choices) => void): void {
  const choices = readChoices(folder)
  update(choices)
  replaceFile(join(folder, 'choices.json'), JSON.stringify(choices, null, 2))
}
