import { useState } from 'react'
import type { Edit, Entry, Section } from '../../main/lab/edit/edits.ts'
import type { LabFile } from '../../main/server/setup/contract.ts'
import { api } from '../engine/api.ts'
import { useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { Reconnect } from '../instruments/connection.tsx'
import { Problem } from '../ui/problem.tsx'
import { type Editing, refusalOf } from './editing.ts'
import { FirstUse } from './first-use.tsx'
import { openSetup, useSetup } from './open-setup.ts'
import { FormHeading, Item, PageHeading } from './parts.tsx'
import { SECTIONS, standingOf } from './sections.ts'

type Props = { section: Section; file: LabFile; refresh(): Promise<void> }

/** An entry, and the state of the file in which the operator saw it. */
type Picked = { readonly entry: Entry; readonly revision: string }

/** One section of the lab file: its entries, or the form for one of them. */
export function SectionPage({ section, file, refresh }: Props) {
  const { add, about, empty, describe, Form } = SECTIONS[section]
  const lab = useLab()
  const isAdding = useSetup((setup) => setup.isAdding)
  const [changing, setChanging] = useState<Picked>()
  const [added, setAdded] = useState<string>()
  const picked = isAdding ? undefined : changing

  function back() {
    setChanging(undefined)
    openSetup(section)
  }

  const refusing = (edit: Edit) => (error: unknown) => Promise.reject(refusalOf(edit, file, error))

  // To add overwrites nothing, so it may follow the file. A change is bound to what was seen.
  const revision = picked?.revision ?? file.revision
  const editing: Editing = {
    entry: picked?.entry,
    file,
    editOf: (name, value) => {
      if (!picked) return { action: 'add', section, name, value }
      return { action: 'change', section, name: picked.entry.name, renameTo: name, value }
    },
    test: (edit, key) => api.setup.testModel({ revision, edit, key }).catch(refusing(edit)),
    async save(edit, key) {
      await api.setup.edit({ revision, edit, key }).catch(refusing(edit)).finally(refresh)
      setAdded(instrumentAddedBy(edit))
      back()
    },
  }

  if (isAdding || picked) {
    const title = picked ? `Change ${describe(picked.entry, lab).title}` : add
    return (
      <>
        <FormHeading title={title} onBack={back} />
        <Form key={title} {...editing} />
      </>
    )
  }

  const { entries, removed } = standingOf(section, file, lab)
  return (
    <>
      <PageHeading about={about} add={add} onAdd={() => openSetup(section, true)} />
      {added && <FirstUse name={added} />}
      {entries.length + removed.length === 0 && <p className="setup-empty muted">{empty}</p>}
      <ul className="setup-list">
        {entries.map(({ entry, note }) => (
          <Item key={revision + entry.name} {...describe(entry, lab)} note={note}>
            {section === 'instruments' && <Retry name={entry.name} />}
            <Actions
              onChange={() => setChanging({ entry, revision })}
              onRemove={() => editing.save({ action: 'remove', section, name: entry.name })}
            />
          </Item>
        ))}
        {removed.map((entry) => (
          <Item
            key={entry.name}
            {...describe(entry, lab)}
            note="Removed from the file, but still in force."
          />
        ))}
      </ul>
    </>
  )
}

function Retry({ name }: { name: string }) {
  const instrument = useLab().instruments.find((each) => each.name === name)
  return instrument?.offline ? <Reconnect instrument={instrument} /> : null
}

function instrumentAddedBy(edit: Edit): string | undefined {
  const main = edit.action === 'several' ? edit.edits[0] : edit
  return main?.action === 'add' && main.section === 'instruments' ? main.name : undefined
}

/** Removing asks first: a limit that is gone guards nothing. */
function Actions({ onChange, onRemove }: { onChange(): void; onRemove(): Promise<void> }) {
  const [isAsking, setAsking] = useState(false)
  const { attempt, pending, problem, dismiss } = useRequest()

  return (
    <>
      <button
        type="button"
        className={isAsking ? 'button stop' : 'button'}
        aria-disabled={pending}
        onClick={isAsking ? () => pending || attempt(onRemove) : onChange}
      >
        {isAsking ? 'Remove it' : 'Change'}
      </button>
      <button type="button" className="button" onClick={() => setAsking(!isAsking)}>
        {isAsking ? 'Keep it' : 'Remove'}
      </button>
      <Problem text={problem} onDismiss={dismiss} />
    </>
  )
}
