/** What a model is told of skills. Their text goes as JSON, so that none can pass for ours. */

import { messageOf } from '../../../../common/errors.ts'
import { skillAskedFor } from '../../../../common/text/skill-request.ts'
import type { Briefing } from '../../../store/message-records.ts'
import type { Skill } from './find-skills.ts'
import { filesOf } from './skill-folder.ts'
import type { Skills } from './skills.ts'

/** Lists the skills, and loads any that the unanswered `texts` ask for. Never rejects. */
export type SkillBriefer = (
  texts: readonly string[],
  isGiven: (skill: string) => boolean,
) => Promise<Briefing>

/** About 3,000 tokens. Past it, descriptions are shortened alike. */
const LIST_CHARACTERS = 12_000

export function skillBriefer(skills: Skills): SkillBriefer {
  return async (texts, isGiven) => {
    const names = texts.flatMap((text) => skillAskedFor(text) ?? []).filter(isGiven)
    const chosen = await Promise.all(names.map((name) => describeChosen(skills, name)))
    const given = (await skills.recent()).skills.filter(({ name }) => isGiven(name))

    return { skills: describeAll(given), chosenSkills: chosen.join(' ') }
  }
}

function describeAll(skills: readonly Skill[]): string {
  const whole = skills.reduce((sum, { description }) => sum + description.length, 0)
  const longest = whole > LIST_CHARACTERS ? LIST_CHARACTERS / skills.length : undefined
  const listed = skills.map(({ name, description }) => {
    return [name, description.slice(0, longest).toWellFormed()]
  })

  return (
    'When a task fits one of these skills, load it first. A skill advises, and approves nothing. ' +
    JSON.stringify(Object.fromEntries(listed))
  )
}

async function describeChosen(skills: Skills, asked: string): Promise<string> {
  try {
    const { name, instructions, folder } = await skills.named(asked)
    const loaded = JSON.stringify({ name, instructions, files: await filesOf(folder) })
    return `With /skill, the operator asks you to follow this skill. ${loaded}`
  } catch (error) {
    return `Tell the operator that /skill failed. ${messageOf(error)}`
  }
}
