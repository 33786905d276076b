import './form.css'
// The package's index imports a validator that it doesn't depend on, so its parts are named singly.
import Form from '@rjsf/core/lib/components/Form.js'
import type { RJSFValidationError } from '@rjsf/utils'
import {
  type KeyboardEvent,
  type ReactNode,
  type SubmitEvent,
  useId,
  useMemo,
  useRef,
  useState,
} from 'react'
import { asObject, type JsonObject } from '../../common/json.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { LabContext } from './fields/context.ts'
import { fields, templates } from './fields/registry.tsx'
import { useLabState } from './lab-state.ts'
import { Presets } from './presets.tsx'
import { fillGroup } from './schema/fill.ts'
import { type Draft, inputOf, type Schema, simplify } from './schema/shape.ts'
import { validator } from './schema/validator.ts'
import { Summary } from './summary.tsx'

export type FormAction = {
  readonly label: string
  readonly disabled?: boolean
  /** Whatever it throws is shown in the form, which keeps its input. */
  run(input: JsonObject): unknown
}

export type SchemaFormProps = {
  /** JSON Schema of an object, perhaps with the hints of common/form-hints.ts. */
  schema: JsonObject
  /** Read once. What it leaves out is filled from the lab. Give the form a new `key` to start over. */
  initial?: JsonObject
  /** Its buttons. Enter presses the first. */
  actions: readonly FormAction[]
  /** Hears all that it holds, each time that the operator changes something. */
  onEdit?(draft: JsonObject): void
  /** The workflow that it starts, whose estimate and presets it then shows. */
  workflow?: string
  /** Shown above the buttons. */
  children?: ReactNode
}

/** A default is shown in grey and left to whoever reads the input. It is never written in. */
const NO_DEFAULTS = {
  emptyObjectFields: 'skipDefaults',
  arrayMinItems: { populate: 'never' },
  constAsDefaults: 'never',
} as const

export function LoadedForm(props: SchemaFormProps) {
  const { schema: given, initial = {}, actions, onEdit, workflow, children } = props
  const state = useLabState()
  const schema = useMemo(() => simplify(given as Schema), [given])
  const [draft, setDraft] = useState<Draft>(() => fillGroup(schema, initial, {}, state))
  const request = useRequest()
  const chosen = useRef(0)
  const [loads, setLoads] = useState(0)
  const id = useId()

  function refuse(reason: string) {
    void request.attempt(() => Promise.reject(new Error(reason)))
  }

  /** Text that isn't a number never reaches the draft, so it is looked for first. */
  function checkTyping(event: SubmitEvent<HTMLElement>) {
    const { submitter } = event.nativeEvent
    chosen.current = submitter instanceof HTMLButtonElement ? Number(submitter.value) : 0

    const mistyped = event.currentTarget.querySelector<HTMLInputElement>(
      ':is(input, textarea):invalid',
    )
    if (!mistyped && !request.pending) return
    event.preventDefault()
    event.stopPropagation()
    if (!mistyped) return

    reveal(mistyped)
    refuse(mistyped.validationMessage)
  }

  /** The library has marked their fields by now. */
  function showMistakes(mistakes: readonly RJSFValidationError[]) {
    const first = document.querySelector<HTMLElement>(`[id^="${id}"][aria-invalid="true"]`)
    if (first) reveal(first)
    refuse(mistakes.map(({ stack }) => stack).join('\n'))
  }

  function change(next: Draft) {
    if (JSON.stringify(next) !== JSON.stringify(draft)) onEdit?.(asObject(next))
    setDraft(next)
  }

  /** The fields start over, since some remember what was typed or chosen in them. */
  function load(input: JsonObject) {
    request.dismiss()
    change(fillGroup(schema, input, {}, state))
    setLoads(loads + 1)
  }

  function submit() {
    const input = asObject(inputOf(schema, draft))
    void request.attempt(async () => actions[chosen.current]?.run(input))
  }

  return (
    <LabContext value={state}>
      <div
        className="schema-form"
        ref={takeFocus}
        onKeyDownCapture={ignoreHeldEnter}
        onSubmitCapture={checkTyping}
      >
        <Form
          key={loads}
          idPrefix={id}
          schema={schema}
          formData={draft}
          validator={validator}
          fields={fields}
          templates={templates}
          experimental_defaultFormStateBehavior={NO_DEFAULTS}
          noHtml5Validate
          showErrorList={false}
          onChange={({ formData }) => change(formData)}
          onError={showMistakes}
          onSubmit={submit}
        >
          <div className="form-foot stack">
            <Problem text={request.problem} onDismiss={request.dismiss} />
            {children}
            {workflow && <Summary {...{ workflow, schema, draft }} />}
            <div className="row">
              {actions.map(({ label, disabled }, index) => (
                <button
                  key={label}
                  type="submit"
                  className={index === 0 ? 'button primary' : 'button'}
                  value={index}
                  disabled={disabled}
                  aria-disabled={request.pending}
                >
                  {label}
                </button>
              ))}
              {workflow && <Presets {...{ workflow, schema, draft }} onLoad={load} />}
            </div>
          </div>
        </Form>
      </div>
    </LabContext>
  )
}

/**
 * A sheet that opened before the form had loaded has put the focus on its Close button. It never
 * goes to a button that sends: the Enter that chose a tool with no inputs must not also run it.
 */
function takeFocus(form: HTMLElement | null): void {
  const first = form?.querySelector<HTMLElement>('input, select, textarea')
  if (!first) form?.closest<HTMLElement>('.dialog')?.focus()
  else if (document.activeElement?.matches('.dialog-close')) first.focus()
}

/** A key that is held down sends nothing. */
function ignoreHeldEnter(event: KeyboardEvent): void {
  const isNewLine = event.target instanceof HTMLTextAreaElement
  if (event.key === 'Enter' && event.repeat && !isNewLine) event.preventDefault()
}

function reveal(input: HTMLElement): void {
  for (let at = input.parentElement; at; at = at.parentElement) {
    if (at instanceof HTMLDetailsElement) at.open = true
  }
  input.focus()
}
