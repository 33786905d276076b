import { InputError } from '../../../common/errors.ts'
import type { FormExample } from '../../../common/form-hints.ts'
import { packagePath } from '../../../common/own-package.ts'

const PREFIX = 'example:'

/** The flows in resources/, with the inputs that start them. */
export const EXAMPLES = [
  {
    label: 'Plan, execute, review',
    about: 'One agent plans, you agree, a second carries it out and a third reviews.',
    input: { file: `${PREFIX}plan-execute-review`, input: 'Take one image, in focus' },
  },
  {
    label: 'Search, focus, report',
    about: "Finds the built-in microscope's landmark, focuses on it, and has an agent report.",
    input: { file: `${PREFIX}search-focus-report` },
  },
] satisfies FormExample[]

/** The path of a flow that comes with Fiducial, or undefined if `file` is no such name. */
export function locateExample(file: string): string | undefined {
  if (!file.startsWith(PREFIX)) return undefined

  const names = EXAMPLES.map(({ input }) => input.file)
  if (!names.includes(file)) throw new InputError(`There is no ${file}. Try ${names.join(', ')}.`)
  return packagePath('resources', 'flows', `${file.slice(PREFIX.length)}.yaml`)
}
