import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { FoundSkills, Skill } from '../assistant/knowledge/skills/find-skills.ts'

export const skillContract = {
  /** As they are on disk now. `folder` is the user's own, where a new one is saved. */
  list: oc.output(type<FoundSkills & { readonly folder: string }>()),

  /** The text of a SKILL.md for a completed run. Nothing is saved. */
  draft: oc.input(z.object({ run: z.int().positive() })).output(type<string>()),

  save: oc.input(z.object({ text: z.string() })).output(type<Skill>()),
}
