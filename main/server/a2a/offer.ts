import type { Engine } from '../../lab/engine.ts'
import type { A2aConfig } from '../../lab/file/a2a-schema.ts'
import { REMOTE_AGENT } from '../../lab/file/instruments.ts'
import { isOfferedAsTool } from '../../tasks/declaration.ts'

/**
 * Patterns for what a caller's run may use. A read asks nobody, so by default it has the instruments
 * and the numerical workflows, and none of the lab's notes, documents, files or other agents. Nor
 * has it a background workflow, such as a monitor, which would run on unasked.
 */
export function offeredBy({ description }: Engine, { tools }: A2aConfig): string[] {
  if (tools) return tools

  const instruments = description.instruments.filter(({ driver }) => driver !== REMOTE_AGENT)
  const workflows = description.workflows.filter(
    (each) => isOfferedAsTool(each) && !each.policy.background,
  )
  return [...instruments.map(({ name }) => `${name}.*`), ...workflows.map(({ name }) => name)]
}
