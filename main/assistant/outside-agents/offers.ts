import type { z } from 'zod'
import { isOfferedAsTool } from '../../tasks/declaration.ts'
import type { Services } from '../../tasks/services.ts'

/** A tool or a numerical workflow that an agent can name. */
export interface Offer {
  readonly kind: 'tool' | 'workflow'
  readonly name: string
  readonly description: string
  readonly effect: 'read' | 'act'
  readonly input: z.ZodType
  /** It isn't listed, and an agent that names it anyway is told why. */
  readonly isDenied: boolean
}

export function offersOf({ toolbox, workflows, approvals }: Services): Offer[] {
  const tools = toolbox.tools
    .filter((tool) => !tool.operatorOnly)
    .map((tool) => ({ ...tool, kind: 'tool' }) as const)
  const numerical = workflows
    .filter(isOfferedAsTool)
    .map((workflow) => ({ ...workflow, kind: 'workflow', effect: 'act' }) as const)

  return [...tools, ...numerical].map(({ kind, name, description, effect, input }) => {
    return { kind, name, description, effect, input, isDenied: approvals.ruleFor(name) === 'deny' }
  })
}
