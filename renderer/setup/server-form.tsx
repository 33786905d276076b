import { useState } from 'react'
import { form } from '../../common/form-hints.ts'
import type { JsonObject } from '../../common/json.ts'
import { useRequest } from '../engine/use-request.ts'
import { SchemaForm } from '../forms/schema-form.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { type Editing, keysOf } from './editing.ts'
import { Form, Labelled, TextInput } from './parts.tsx'

const WAYS = ['Start a program', 'Reach an address', 'Paste JSON'] as const

const SECRETS = `Write a secret as \${NAME}, to read it from the environment.`
const shownAs = (label: string) => form({ label, upFront: true })

const PROGRAM = {
  type: 'object',
  required: ['command'],
  properties: {
    command: { type: 'string', description: 'The program alone, such as python3.' },
    args: { type: 'array', items: { type: 'string' }, ...shownAs('Arguments') },
    env: {
      type: 'object',
      description: `As {"MODE": "sim"}. ${SECRETS}`,
      ...shownAs('Environment'),
    },
    cwd: { type: 'string', description: 'The folder in which it starts.', ...shownAs('Folder') },
  },
}

const ADDRESS = {
  type: 'object',
  required: ['url'],
  properties: {
    url: {
      type: 'string',
      description: 'Such as http://127.0.0.1:8050/mcp.',
      ...shownAs('Address'),
    },
    headers: { type: 'object', description: `As {"Authorization": "…"}. ${SECRETS}` },
  },
}

export function ServerForm(editing: Editing) {
  const { entry, editOf, save } = editing
  const written = keysOf(entry)
  const [way, setWay] = useState<(typeof WAYS)[number]>(WAYS[written.url ? 1 : 0])
  const [name, setName] = useState(entry?.name ?? '')

  function submit(options: JsonObject) {
    if (name.trim() === '') throw new Error('Give the server a name.')
    return save(editOf(name.trim(), options))
  }

  return (
    <>
      {!entry && <Segmented label="How to add it" options={WAYS} value={way} onChange={setWay} />}
      {way === 'Paste JSON' ? (
        <PasteForm {...editing} />
      ) : (
        <>
          {!entry && <TextInput label="Name" value={name} onChange={setName} />}
          <SchemaForm
            key={way}
            schema={way === 'Start a program' ? PROGRAM : ADDRESS}
            initial={written}
            actions={[{ label: 'Save', run: submit }]}
          />
        </>
      )}
    </>
  )
}

function PasteForm({ save }: Editing) {
  const [text, setText] = useState('')

  return (
    <Form request={useRequest()} action="Save" onSubmit={() => save({ action: 'paste', text })}>
      <Labelled label="JSON" hint={`From another client's settings. ${SECRETS}`}>
        {(id) => (
          <textarea
            id={id}
            className="field pasted"
            rows={9}
            required
            spellCheck={false}
            placeholder={
              '{ "mcpServers": { "rig": { "command": "python3", "args": ["rig.py"] } } }'
            }
            value={text}
            onChange={(event) => setText(event.target.value)}
          />
        )}
      </Labelled>
    </Form>
  )
}
