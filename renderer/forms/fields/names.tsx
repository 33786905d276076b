/** Drop-downs of what the lab has: imagers, parameters, channels, tools and frames. */
import type { FieldProps } from '@rjsf/utils'
import { useState } from 'react'
import type { Named } from '../../../common/form-hints.ts'
import { asObject } from '../../../common/json.ts'
import { moment } from '../../ui/wording.ts'
import { withName } from '../schema/fill.ts'
import { hintOf } from '../schema/shape.ts'
import { namesFor } from '../schema/subject.ts'
import { useField } from './context.ts'
import { TextField } from './plain.tsx'

const MOST_FRAMES = 100
const FILE = 'file'

export function NameField(props: FieldProps) {
  const { schema, name: key, required } = props
  const { state, subject, group, value, set, control } = useField(props)
  const kind = hintOf(schema).names as Named
  const given = typeof value === 'string' ? [value] : []
  const derived = kind === 'reading' ? Object.keys(asObject(group.value.derive)) : []
  const known = [...derived, ...namesFor(kind, subject, state)]
  if (kind === 'channel' && known.length === 0) return <TextField {...props} />

  function choose(name: string | undefined) {
    if (kind !== 'axis' && kind !== 'focus') return set(name)
    group.replace(withName(group.schema, { ...group.value, [key]: name }, group.subject, state))
  }

  const blank = kind === 'channel' ? 'Default' : 'None'
  return (
    <select
      {...control}
      value={given[0] ?? ''}
      onChange={(event) => choose(event.target.value || undefined)}
    >
      {!required && <option value="">{blank}</option>}
      {required && !value && <option value="">{known[0] ? 'Choose…' : 'This lab has none'}</option>}
      {[...new Set([...known, ...given])].map((name) => (
        <option key={name}>{name}</option>
      ))}
    </select>
  )
}

export function ImageField(props: FieldProps) {
  const { schema, required } = props
  const { state, value, set, control, label } = useField(props)
  const [wantsFile, setWantsFile] = useState(false)
  const takesFiles = hintOf(schema).names === 'image'
  const isFile = typeof value === 'string' || (takesFiles && (wantsFile || !state.frames[0]))

  const listed = state.frames.slice(0, MOST_FRAMES)
  const isUnlisted = typeof value === 'number' && !listed.some(({ id }) => id === value)

  function choose(choice: string) {
    setWantsFile(choice === FILE)
    set(Number(choice) || undefined)
  }

  return (
    <div className="stack">
      <select
        {...control}
        value={isFile ? FILE : String(value ?? '')}
        onChange={(event) => choose(event.target.value)}
      >
        {!(required && value) && <option value="">{required ? 'Choose…' : 'None'}</option>}
        {isUnlisted && <option value={value}>Frame {value}</option>}
        {listed.map(({ id, source, at }) => (
          <option key={id} value={id}>
            Frame {id} · {source} · {moment(at)}
          </option>
        ))}
        {takesFiles && <option value={FILE}>A file…</option>}
      </select>

      {isFile && (
        <input
          className="field"
          aria-label={`${label} file`}
          placeholder="Its path on the engine's computer"
          value={String(value ?? '')}
          onChange={(event) => {
            setWantsFile(true)
            set(event.target.value || undefined)
          }}
        />
      )}
    </div>
  )
}
