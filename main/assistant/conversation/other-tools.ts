/** Serves a model whose context is too small to hold every tool's schema. */
import { z } from 'zod'
import type { Json } from '../../../common/json.ts'
import { suggestName } from '../../../common/nearest-name.ts'
import { parseInput } from '../../executor/parse-input.ts'
import { OTHER_TOOLS } from '../models/context/fit-tools.ts'
import type { ToolOffer } from '../models/model.ts'
import { signatureOf } from '../models/schemas/signature.ts'
import { toolNames } from '../models/tool-names.ts'

/** What a model is told of one of its requests. */
export type Served = {
  readonly text: string
  readonly frames?: readonly number[]
  /** Whether the reply's later requests may still run. */
  readonly goesOn: boolean
}

const Request = z.strictObject({
  name: z.string(),
  input: z.record(z.string(), z.json()).optional(),
})

/** Tells what a tool takes, or has `call` serve it like any request. Throws InputError. */
export async function serveOtherTool(
  asked: Json,
  offers: readonly ToolOffer[],
  call: (tool: string, input: Json) => Promise<Served>,
): Promise<Served> {
  const { name: spelt, input } = parseInput(OTHER_TOOLS, Request, asked)
  const names = offers.map(({ name }) => name)
  const name = toolNames(names).fromModel(spelt)
  const offer = offers.find((each) => each.name === name)

  if (input) {
    const served = await call(name, input)
    const needsHelp = offer && served.text.startsWith('refused:')
    return needsHelp ? { ...served, text: `${served.text} ${inputOf(offer)}` } : served
  }

  if (offer) return { text: `succeeded: ${offer.description} ${inputOf(offer)}`, goesOn: true }
  return { text: `refused: There is no tool ${name}. ${suggestName(name, names)}`, goesOn: false }
}

function inputOf({ schema }: ToolOffer): string {
  return `Its input is ${signatureOf(schema)}`
}
