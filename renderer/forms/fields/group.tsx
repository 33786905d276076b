import getDefaultRegistry from '@rjsf/core/lib/getDefaultRegistry.js'
import type { FieldProps, ObjectFieldTemplateProps } from '@rjsf/utils'
import { use, useState } from 'react'
import { asObject, type JsonObject } from '../../../common/json.ts'
import { Segmented } from '../../ui/segmented.tsx'
import { fill } from '../schema/fill.ts'
import { alternativeOf, asSchema, hintOf, propertiesOf } from '../schema/shape.ts'
import { narrow } from '../schema/subject.ts'
import { GroupContext, LabContext, useField } from './context.ts'
import { Panels } from './panels.tsx'

const { ObjectField } = getDefaultRegistry().fields

/** So few optional inputs are not worth a fold. */
const FEW = 2

/** An optional group that has required inputs is switched on before it is filled in. */
export function GroupField(props: FieldProps) {
  const { schema, name, required, fieldPathId } = props
  const { state, subject, group, value, set, label } = useField(props)
  const isChosen = hintOf(group.schema).either?.includes(name)
  const isRoot = fieldPathId.path.length === 0
  const hasSwitch = !required && !isChosen && !isRoot && Boolean(schema.required?.length)
  const inputs = asObject(value)

  return (
    <GroupContext
      value={{ schema, value: inputs, subject: narrow(subject, schema, inputs), replace: set }}
    >
      {hasSwitch && (
        <input
          type="checkbox"
          aria-label={label}
          checked={value !== undefined}
          onChange={(event) => set(event.target.checked ? fill(schema, subject, state) : undefined)}
        />
      )}
      {ObjectField && (!hasSwitch || value !== undefined) && <ObjectField {...props} />}
    </GroupContext>
  )
}

/** What must be given comes first, and the rest is folded away unless it holds something. */
export function GroupTemplate({ properties, fieldPathId }: ObjectFieldTemplateProps) {
  const { schema, value } = use(GroupContext)
  const { either = [], panels } = hintOf(schema)
  const [chosen, setChosen] = useState(either.find((key) => key in value) ?? either[0])
  const [givenAtFirst] = useState(() => Object.keys(value))

  const isUpFront = (key: string) =>
    schema.required?.includes(key) ||
    alternativeOf(schema, key) ||
    givenAtFirst.includes(key) ||
    hintOf(asSchema(schema.properties?.[key])).upFront

  const offered = properties.filter(
    ({ name }) => (alternativeOf(schema, name) ?? chosen) === chosen,
  )
  const choice = chosen && <Either chosen={chosen} onChoose={setChosen} />
  const examples = <Examples onPick={(input) => setChosen(either.find((key) => key in input))} />
  if (panels) return <Panels offered={offered} either={choice} examples={examples} />

  const leader = offered.find(({ name }) => alternativeOf(schema, name))?.name
  const optional = offered.filter(({ name }) => !isUpFront(name))
  const folded = optional.length > FEW && optional.length < offered.length ? optional : []
  const isCompact = fieldPathId.path.length > 0 && propertiesOf(schema).every(isShort)

  return (
    <div className={isCompact ? 'group compact' : 'group'}>
      {examples}
      {offered
        .filter((property) => !folded.includes(property))
        .map(({ name, content }) => (
          <div key={name === leader ? either.join() : name} className="stack">
            {name === leader && choice}
            {content}
          </div>
        ))}

      {folded.length > 0 && (
        <details className="more">
          <summary className="muted">More options ({folded.length})</summary>
          <div className="group">{folded.map(({ content }) => content)}</div>
        </details>
      )}
    </div>
  )
}

function Examples({ onPick }: { onPick(input: JsonObject): void }) {
  const { schema, replace } = use(GroupContext)
  const { examples } = hintOf(schema)
  if (!examples) return null

  function pick(input: JsonObject) {
    onPick(input)
    replace(input)
  }

  return (
    <fieldset className="input" aria-label="Examples">
      <span className="input-label">Examples</span>
      <div className="input-control examples">
        {examples.map(({ label, about, input }) => (
          <button key={label} type="button" className="button" onClick={() => pick(input)}>
            {label} <span className="muted small">{about}</span>
          </button>
        ))}
      </div>
    </fieldset>
  )
}

function isShort([, property]: ReturnType<typeof propertiesOf>[number]): boolean {
  return property.type === 'number' && !property.description
}

function Either({ chosen, onChoose }: { chosen: string; onChoose(key: string): void }) {
  const { schema, value, subject, replace } = use(GroupContext)
  const state = use(LabContext)
  const { either = [] } = hintOf(schema)

  function choose(key: string) {
    const others = Object.entries(value).filter(([each]) => !alternativeOf(schema, each))
    const own = propertiesOf(schema).filter(([each]) => alternativeOf(schema, each) === key)
    const filled = own.map(([each, part]) => [each, state ? fill(part, subject, state) : undefined])
    onChoose(key)
    replace(Object.fromEntries([...others, ...filled]))
  }

  return <Segmented label={either.join(' or ')} options={either} value={chosen} onChange={choose} />
}
