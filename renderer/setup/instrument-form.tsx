import { useId, useMemo, useState } from 'react'
import type { JsonObject } from '../../common/json.ts'
import type { LabFile } from '../../main/server/setup/contract.ts'
import { api } from '../engine/api.ts'
import { useLab } from '../engine/state.ts'
import { SchemaForm } from '../forms/schema-form.tsx'
import { Problem } from '../ui/problem.tsx'
import { type Editing, keysOf, textOf } from './editing.ts'
import { LIBRARIES } from './libraries.ts'
import { LibraryForm } from './library-form.tsx'
import { namedItems } from './named-items.ts'
import { accepting, propertiesOf, without, withUpFront } from './options-schema.ts'
import { Labelled, TextInput } from './parts.tsx'
import { useFetched } from './use-fetched.ts'

const askDrivers = () => api.setup.drivers()
const askPorts = () => api.ports()

export function InstrumentForm(editing: Editing) {
  const { entry } = editing
  // The suggested name must not move on once the lab has taken it.
  const [file] = useState(editing.file)
  const { value: drivers, problem } = useFetched(askDrivers)
  const [typed, setTyped] = useState(entry?.name)
  const [driver, setDriver] = useState(textOf(keysOf(entry).driver))
  const [isFound, setFound] = useState(false)
  const { imager } = useLab().instruments.find((each) => each.name === entry?.name) ?? {}

  if (!drivers) return problem ? <Problem text={problem} /> : <p className="muted">Loading…</p>
  const schema = drivers.find((each) => each.name === driver)?.schema
  const library = LIBRARIES[driver]
  const name = typed ?? (library ? freeName(library.name, file) : '')
  const shared = { ...editing, name: name.trim(), driver }

  return (
    <>
      {!entry && driver === '' && <LibraryChoice onChoose={setDriver} />}
      {!entry && !isFound && (
        <>
          <DriverChoice
            drivers={drivers.map((each) => each.name)}
            value={driver}
            onChange={setDriver}
          />
          <TextInput
            label="Name"
            hint={`Its parameters and tools go by this name, as in ${name.trim() || 'stage'}.x.`}
            value={name}
            onChange={setTyped}
          />
        </>
      )}
      {entry && imager && (
        <p className="muted">
          If you change what could affect its images, its calibration is set aside until you change
          that back.
        </p>
      )}
      {schema && library && (
        <LibraryForm key={driver} {...shared} {...{ library, schema }} onFound={setFound} />
      )}
      {schema && !library && <Options key={driver} {...shared} schema={schema} />}
      {entry && !schema && (
        <p className="muted">This driver is your own. Change its options in the lab file.</p>
      )}
    </>
  )
}

function LibraryChoice({ onChoose }: { onChoose(driver: string): void }) {
  return (
    <div className="library-choice">
      {Object.entries(LIBRARIES).map(([driver, { title, about }]) => (
        <button key={driver} type="button" className="library" onClick={() => onChoose(driver)}>
          <strong>{title}</strong> <span className="muted small">{about}</span>
        </button>
      ))}
    </div>
  )
}

function DriverChoice(props: { drivers: string[]; value: string; onChange(driver: string): void }) {
  const { drivers, value, onChange } = props

  return (
    <Labelled label="Driver">
      {(id) => (
        <select
          id={id}
          className="field"
          value={value}
          onChange={(event) => onChange(event.target.value)}
        >
          <option value="">Choose…</option>
          {drivers.map((driver) => (
            <option key={driver}>{driver}</option>
          ))}
        </select>
      )}
    </Labelled>
  )
}

function freeName(usual: string, { inForce }: LabFile): string {
  const isTaken = (name: string) => inForce.instruments.some((entry) => entry.name === name)
  let name = usual
  for (let count = 2; isTaken(name); count++) name = `${usual}${count}`
  return name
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
    if (name === '') throw new Error('Give the instrument a name.')
    const port = isSerial ? { path: path.trim() || undefined } : {}
    return save(editOf(name, { driver, ...port, ...fromForm(options) }))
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
