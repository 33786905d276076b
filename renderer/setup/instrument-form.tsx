import { useId, useMemo, useState } from 'react'
import type { JsonObject } from '../../common/json.ts'
import { api } from '../engine/api.ts'
import { useLab } from '../engine/state.ts'
import { SchemaForm } from '../forms/schema-form.tsx'
import { Problem } from '../ui/problem.tsx'
import { type Editing, keysOf, textOf } from './editing.ts'
import { namedItems } from './named-items.ts'
import { accepting, propertiesOf, without, withUpFront } from './options-schema.ts'
import { Labelled, TextInput } from './parts.tsx'
import { useFetched } from './use-fetched.ts'

const askDrivers = () => api.setup.drivers()
const askPorts = () => api.ports()

export function InstrumentForm(editing: Editing) {
  const { entry } = editing
  const { value: drivers, problem } = useFetched(askDrivers)
  const [name, setName] = useState(entry?.name ?? '')
  const [driver, setDriver] = useState(textOf(keysOf(entry).driver))
  const { imager } = useLab().instruments.find((each) => each.name === entry?.name) ?? {}

  if (!drivers) return problem ? <Problem text={problem} /> : <p className="muted">Loading…</p>
  const schema = drivers.find((each) => each.name === driver)?.schema

  return (
    <>
      {!entry && (
        <>
          <TextInput
            label="Name"
            hint="Its parameters and tools go by this name, as in stage.x."
            value={name}
            onChange={setName}
          />
          <Labelled label="Driver">
            {(id) => (
              <select
                id={id}
                className="field"
                value={driver}
                onChange={(event) => setDriver(event.target.value)}
              >
                <option value="">Choose…</option>
                {drivers.map((each) => (
                  <option key={each.name}>{each.name}</option>
                ))}
              </select>
            )}
          </Labelled>
        </>
      )}
      {entry && imager && (
        <p className="muted">
          If you change what could affect its images, its calibration is set aside until you change
          that back.
        </p>
      )}
      {schema && <Options key={driver} {...editing} {...{ name, driver, schema }} />}
      {entry && !schema && (
        <p className="muted">This driver is your own. Change its options in the lab file.</p>
      )}
    </>
  )
}

type Props = Editing & { name: string; driver: string; schema: JsonObject }

function Options({ entry, editOf, save, name, driver, schema: given }: Props) {
  const { driver: _, ...written } = keysOf(entry)
  const isSerial = 'baud' in propertiesOf(given)
  const [path, setPath] = useState(textOf(written.path))

  const { schema, toForm, fromForm } = useMemo(() => {
    const wide = accepting(given, keysOf(entry))
    return namedItems(isSerial ? withUpFront(without(wide, 'path'), ['baud']) : wide)
  }, [given, entry, isSerial])

  function submit(options: JsonObject) {
    if (name.trim() === '') throw new Error('Give the instrument a name.')
    const port = isSerial ? { path: path.trim() || undefined } : {}
    return save(editOf(name.trim(), { driver, ...port, ...fromForm(options) }))
  }

  const { path: _path, ...others } = written
  return (
    <>
      {isSerial && <PortInput value={path} onChange={setPath} />}
      <SchemaForm
        schema={schema}
        initial={toForm(isSerial ? others : written)}
        actions={[{ label: 'Save', run: submit }]}
      />
    </>
  )
}

function PortInput(input: { value: string; onChange(path: string): void }) {
  const ports = useFetched(askPorts).value?.filter(({ path }) => path)
  const list = useId()
  const found = ports?.length
    ? `Found: ${ports.map(({ path }) => path).join(', ')}.`
    : 'None was found. Plug the device in, or type its port.'

  return (
    <>
      <TextInput label="Serial port" hint={ports && found} list={list} {...input} />
      <datalist id={list}>
        {ports?.map(({ path, manufacturer, instruments }) => (
          <option key={path} value={path ?? ''}>
            {instruments.length > 0 ? `In use by ${instruments.join(', ')}` : manufacturer}
          </option>
        ))}
      </datalist>
    </>
  )
}
