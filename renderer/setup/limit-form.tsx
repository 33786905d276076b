import { useId, useState } from 'react'
import { asObject, isJsonObject } from '../../common/json.ts'
import type { LabDescription } from '../../main/lab/description.ts'
import { useEngine, useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { axisTitle, withSymbols } from '../ui/wording.ts'
import { type Editing, textOf } from './editing.ts'
import { limitsOf } from './entry-values.ts'
import { Form, TextInput } from './parts.tsx'
import { LimitsFromHere } from './rule-inputs.tsx'

export function LimitForm({ entry, editOf, save }: Editing) {
  const lab = useLab()
  const written = Array.isArray(entry?.value) ? entry.value : []
  const [name, setName] = useState(entry?.name ?? '')
  const [low, setLow] = useState(textOf(written[0]))
  const [high, setHigh] = useState(textOf(written[1]))
  const names = useId()

  const parameter = numberParameter(lab, name.trim())
  const reading = useEngine((engine) => engine.readbacks[name.trim()])
  const unit = parameter?.unit ?? ''
  const present =
    parameter?.limits && withSymbols(`Now ${parameter.limits.join(' to ')} ${parameter.unit}.`)

  const submit = () => save(editOf(name.trim(), limitsOf(low, high)))

  return (
    <Form request={useRequest()} action="Save" onSubmit={submit}>
      <TextInput
        label="Parameter"
        hint="A parameter that can be set, or a tool's argument."
        placeholder={limitable(lab)[0]}
        list={names}
        required
        value={name}
        onChange={setName}
      />
      <datalist id={names}>
        {limitable(lab).map((each) => (
          <option key={each} value={each} />
        ))}
      </datalist>
      <TextInput label={axisTitle('Low', unit)} value={low} onChange={setLow} />
      <TextInput label={axisTitle('High', unit)} hint={present} value={high} onChange={setHigh} />
      {parameter && (
        <LimitsFromHere
          {...{ parameter, reading }}
          onChange={(ends) => {
            setLow(ends.low ?? low)
            setHigh(ends.high ?? high)
          }}
        />
      )}
    </Form>
  )
}

export function numberParameter({ instruments }: LabDescription, id: string) {
  const parameters = instruments.flatMap((instrument) => instrument.parameters)
  return parameters.filter((each) => each.kind === 'number').find((each) => each.id === id)
}

function limitable({ instruments, tools }: LabDescription): string[] {
  const parameters = instruments
    .flatMap((instrument) => instrument.parameters)
    .filter(({ kind, writable }) => kind === 'number' && writable)

  const acts = tools.filter(({ name, effect }) => effect === 'act' && !name.endsWith('.set'))
  const numbers = acts.flatMap(({ name, schema: { properties } }) =>
    Object.entries(asObject(properties))
      .filter(([, input]) => isJsonObject(input) && /number|integer/.test(String(input.type)))
      .map(([key]) => `${name}.${key}`),
  )
  return [...parameters.map(({ id }) => id), ...numbers]
}
