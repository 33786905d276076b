import { lazy, type ReactNode, Suspense } from 'react'
import type { JsonObject } from '../../common/json.ts'

export type FormAction = {
  readonly label: string
  readonly disabled?: boolean
  /** Whatever it throws is shown in the form, which keeps its input. */
  run(input: JsonObject): unknown
}

export type SchemaFormProps = {
  /** JSON Schema of an object, perhaps with the hints of instruments/form-hints.ts. */
  schema: JsonObject
  /** Read once. What it leaves out is filled from the lab. Give the form a new `key` to start over. */
  initial?: JsonObject
  /** Its buttons. Enter presses the first. */
  actions: readonly FormAction[]
  /** Shown above the buttons. */
  children?: ReactNode
}

const LoadedForm = lazy(async () => ({ default: (await import('./loaded-form.tsx')).LoadedForm }))

/** A form made from a schema. What is left blank is left out of the input. */
export function SchemaForm(props: SchemaFormProps) {
  return (
    <Suspense fallback={<p className="muted">Loading the form…</p>}>
      <LoadedForm {...props} />
    </Suspense>
  )
}
