import { skillAskedFor } from '../../common/text/skill-request.ts'
import { api } from '../engine/api.ts'
import { openSkills } from './open-skills.ts'

/** Whether it is `/skill NAME`. A wrong name is refused here, before a model is paid to see it. */
export async function namesSkill(message: string): Promise<boolean> {
  const name = skillAskedFor(message)
  if (name === undefined) return false

  const { skills } = await api.skills.list()
  if (skills.some((skill) => skill.name === name)) return true
  throw new Error(`There is no skill "${name}". /skill lists them, and any that were skipped.`)
}

/** What `/skill` does when no model takes it. `text` is all that follows the command. */
export async function showSkill(text: string): Promise<void> {
  const message = `/skill ${text}`
  await namesSkill(message)
  if (/\s/.test(text)) {
    throw new Error('There is no model to follow it. /skill NAME alone shows it.')
  }

  openSkills(skillAskedFor(message))
}
