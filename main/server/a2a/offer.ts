import type { Engine } from '../../lab/engine.ts'
import type { A2aConfig } from '../../lab/file/a2a-schema.ts'
import { REMOTE_AGENT } from '../../lab/file/instruments.ts'
import { monitor } from '../../workflows/monitor/monitor.ts'

/**
 * Patterns for what a caller's run may use. A read asks nobody, so by default it has the instruments
 * and the numerical workflows, and none of the lab's notes, documents, files or other agents. Nor
 * has it a monitor, which would run on unasked.
 */
export function offeredBy({ description, agents }: Engine, { tools }: A2aConfig): string[] {
  if (tools) return tools

  const instruments = description.instruments.filter(({ driver }) => driver !== REMOTE_AGENT)
  const workflows = agents.offers.filter(
    ({ kind, name }) => kind === 'workflow' && name !== monitor.name,
  )
  return [...instruments.map(({ name }) => `${name}.*`), ...workflows.map(({ name }) => name)]
}
