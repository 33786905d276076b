import { type Json, valueAt } from '../../common/json.ts'
import type { Allowance } from '../store/run-policy.ts'

export type Verdict = 'allow' | 'ask' | 'deny'

/** One line of the lab file's `approval` block. In a pattern, `*` stands for any text. */
export type ApprovalRule = { readonly pattern: string; readonly verdict: Verdict }

export function matchesPattern(pattern: string, name: string): boolean {
  const literals = pattern.split('*').map((part) => part.replace(/[^\w]/g, '\\$&'))
  return new RegExp(`^${literals.join('.*')}$`).test(name)
}

/**
 * What the lab file says about a tool or a workflow, if anything. The first match wins, except that
 * a narrower `deny` further down beats it: such a line could otherwise never apply.
 */
export function verdictFor(rules: readonly ApprovalRule[], name: string): Verdict | undefined {
  const [first, ...later] = rules.filter((rule) => matchesPattern(rule.pattern, name))
  if (!first) return undefined

  const isDenied = later.some(
    (rule) => rule.verdict === 'deny' && matchesPattern(first.pattern, rule.pattern),
  )
  return isDenied ? 'deny' : first.verdict
}

/** Why an agent that was given only some tools may not use this one, or make this call of it. */
export function whyNotGiven(allowances: readonly Allowance[], name: string, input?: Json) {
  return allowances.map((each) => whyOutside(each, name, input)).find(Boolean)
}

function whyOutside({ tools, skills }: Allowance, name: string, input?: Json) {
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
