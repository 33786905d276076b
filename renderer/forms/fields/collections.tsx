import type { FieldProps } from '@rjsf/utils'
import { Plus, X } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Named } from '../../../common/form-hints.ts'
import { asObject } from '../../../common/json.ts'
import { entrySchema, fill, withEntry, withItem } from '../schema/fill.ts'
import { asSchema, type Draft, hintOf } from '../schema/shape.ts'
import { namesFor } from '../schema/subject.ts'
import { GroupContext, useField } from './context.ts'
import { Part } from './part.tsx'

/** A longer list, such as the sites of a survey, is summed up instead of being shown. */
const MOST_SHOWN = 50

export function ListField(props: FieldProps) {
  const { schema } = props
  const { state, subject, value, set, label } = useField(props)
  const items: readonly Draft[] = Array.isArray(value) ? value : []

  // What was half typed in one item must not pass to the item that takes its place.
  const [removals, setRemovals] = useState(0)

  function remove(index: number) {
    setRemovals(removals + 1)
    set(items.toSpliced(index, 1).map((item) => item ?? null))
  }

  return (
    <div className="collection">
      {items.slice(0, MOST_SHOWN).map((item, index) => (
        <Item
          key={`${removals} ${index}`}
          name={`${label} ${index + 1}`}
          onRemove={items.length > (schema.minItems ?? 0) ? () => remove(index) : undefined}
        >
          <Part
            of={props}
            at={index}
            schema={asSchema(schema.items)}
            value={item ?? undefined}
            name={`${label} ${index + 1}`}
          />
        </Item>
      ))}
      {items.length > MOST_SHOWN && <p className="muted">And {items.length - MOST_SHOWN} more.</p>}
      {items.length < Math.min(schema.maxItems ?? MOST_SHOWN, MOST_SHOWN) && (
        <Add to={label} onClick={() => set(withItem(schema, items, subject, state))} />
      )}
    </div>
  )
}

/** A value for each of several parameters. */
export function RecordField(props: FieldProps) {
  const { schema } = props
  const { state, subject, group, value, set, label } = useField(props)
  const record = asObject(value)
  const entries = Object.entries(record)
  const names = namesFor(hintOf(schema).names as Named, subject, state)
  const unused = names.filter((each) => !(each in record))

  function rename(index: number, parameter: string) {
    const filled = fill(entrySchema(schema, parameter, state), { ...subject, parameter }, state)
    set(Object.fromEntries(entries.with(index, [parameter, filled ?? null])))
  }

  // A blank value stays in the record, to be asked for, and doesn't take its entry with it.
  const keeping: FieldProps = {
    ...props,
    onChange: (changed, ...rest) => props.onChange(changed ?? null, ...rest),
  }

  return (
    <div className="collection">
      {entries.map(([parameter, entry], index) => (
        <Item
          key={index}
          name={`${label} ${index + 1}`}
          onRemove={() => set(Object.fromEntries(entries.toSpliced(index, 1)))}
        >
          <select
            className="field"
            aria-label={`${label} ${index + 1}`}
            value={parameter}
            onChange={(event) => rename(index, event.target.value)}
          >
            {[...new Set([...names, parameter])].map((each) => (
              <option key={each} disabled={each !== parameter && each in record}>
                {each}
              </option>
            ))}
          </select>
          <GroupContext key={parameter} value={{ ...group, subject: { ...subject, parameter } }}>
            <Part
              of={keeping}
              at={parameter}
              schema={entrySchema(schema, parameter, state)}
              value={entry ?? undefined}
              name={parameter}
            />
          </GroupContext>
        </Item>
      ))}
      {unused.length > 0 && (
        <Add to={label} onClick={() => set(withEntry(schema, record, subject, state))} />
      )}
    </div>
  )
}

function Item(props: { name: string; onRemove?: () => void; children: ReactNode }) {
  return (
    <div className="item">
      <div className="stack grow">{props.children}</div>
      {props.onRemove && (
        <button
          type="button"
          className="button quiet"
          aria-label={`Remove ${props.name}`}
          onClick={props.onRemove}
        >
          <X />
        </button>
      )}
    </div>
  )
}

function Add({ to, onClick }: { to: string; onClick(): void }) {
  return (
    <button type="button" className="button quiet" aria-label={`Add to ${to}`} onClick={onClick}>
      <Plus /> Add
    </button>
  )
}
