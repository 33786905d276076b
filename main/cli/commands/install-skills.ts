import { installSkills } from '../../assistant/knowledge/skills/install-skills.ts'
import { resolvePath, skillsFolder } from '../../lab/locations.ts'
import type { CommonOptions } from '../connection.ts'
import { print, printJson } from '../output.ts'
import { table } from '../text/layout.ts'

const WORDING = { copied: 'copied', same: 'already there', kept: 'differs, and was left as it is' }

export async function install(options: CommonOptions & { readonly destination?: string }) {
  const destination = resolvePath(options.destination ?? skillsFolder())
  const skills = await installSkills(destination)
  if (options.json) return printJson({ destination, skills })

  print([
    ...table(skills.map(({ name, outcome }) => [name, WORDING[outcome]])),
    destination === skillsFolder()
      ? `Edit them in ${destination}. They now stand in for the bundled ones.`
      : `Edit them in ${destination}, and list that folder under skills: in the lab file.`,
  ])
}
