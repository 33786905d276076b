import { useState } from 'react'
import { useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { axisTitle } from '../ui/wording.ts'
import { type Editing, textOf } from './editing.ts'
import { safeValueOf } from './entry-values.ts'
import { Form, Labelled } from './parts.tsx'
import { SafeValueInput } from './rule-inputs.tsx'

export function SafeValueForm({ entry, editOf, save }: Editing) {
  const settable = useLab().instruments.flatMap(({ parameters }) =>
    parameters.filter((it) => it.writable),
  )
  const [name, setName] = useState(entry?.name ?? '')
  const [value, setValue] = useState(textOf(entry?.value))
  const parameter = settable.find(({ id }) => id === name)

  async function submit() {
    if (!parameter || value === '') throw new Error('Choose a parameter, and its safe value.')
    await save(editOf(name, safeValueOf(value, parameter)))
  }

  function choose(id: string) {
    setName(id)
    setValue('')
  }

  return (
    <Form request={useRequest()} action="Save" onSubmit={submit}>
      <Labelled label="Parameter">
        {(id) => (
          <select
            id={id}
            className="field"
            value={name}
            onChange={(event) => choose(event.target.value)}
          >
            <option value="">Choose…</option>
            {settable.map((each) => (
              <option key={each.id} value={each.id}>
                {each.id}
              </option>
            ))}
          </select>
        )}
      </Labelled>
      {parameter && (
        <Labelled
          label={axisTitle('Safe value', parameter.kind === 'number' ? parameter.unit : '')}
        >
          {(id) => <SafeValueInput {...{ id, parameter, value }} onChange={setValue} />}
        </Labelled>
      )}
    </Form>
  )
}
