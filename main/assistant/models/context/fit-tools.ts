import type { JsonObject } from '../../../../common/json.ts'
import { shortened } from '../../../../common/text/shorten.ts'
import type { ToolOffer } from '../model.ts'
import { portableSchema } from '../schemas/portable.ts'
import { textTokens } from './tokens.ts'

/** The tool through which a model looks up and calls those that it was given only by name. */
export const OTHER_TOOLS = 'other_tools'

/** Shares of the context: what all the tools may take in full, and what is left of them if not. */
const FAIR_SHARE = 1 / 5
const MOST_SHARE = 1 / 3

/** OpenAI and Groq take no more in a request. */
const MOST_TOOLS = 128

const LONGEST_LINE = 100

/** The keys and punctuation around one tool. */
const WRAPPING_TOKENS = 12

const tokensBySchema = new WeakMap<JsonObject, number>()

const OTHER_TOOLS_SCHEMA = {
  type: 'object',
  properties: { name: { type: 'string' }, input: { type: 'object', additionalProperties: true } },
  required: ['name'],
}

/**
 * The tools as a model with this context is offered them. It depends on nothing that happens in the
 * conversation, so the prefix stays as it was.
 */
export function fitTools(tools: readonly ToolOffer[], contextTokens: number): ToolOffer[] {
  const all = tools.map((tool) => ({ ...tool, schema: portableSchema(tool.schema) }))
  if (fits(all, contextTokens * FAIR_SHARE)) return all

  const general = all.filter(({ origin }) => origin === 'general')
  const rest = all.filter(({ origin }) => origin !== 'general')
  const whole = withOthers(rest, general.map(entryOf))
  if (fits(whole, contextTokens * FAIR_SHARE)) return whole

  const described = withOthers(rest, general.map(lineOf))
  const most = contextTokens * MOST_SHARE
  return fits(described, most) ? described : leanest(all, most)
}

function fits(tools: readonly ToolOffer[], tokens: number): boolean {
  return tools.length <= MOST_TOOLS && toolTokens(tools) <= tokens
}

/** A server may have dozens of tools. An instrument's first are those that set, read and acquire. */
function leanest(all: readonly ToolOffer[], tokens: number): ToolOffer[] {
  const full = all.filter(({ origin }) => origin === undefined)
  const offered = () => {
    const names = all.filter((tool) => !full.includes(tool)).map(({ name }) => name)
    return withOthers(full, names)
  }

  let left = tokens - toolTokens(offered())
  for (const tool of all.filter(({ origin }) => origin === 'instrument')) {
    left -= toolTokens([tool]) - textTokens(tool.name)
    if (left < 0 || full.length + 1 >= MOST_TOOLS) break
    full.push(tool)
  }
  return offered()
}

export function toolTokens(tools: readonly ToolOffer[]): number {
  return tools.reduce((sum, { name, description, schema }) => {
    return sum + textTokens(name + description) + WRAPPING_TOKENS + schemaTokens(schema)
  }, 0)
}

/** Remembered, because every round asks several times about the same schemas. */
function schemaTokens(schema: JsonObject): number {
  const tokens = tokensBySchema.get(schema) ?? textTokens(JSON.stringify(schema))
  tokensBySchema.set(schema, tokens)
  return tokens
}

function withOthers(full: readonly ToolOffer[], entries: readonly string[]): ToolOffer[] {
  if (entries.length === 0) return [...full]

  const use = 'Give only a name to learn what input that tool takes. Give input too to call it.'
  const description = [`Reaches the tools below. ${use}`, ...entries].join('\n')
  return [...full, { name: OTHER_TOOLS, description, schema: OTHER_TOOLS_SCHEMA }]
}

/** A description's later sentences often say what to do with the result, or what never to do. */
function entryOf({ name, description }: ToolOffer): string {
  return `${name}: ${description.trim().replace(/\s+/g, ' ')}`
}

function lineOf({ name, description }: ToolOffer): string {
  const [sentence = ''] = description.trim().split(/\.\s|\n/)
  return `${name}: ${shortened(sentence, LONGEST_LINE)}`
}
