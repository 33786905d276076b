/** What an agent is given to work with. It only ever narrows what the lab and its parents allow. */
import { InputError } from '../../common/errors.ts'
import { type Json, valueAt } from '../../common/json.ts'
import { suggestName } from '../../common/nearest-name.ts'
import type { ModelChoice } from '../assistant/models/model-choice.ts'
import { BOARD_TOOLS } from '../assistant/team/blackboard.ts'
import { DELEGATE_TOOL } from '../assistant/team/delegation.ts'
import { matchesPattern } from '../executor/policy.ts'
import type { Services } from './services.ts'

/** A list that is left out allows everything. */
export type Remit = ModelChoice & {
  /** The names of tools and workflows, or patterns with `*`. */
  readonly tools?: readonly string[]
  readonly skills?: readonly string[]
}

/** Why the remit doesn't cover this tool or workflow, or this call of it. */
export function whyOutside({ tools, skills }: Remit, name: string, input?: Json) {
  if (skills && name.startsWith('skill.')) return whyNoSkill(skills, input)

  // The blackboard comes with the flow, unless the list says which of its tools to give.
  if (isForBoard(name) && !tools?.some(isForBoard)) return undefined

  const isGiven = tools?.some((pattern) => matchesPattern(pattern, name)) ?? true
  return isGiven ? undefined : `This agent was not given ${name}.`
}

function isForBoard(name: string): boolean {
  return name.startsWith('blackboard.')
}

/** To be given a skill is to be given the tools that read it. */
function whyNoSkill(skills: readonly string[], input: Json | undefined): string | undefined {
  if (skills.length === 0) return 'This agent was given no skills.'
  if (input === undefined) return undefined

  const asked = String(valueAt(input, 'name')).toLowerCase()
  const isGiven = skills.some((skill) => skill.toLowerCase() === asked)
  return isGiven ? undefined : `This agent's only skills are ${skills.join(', ')}.`
}

/** Throws InputError if the remit names a model or a tool that the lab doesn't have. */
export function checkRemit(services: Services, remit: Remit): void {
  const { toolbox, workflows } = services
  services.chooseModel(remit)

  const offered = [...toolbox.tools, ...workflows.filter(({ grant }) => grant)]
  const names = [...offered, ...BOARD_TOOLS, DELEGATE_TOOL].map(({ name }) => name)

  for (const pattern of remit.tools ?? []) {
    if (toolbox.whyOffline(pattern) || names.some((name) => matchesPattern(pattern, name))) continue
    throw new InputError(`"${pattern}" matches no tool or workflow. ${suggestName(pattern, names)}`)
  }
}

/** Throws InputError if the remit names a skill that can't be loaded. */
export async function checkSkills({ toolbox, lab }: Services, { skills = [] }: Remit) {
  for (const name of skills) await toolbox.plan('skill.load', { name }, lab.folder)
}
