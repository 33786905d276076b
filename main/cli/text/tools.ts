import { asObject, isJsonObject, type Json, type JsonObject } from '../../../common/json.ts'
import type { ToolDescription, WorkflowDescription } from '../../lab/description.ts'
import { type Line, toned } from '../output.ts'
import { table } from './layout.ts'

export function toolsLines(
  tools: readonly ToolDescription[],
  workflows: readonly WorkflowDescription[],
): Line[] {
  return [
    ...tools.flatMap((tool) => entryLines(tool, `tool, ${tool.effect}s`)),
    ...workflows.flatMap((workflow) => entryLines(workflow, 'workflow')),
    [toned('dim', 'Use `fiducial call TOOL` or `fiducial run WORKFLOW`, with --input.')],
    [toned('dim', 'An input marked ? is optional. --json gives the whole schemas.')],
  ]
}

function entryLines(entry: ToolDescription | WorkflowDescription, kind: string): Line[] {
  const rows = inputsOf(entry.schema).map(([name, schema]) => [
    `  ${name}`,
    [shapeOf(schema), schema.description].filter(Boolean).join('. '),
  ])

  return [
    [toned('bold', entry.name), toned('dim', `  ${kind}`)],
    `  ${entry.description}`,
    ...table(rows),
    '',
  ]
}

function inputsOf({ properties, required }: JsonObject): [name: string, schema: JsonObject][] {
  return Object.entries(asObject(properties)).map(([name, schema]) => [
    Array.isArray(required) && required.includes(name) ? name : `${name}?`,
    asObject(schema),
  ])
}

/** A JSON Schema in a few words: `list of { parameter, from, to, points }`. */
function shapeOf(schema: Json | undefined): string {
  if (!isJsonObject(schema)) return 'anything'

  const alternatives = schema.anyOf ?? schema.oneOf
  if (Array.isArray(alternatives)) return alternatives.map(shapeOf).join(' or ')
  if (Array.isArray(schema.enum)) return schema.enum.join(' | ')
  if (Array.isArray(schema.prefixItems)) return `[${schema.prefixItems.map(shapeOf).join(', ')}]`
  if (schema.type === 'array') return `list of ${shapeOf(schema.items)}`

  const names = inputsOf(schema).map(([name]) => name)
  return names.length > 0 ? `{ ${names.join(', ')} }` : String(schema.type ?? 'anything')
}
