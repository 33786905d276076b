import { InputError } from '../../common/errors.ts'
import { packagePath } from '../../common/own-package.ts'

const PREFIX = 'example:'

/** The files in resources/, by the names that users give. */
const EXAMPLES = new Map([['example:cross-in-ring', 'cross-in-ring.tif']])

/** The path of an image that comes with Fiducial, or undefined if `source` is no such name. */
export function locateExample(source: string): string | undefined {
  if (!source.startsWith(PREFIX)) return undefined

  const file = EXAMPLES.get(source)
  if (!file) throw new InputError(`There is no ${source}. Try ${[...EXAMPLES.keys()].join(', ')}.`)
  return packagePath('resources', file)
}
