/** An instrument of another library's: how to reach it, and then what to take of it. */
import { LoaderCircle } from 'lucide-react'
import { useCallback, useMemo, useState } from 'react'
import type { JsonObject } from '../../common/json.ts'
import type { EntryEdit } from '../../main/lab/edit/edits.ts'
import { api } from '../engine/api.ts'
import { useEngine, useLab } from '../engine/state.ts'
import { SchemaForm } from '../forms/schema-form.tsx'
import { Problem } from '../ui/problem.tsx'
import { type Editing, keysOf, refusalOf } from './editing.ts'
import { FindingsForm } from './findings-form.tsx'
import {
  type Connection,
  fromLibraryFields,
  type Library,
  toLibraryFields,
  withLibraryFields,
} from './libraries.ts'
import { namedItems } from './named-items.ts'
import { accepting } from './options-schema.ts'
import { useFetched } from './use-fetched.ts'
import { useTrial } from './use-trial.ts'

type Props = Editing & {
  name: string
  driver: string
  library: Library
  schema: JsonObject
  /** Hears whether the findings are on screen. */
  onFound(isFound: boolean): void
}

export function LibraryForm(props: Props) {
  return props.entry ? <Existing {...props} /> : <Added {...props} />
}

/** Nothing is written until the instrument has connected, and the operator has seen what it has. */
function Added(props: Props) {
  const { file, name, driver, onFound } = props
  const trial = useTrial()
  const [tried, setTried] = useState<Connection>({ options: {}, python: file.python })
  const isBuiltIn = useLab().file === null
  const [dropsSimulator, setDropsSimulator] = useState(isBuiltIn)

  async function connect(connection: Connection) {
    const edit = entryEdit(props, connection)
    if (name === '') throw new Error('Give the instrument a name.')
    if (file.sections.instruments.some((entry) => entry.name === name)) {
      throw new Error(`The lab already has ${name}. Give this one another name.`)
    }

    setTried(connection)
    const candidate = { name, python: connection.python, value: { driver, ...connection.options } }
    await trial
      .begin(candidate)
      .catch((error) => Promise.reject(refusalOf(edit, { ...file, isChanged: false }, error)))
    onFound(true)
  }

  function back() {
    trial.end()
    onFound(false)
  }

  if (!trial.findings) {
    return (
      <ConnectionForm
        {...props}
        connection={tried}
        action="Connect"
        onSubmit={connect}
        progress={trial.progress}
      />
    )
  }

  const simulator = isBuiltIn && dropsSimulator ? file.sections.instruments : []
  const removals = simulator.map(
    (it): EntryEdit => ({ action: 'remove', section: 'instruments', name: it.name }),
  )
  return (
    <FindingsForm
      findings={trial.findings}
      readbacks={trial.readbacks}
      options={tried.options}
      sections={file.sections}
      isNew
      onSave={(options, rules) => saveAll(props, { ...tried, options }, [...rules, ...removals])}
      onConnection={back}
    >
      {isBuiltIn && (
        <label className="row">
          <input
            type="checkbox"
            checked={dropsSimulator}
            onChange={(event) => setDropsSimulator(event.target.checked)}
          />
          Remove the simulator
        </label>
      )}
    </FindingsForm>
  )
}

/** The lab has the connection, so what is shown is the lab's own. */
function Existing(props: Props) {
  const { file, name, entry } = props
  const { driver: _, ...options } = keysOf(entry)
  const connection = { options, python: file.python }
  const instrument = useLab().instruments.find((each) => each.name === name)
  const readbacks = useEngine((engine) => engine.readbacks)
  const [showsConnection, setShowsConnection] = useState(
    instrument?.offline !== null || file.isChanged,
  )
  const { value, problem } = useFetched(
    useCallback(() => api.setup.offers({ instrument: name }), [name]),
  )

  if (showsConnection || !instrument) {
    return (
      <ConnectionForm
        {...props}
        connection={connection}
        action="Save"
        onSubmit={(changed) => saveAll(props, changed, [])}
      />
    )
  }
  if (!value) return problem ? <Problem text={problem} /> : <p className="muted">Loading…</p>

  return (
    <FindingsForm
      findings={{ instrument, offers: value, remarks: [] }}
      readbacks={readbacks}
      options={options}
      sections={file.sections}
      onSave={(changed, rules) => saveAll(props, { ...connection, options: changed }, rules)}
      onConnection={() => setShowsConnection(true)}
    />
  )
}

function entryEdit({ editOf, name, driver }: Props, { options }: Connection): EntryEdit {
  return editOf(name, { driver, ...options })
}

function saveAll(
  props: Props,
  connection: Connection,
  others: readonly EntryEdit[],
): Promise<void> {
  const edits = [entryEdit(props, connection), ...others]
  return props.save({ action: 'several', edits, python: connection.python })
}

type ConnectionProps = Props & {
  connection: Connection
  action: string
  progress?: string | undefined
  onSubmit(connection: Connection): Promise<void>
}

function ConnectionForm(props: ConnectionProps) {
  const { schema: given, library, entry, connection, action, progress, onSubmit } = props
  const { schema, toForm, fromForm } = useMemo(
    () => namedItems(withLibraryFields(accepting(given, keysOf(entry)), library)),
    [given, entry, library],
  )

  return (
    <SchemaForm
      schema={schema}
      initial={toForm(toLibraryFields(connection))}
      actions={[{ label: action, run: (input) => onSubmit(fromLibraryFields(fromForm(input))) }]}
    >
      {progress && (
        <p className="status tone-busy trial-progress" role="status">
          <LoaderCircle /> {progress}
        </p>
      )}
    </SchemaForm>
  )
}
