import { readdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { InputError } from '../../../common/errors.ts'
import { packagePath } from '../../../common/own-package.ts'
import { nameOf, suggest } from '../../../common/yaml/problems.ts'
import { readText } from '../../../common/yaml/read-text.ts'
import { validate } from '../../../common/yaml/validate.ts'
import { parseSource } from '../../../common/yaml/yaml-source.ts'
import type { DriverContext } from '../../contract.ts'
import { mistakesIn } from './mistakes.ts'
import { type Profile, ProfileSchema } from './schema.ts'

const MAX_PROFILE_BYTES = 2 ** 20

/** A bare name, with no dot or slash, is a bundled profile. Anything else is a path. */
export async function readProfile(
  profile: string,
  context: Pick<DriverContext, 'name' | 'resolvePath'>,
): Promise<Profile> {
  const isPath = /[./\\]/.test(profile)
  const file = isPath ? context.resolvePath(profile) : await bundled(profile, context.name)
  return parseProfile(await readText(file, MAX_PROFILE_BYTES), file)
}

export function parseProfile(text: string, file: string): Profile {
  const source = parseSource(text, file, { noun: 'profile', key: 'identity' })
  const profile = validate(source, [], ProfileSchema)

  for (const [path, message] of mistakesIn(profile)) {
    throw source.errorAt(path, `${nameOf(path)}: ${message}`)
  }
  return profile
}

async function bundled(name: string, instrument: string): Promise<string> {
  const folder = packagePath('resources', 'profiles')
  const names = (await readdir(folder)).map((file) => basename(file, '.yaml'))
  if (names.includes(name)) return join(folder, `${name}.yaml`)

  throw new InputError(
    `${instrument}: there is no bundled profile "${name}". ${suggest(name, names)} ` +
      `For a file of your own, write its path, as in ./${name}.yaml.`,
  )
}
