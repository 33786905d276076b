import { cp, mkdir, readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { InputError, messageOf } from '../../../../common/errors.ts'
import { BUNDLED_SKILLS } from './find-skills.ts'
import { SKILL_FILE } from './skill-file.ts'
import { filesOf } from './skill-folder.ts'

/** `kept`: the copy there differs from the bundled skill, and was left as it is. */
export type Installed = { readonly name: string; readonly outcome: 'copied' | 'same' | 'kept' }

/** Copies each bundled skill that has no folder at the destination yet. */
export async function installSkills(destination: string): Promise<Installed[]> {
  try {
    await mkdir(destination, { recursive: true })
    const present = await readdir(destination)
    const installed: Installed[] = []

    for (const name of (await readdir(BUNDLED_SKILLS)).sort()) {
      const [from, to] = [join(BUNDLED_SKILLS, name), join(destination, name)]
      if (present.includes(name)) {
        installed.push({ name, outcome: (await isCopy(from, to)) ? 'same' : 'kept' })
      } else {
        await cp(from, to, { recursive: true, force: false })
        installed.push({ name, outcome: 'copied' })
      }
    }
    return installed
  } catch (error) {
    throw new InputError(`The skills can't be copied to ${destination}: ${messageOf(error)}`)
  }
}

async function isCopy(original: string, copy: string): Promise<boolean> {
  for (const file of [SKILL_FILE, ...(await filesOf(original))]) {
    const bytes = await readFile(join(copy, file)).catch(() => undefined)
    if (!bytes?.equals(await readFile(join(original, file)))) return false
  }
  return true
}
