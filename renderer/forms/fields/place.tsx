import type { FieldProps } from '@rjsf/utils'
import { useId, useRef } from 'react'
import { asObject } from '../../../common/json.ts'
import { describePosition } from '../../map/use-positions.ts'
import { fill } from '../schema/fill.ts'
import { asSchema, membersOf } from '../schema/shape.ts'
import { useField } from './context.ts'
import { Part } from './part.tsx'

/** A place with a name. The name of a saved position is that position, and takes no coordinates. */
export function PlaceField(props: FieldProps) {
  const { state, subject, value, set, control } = useField(props)
  const { positions } = state
  const list = useId()
  const whole = asSchema(membersOf(props.schema)[0])
  const { name: _, ...properties } = whole.properties ?? {}

  const isPosition = typeof value === 'string'
  const { name = isPosition ? value : '', ...coordinates } = asObject(value)
  const positionOf = (text: string) =>
    positions.find((each) => each.name.toLowerCase() === text.trim().toLowerCase())
  const position = isPosition ? positionOf(value) : undefined

  // On the way to "home 2" the name is "home", which must not cost what was typed below it.
  const setAside = useRef(asObject(fill(whole, subject, state)))

  function rename(text: string) {
    if (!isPosition) setAside.current = coordinates
    set(positionOf(text) ? text : { ...setAside.current, name: text || undefined })
  }

  return (
    <div className="group">
      <div className="input">
        <label className="input-label" htmlFor={control.id}>
          Name
        </label>
        <div className="input-control">
          <input
            {...control}
            list={list}
            autoComplete="off"
            placeholder={positions[0] && `Any, or a named position such as ${positions[0].name}`}
            value={String(name)}
            onChange={(event) => rename(event.target.value)}
          />
          <datalist id={list}>
            {positions.map((each) => (
              <option key={each.name} value={each.name} />
            ))}
          </datalist>
          {position && (
            <p className="about muted small figures">
              {position.problem ??
                `The named position: ${describePosition(position, subject.imager)}`}
            </p>
          )}
        </div>
      </div>
      {!isPosition && (
        <Part of={props} schema={{ ...whole, properties }} value={value} name="Coordinates" />
      )}
    </div>
  )
}
