import { readdir } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { InputError, messageOf } from '../../../../common/errors.ts'
import { packagePath } from '../../../../common/own-package.ts'
import { readText } from '../../../../common/yaml/read-text.ts'
import { MOST_SKILL_BYTES, parseSkill, SKILL_FILE, type SkillText } from './skill-file.ts'
import { fileIn, isSkillFile } from './skill-folder.ts'

export const BUNDLED_SKILLS = packagePath('skills')

/** Absolute paths. Each is a folder of skills, or one skill's own. */
export type SkillPlaces = { readonly lab: readonly string[]; readonly user: string }

export type Origin = 'lab' | 'user' | 'bundled'

export type Skill = SkillText & { readonly folder: string; readonly origin: Origin }

export type FoundSkills = {
  /** By name. */
  readonly skills: readonly Skill[]
  /** What was skipped, each as a sentence that begins with its path. */
  readonly problems: readonly string[]
}

type Finding = Skill | { readonly problem: string }

const MOST_FOLDERS = 500

/** Never rejects. Of skills with one name, the lab's beats the user's, which beats the bundled. */
export async function findSkills({ lab, user }: SkillPlaces): Promise<FoundSkills> {
  const places = await Promise.all([
    ...lab.map((place) => lookIn(place, 'lab')),
    lookIn(user, 'user'),
    lookIn(BUNDLED_SKILLS, 'bundled'),
  ])

  const skills = new Map<string, Skill>()
  const problems = new Set<string>()
  for (const finding of places.flat()) {
    if ('problem' in finding) problems.add(finding.problem)
    else if (!skills.has(finding.name)) skills.set(finding.name, finding)
  }

  const byName = [...skills.values()].sort((a, b) => a.name.localeCompare(b.name))
  return { skills: byName, problems: [...problems] }
}

async function lookIn(place: string, origin: Origin): Promise<Finding[]> {
  const names = await readdir(place).catch(() => undefined)
  const refuse = (problem: string) => [{ problem: `${place}: ${problem}` }]

  if (!names) return origin === 'lab' ? refuse("There is no such folder, or it can't be read.") : []
  if (names.some(isSkillFile)) return readFolder(place, origin)
  if (names.length > MOST_FOLDERS) return refuse(`It holds over ${MOST_FOLDERS} entries.`)

  const folders = names.filter((name) => !name.startsWith('.')).sort()
  const findings = await Promise.all(folders.map((name) => readFolder(join(place, name), origin)))
  return withoutTwins(findings.flat())
}

/** Nothing, if it is a file or a folder of something else. */
async function readFolder(folder: string, origin: Origin): Promise<Finding[]> {
  const names = await readdir(folder).catch(() => [])
  const name = names.find(isSkillFile) ?? names.find((each) => /^skill\.(md\.)?txt$/i.test(each))
  if (!name) return []

  const file = join(folder, name)
  if (!isSkillFile(name)) return [{ problem: `${file}: Rename it to ${SKILL_FILE}.` }]

  try {
    await fileIn(folder, name).catch(() => {
      throw new InputError(`${file}: It isn't a file within the skill's folder.`)
    })
    return [{ ...parseSkill(await readText(file, MOST_SKILL_BYTES), file), folder, origin }]
  } catch (error) {
    return [{ problem: messageOf(error) }]
  }
}

/** A copied folder keeps its skill's name. The folder that is called by that name counts. */
function withoutTwins(findings: readonly Finding[]): Finding[] {
  const skills = findings.filter((finding) => 'name' in finding)

  return findings.map((finding) => {
    if ('problem' in finding) return finding

    const twins = skills.filter(({ name }) => name === finding.name)
    const kept = twins.find(({ folder, name }) => basename(folder) === name) ?? twins[0] ?? finding
    const problem = `${finding.folder}: The name ${kept.name} is taken by ${kept.folder}.`
    return kept === finding ? finding : { problem }
  })
}
