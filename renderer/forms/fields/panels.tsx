/** A long form, set out in titled panels. What none of them has is folded away below. */
import './panels.css'
import type { ObjectFieldTemplateProps } from '@rjsf/utils'
import { PanelRight } from 'lucide-react'
import { type KeyboardEvent, type ReactNode, use, useRef, useState } from 'react'
import type { FormPanel } from '../../../common/form-hints.ts'
import type { JsonObject } from '../../../common/json.ts'
import { fill } from '../schema/fill.ts'
import { alternativeOf, asSchema, hintOf, type Schema } from '../schema/shape.ts'
import { GroupContext, LabContext } from './context.ts'

type Inputs = ObjectFieldTemplateProps['properties']

type Props = {
  offered: Inputs
  /** The choice among the object's `either`. */
  either: ReactNode
  examples: ReactNode
}

export function Panels({ offered, either, examples }: Props) {
  const { schema, value } = use(GroupContext)
  const { panels = [] } = hintOf(schema)
  const rest = offered.filter((input) => !panels.some((panel) => holds(panel, input.name, schema)))
  const [isRestInUse] = useState(() => rest.some(({ name }) => isGiven(name, schema, value)))
  const [isNarrow, setNarrow] = useState(false)

  const side = (wanted: FormPanel['side']) => (
    <div>
      {panels
        .filter((panel) => panel.side === wanted)
        .map((panel) => (
          <Panel key={panel.title} panel={panel} inputs={inputsOf(panel, offered, schema)}>
            {panel.inputs.some((key) => alternativeOf(schema, key)) && either}
          </Panel>
        ))}
      {wanted === 'right' && examples}
    </div>
  )

  return (
    <div className={isNarrow ? 'panels narrow' : 'panels'} onKeyDownCapture={sendOnlyWithControl}>
      <button
        type="button"
        className="button quiet"
        aria-pressed={isNarrow}
        onClick={() => setNarrow(!isNarrow)}
      >
        <PanelRight /> Beside the image
      </button>
      {side('left')}
      {side('right')}
      <details className="more" open={isRestInUse}>
        <summary className="muted">More options ({rest.length})</summary>
        <div className="group">{rest.map(({ content }) => content)}</div>
      </details>
    </div>
  )
}

/** In a table, Enter is how one ends a cell. It must not start a run that is half planned. */
function sendOnlyWithControl(event: KeyboardEvent): void {
  if (event.key !== 'Enter' || event.repeat) return

  const { target } = event
  const isChord = event.ctrlKey || event.metaKey
  if (isChord || target instanceof HTMLInputElement) event.preventDefault()
  if (isChord) event.currentTarget.closest('form')?.requestSubmit()
}

/** The panel that has one of the `either` has them all. */
function holds({ inputs }: FormPanel, key: string, schema: Schema): boolean {
  if (!alternativeOf(schema, key)) return inputs.includes(key)
  return inputs.some((each) => alternativeOf(schema, each))
}

function inputsOf(panel: FormPanel, offered: Inputs, schema: Schema): Inputs {
  const own = offered.filter(({ name }) => holds(panel, name, schema))
  return own.toSorted((a, b) => panel.inputs.indexOf(a.name) - panel.inputs.indexOf(b.name))
}

function isGiven(key: string, schema: Schema, value: JsonObject): boolean {
  return value[key] !== undefined && value[key] !== asSchema(schema.properties?.[key]).default
}

function Panel(props: { panel: FormPanel; inputs: Inputs; children: ReactNode }) {
  const { panel, inputs, children } = props
  const { schema } = use(GroupContext)
  const { isOn, turn } = useSwitch(panel)
  if (inputs.length === 0) return null

  // The title, or the choice beside it, already names these.
  const isNamed = (key: string) => inputs.length === 1 || alternativeOf(schema, key) === key

  return (
    <section className="panel" aria-label={panel.title}>
      <div className="panel-title">
        {panel.hasSwitch ? (
          <label className="row">
            <input type="checkbox" checked={isOn} onChange={({ target }) => turn(target.checked)} />
            {panel.title}
          </label>
        ) : (
          panel.title
        )}
        {children}
      </div>
      {isOn &&
        inputs.map(({ name, content }) => (
          <div key={name} className={isNamed(name) ? 'panel-input named' : 'panel-input'}>
            {content}
          </div>
        ))}
    </section>
  )
}

/** What a panel held comes back when it is switched on again. */
function useSwitch({ inputs: keys, hasSwitch }: FormPanel) {
  const { schema, value, subject, replace } = use(GroupContext)
  const state = use(LabContext)
  const isInUse = keys.some((key) => isGiven(key, schema, value))
  const [wasTurnedOn, setTurnedOn] = useState(isInUse)
  const setAside = useRef<JsonObject>(undefined)

  function turn(on: boolean) {
    const entries = Object.entries(value)
    const others = Object.fromEntries(entries.filter(([key]) => !keys.includes(key)))
    setTurnedOn(on)

    if (on) return replace({ ...others, ...(setAside.current ?? filled()) })
    setAside.current = Object.fromEntries(entries.filter(([key]) => keys.includes(key)))
    replace(others)
  }

  function filled(): JsonObject {
    const fillIn = (key: string) =>
      state && fill(asSchema(schema.properties?.[key]), subject, state)
    return Object.fromEntries(keys.map((key) => [key, fillIn(key)]))
  }
  return { isOn: !hasSwitch || isInUse || wasTurnedOn, turn }
}
