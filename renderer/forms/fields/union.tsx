import type { FieldProps } from '@rjsf/utils'
import { useState } from 'react'
import { asObject } from '../../../common/json.ts'
import { fill } from '../schema/fill.ts'
import {
  choicesOf,
  type Draft,
  hasShape,
  hintOf,
  kindOf,
  membersOf,
  propertiesOf,
  type Schema,
} from '../schema/shape.ts'
import { useField } from './context.ts'
import { Part } from './part.tsx'
import { wordFor } from './plain.tsx'

const NONE = -1

/** First which of several things it is, then that thing. */
export function UnionField(props: FieldProps) {
  const { schema, name } = props
  const { state, subject, group, value, set, control, label } = useField(props)
  const required = Boolean(props.required || hintOf(group.schema).either?.includes(name))
  const members = leavesOf(schema)

  // A blank number already means "none".
  const startsBlank = members[0] !== undefined && kindOf(members[0]) === 'number'
  const offersNone = !required && !startsBlank
  const [picked, setPicked] = useState(offersNone ? NONE : 0)

  const isBlank = value === undefined || value === null
  const fits = members.map((member) => isBlank || hasShape(member, value))
  const index = isBlank || fits[picked] ? picked : fits.indexOf(true)
  const member = members[index]

  function pick(next: number) {
    const chosen = members[next]
    const staysBlank = !chosen || (kindOf(chosen) === 'number' && !required)
    setPicked(next)
    set(staysBlank ? undefined : fill(chosen, subject, state))
  }

  const usual = schema.default as Draft
  return (
    <div className={startsBlank ? 'union inline' : 'union'}>
      <select
        {...control}
        aria-label={`${label}: kind`}
        value={index}
        onChange={(event) => pick(Number(event.target.value))}
      >
        {offersNone && <option value={NONE}>{usual ? wordFor(usual) : 'None'}</option>}
        {members.map((each, at) => (
          <option key={JSON.stringify(each)} value={at}>
            {nameOf(each)}
          </option>
        ))}
      </select>

      {member && !isFixed(member) && (
        <Part
          key={index}
          of={props}
          schema={member}
          value={value}
          name={label}
          required={required || kindOf(member) !== 'number'}
        />
      )}
    </div>
  )
}

function leavesOf(schema: Schema): Schema[] {
  return membersOf(schema).flatMap((each) => (kindOf(each) === 'union' ? leavesOf(each) : [each]))
}

/** Choosing it says all there is to say. */
function isFixed(member: Schema): boolean {
  const isSingle = kindOf(member) === 'choice' && choicesOf(member).length === 1
  return isSingle || (kindOf(member) === 'switch' && hintOf(member).start !== undefined)
}

function nameOf(member: Schema): string {
  const tag = propertiesOf(member).find(([, property]) => 'const' in property)?.[1].const
  const given = hintOf(member).label ?? member.title ?? tag
  if (given !== undefined) return String(given)

  const kind = kindOf(member)
  if (kind === 'choice') return choicesOf(member).map(wordFor).join(', ')
  if (kind === 'group') return Object.keys(asObject(member.properties)).join(', ')
  return (
    { number: 'A number', text: 'Text', switch: 'Yes or no', list: 'A list' }[kind as string] ??
    'JSON'
  )
}
