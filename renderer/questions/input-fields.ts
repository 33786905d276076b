/** A call's input as the fields of a form, and back. */

import { asObject, asText, type Json, type JsonObject } from '../../common/json.ts'
import { codeOf } from '../../common/text/code-call.ts'
import type { LabDescription } from '../../main/lab/description.ts'
import type { Call } from '../../main/store/records.ts'
import { parseNumber } from '../ui/number-entry.ts'

export type InputField = {
  readonly name: string
  readonly kind: 'number' | 'text' | 'json'
  readonly text: string
  readonly unit: string
  readonly choices?: readonly string[]
}

const IMAGER_LENGTHS = ['x', 'y', 'width', 'height', 'step', 'length']

export function fieldsOf(call: Pick<Call, 'tool' | 'sent'>, lab: LabDescription): InputField[] {
  const instrument = lab.instruments.find(({ name }) => call.tool.startsWith(`${name}.`))
  const images = /\.(acquire_image|acquire_series|line_scan)$/.test(call.tool)

  // Whether code is sandboxed is not the operator's to edit.
  const entries = Object.entries(asObject(call.sent))
  const editable = entries.filter(([name]) => !(codeOf(call) && name === 'requireSandbox'))

  return editable.map(([name, value]) => {
    const parameter = instrument?.parameters.find((parameter) => parameter.name === name)
    const length = images && IMAGER_LENGTHS.includes(name) ? instrument?.imager?.unit : undefined

    return {
      name,
      kind: kindOf(value),
      text: asText(value ?? null),
      unit: length ?? (parameter?.kind === 'number' ? parameter.unit : ''),
      choices: parameter?.kind === 'choice' ? parameter.choices : undefined,
    }
  })
}

export function inputFrom(fields: readonly InputField[], form: FormData): JsonObject {
  return Object.fromEntries(
    fields.map((field) => [field.name, parseField(field, String(form.get(field.name)))]),
  )
}

function parseField({ name, kind }: InputField, text: string): Json {
  if (kind === 'text') return text
  if (kind === 'number') return parseNumber(text, name)

  try {
    return JSON.parse(text)
  } catch {
    throw new Error(`${name}: this is not JSON.`)
  }
}

function kindOf(value: Json | undefined): InputField['kind'] {
  if (typeof value === 'number') return 'number'
  return typeof value === 'string' ? 'text' : 'json'
}
