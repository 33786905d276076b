import type { FieldProps } from '@rjsf/utils'
import { createContext, use } from 'react'
import { asObject, type JsonObject, valueAt } from '../../../common/json.ts'
import { type Draft, labelOf, type Schema } from '../schema/shape.ts'
import { type LabState, narrow, type Subject } from '../schema/subject.ts'

export const LabContext = createContext<LabState | null>(null)

export type Group = {
  readonly schema: Schema
  readonly value: JsonObject
  readonly subject: Subject
  replace(value: Draft): void
}

/** The object that a field is part of. */
export const GroupContext = createContext<Group>({
  schema: {},
  value: {},
  subject: {},
  replace() {},
})

/** All that one of our fields works with. */
export function useField(props: FieldProps) {
  const { schema, name, uiSchema, formData, fieldPathId, onChange, rawErrors } = props
  const state = use(LabContext)
  const group = use(GroupContext)
  if (!state) throw new Error('A field must be inside a SchemaForm.')

  return {
    state,
    group,
    subject: narrow(group.subject, schema),
    label: uiSchema?.['ui:title'] ?? labelOf(name, schema),
    value: formData as Draft,
    set: (value: Draft) => onChange(value, fieldPathId.path),
    /** For the control itself. */
    control: { id: fieldPathId.$id, className: 'field', 'aria-invalid': !!rawErrors?.length },
  }
}

/** Whether the last try at sending found a mistake in this part of a field, given as a dotted path. */
export function isMistaken({ errorSchema }: FieldProps, path: string): boolean {
  const hasAny = (part: Draft): boolean =>
    Array.isArray(part) ? part.length > 0 : Object.values(asObject(part)).some(hasAny)
  return hasAny(valueAt(errorSchema as Draft, path))
}
