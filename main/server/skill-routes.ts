import { implement } from '@orpc/server'
import { draftSkill } from '../assistant/knowledge/skills/draft-skill.ts'
import type { Engine } from '../lab/engine.ts'
import { skillContract } from './skill-contract.ts'

const api = implement(skillContract)

export function skillRoutes({ store, knowledge: { skills } }: Engine) {
  return {
    list: api.list.handler(async () => ({ ...(await skills.find()), folder: skills.places.user })),
    draft: api.draft.handler(({ input }) => draftSkill(store, input.run)),
    save: api.save.handler(({ input }) => skills.save(input.text)),
  }
}
