/** The lab as an MCP client sees it. */

import { suggestName } from '../../../common/nearest-name.ts'
import { toolNames } from '../../assistant/models/tool-names.ts'
import type { Offer } from '../../assistant/outside-agents/offers.ts'
import { jsonSchemaOf } from '../../executor/parse-input.ts'
import type { LabDescription } from '../../lab/description.ts'
import { RESULT_SCHEMA } from './results.ts'
import { ErrorCode, McpError, type McpTool } from './sdk.ts'

export const STOP: McpTool = {
  name: 'stop',
  title: 'Stop',
  description:
    "Stops every run and instrument at once, the operator's too, and applies the lab's safe " +
    'state. It needs no approval and waits for no other call.',
  inputSchema: { type: 'object', properties: {} },
  outputSchema: RESULT_SCHEMA,
  annotations: { readOnlyHint: false, destructiveHint: false, idempotentHint: true },
}

/** Clients hand names straight to models, most of which take no dots. */
export function listTools(offers: readonly Offer[]): McpTool[] {
  const { forModel } = namesOf(offers)
  const listed = offers.filter(({ isDenied }) => !isDenied)

  const tools = listed.map(({ name, description, effect, input }): McpTool => {
    const isRead = effect === 'read'
    return {
      name: forModel(name),
      title: name,
      description,
      inputSchema: { ...jsonSchemaOf(input), type: 'object' },
      outputSchema: RESULT_SCHEMA,
      annotations: { readOnlyHint: isRead, destructiveHint: !isRead, idempotentHint: isRead },
    }
  })
  return [...tools, STOP]
}

/** By its listed name, or by its own with the dots. */
export function findOffer(offers: readonly Offer[], tool: string): Offer {
  const name = namesOf(offers).fromModel(tool)
  const offer = offers.find((each) => each.name === name)
  if (offer) return offer

  const known = listTools(offers).map((each) => each.name)
  const message = `There is no tool "${tool}". ${suggestName(tool, known)}`
  throw new McpError(ErrorCode.InvalidParams, message)
}

export function instructionsFor({ name, simulated }: LabDescription): string {
  return (
    `These tools work the instruments of the lab "${name}"` +
    `${simulated ? ', of which some or all are simulated' : ''}. ` +
    "An action may wait for the operator's approval. Every result has an outcome: succeeded; " +
    'refused, denied or skipped (nothing was sent); failed or stopped (it was sent); or in-doubt ' +
    '(it was sent and nobody knows how it ended, so never repeat it unasked). In inputs, name ' +
    'parameters and tools with their dots, as instrument.name.'
  )
}

function namesOf(offers: readonly Offer[]) {
  return toolNames(offers.map(({ name }) => name))
}
