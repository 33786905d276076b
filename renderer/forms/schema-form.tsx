import { lazy, Suspense } from 'react'
import type { SchemaFormProps } from './loaded-form.tsx'

const LoadedForm = lazy(async () => ({ default: (await import('./loaded-form.tsx')).LoadedForm }))

/** A form made from a schema. What is left blank is left out of the input. */
export function SchemaForm(props: SchemaFormProps) {
  return (
    <Suspense fallback={<p className="muted">Loading the form…</p>}>
      <LoadedForm {...props} />
    </Suspense>
  )
}
