import { ArchiveRestore, Pencil, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import type { Note } from '../../main/assistant/knowledge/memory/note-index.ts'
import { api } from '../engine/api.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { moment } from '../ui/wording.ts'
import { NoteLink } from './note-link.tsx'

const focus = (element: HTMLElement | null) => element?.focus()

export function NoteItem({ note, onChange }: { note: Note; onChange(): void }) {
  const { id, text, supersededBy } = note
  const [doing, setDoing] = useState<'editing' | 'deleting'>()
  const [draft, setDraft] = useState(text)
  const { attempt, problem, dismiss } = useRequest()

  function finish() {
    setDoing(undefined)
    onChange()
  }

  function edit() {
    setDraft(text)
    setDoing('editing')
  }

  const change = (work: () => Promise<void>) => () => attempt(() => work().then(finish))

  return (
    <li className="stack" aria-label={`Note ${id}`}>
      {doing === 'editing' ? (
        <textarea
          ref={focus}
          className="field"
          aria-label="Text"
          value={draft}
          onChange={(event) => setDraft(event.target.value)}
        />
      ) : (
        <p className={supersededBy ? 'note-text muted' : 'note-text'}>{text}</p>
      )}

      <div className="row">
        <Facts note={note} />
        {doing === 'editing' && (
          <button
            type="button"
            className="button primary"
            onClick={change(() => api.memory.edit({ id, text: draft }))}
          >
            Save
          </button>
        )}
        {doing === 'deleting' && (
          <button
            ref={focus}
            type="button"
            className="button"
            onClick={change(() => api.memory.delete({ id }))}
          >
            Delete for good
          </button>
        )}
        {doing ? (
          <button type="button" className="button quiet" onClick={finish}>
            Cancel
          </button>
        ) : (
          <Actions
            onRestore={supersededBy ? change(() => api.memory.restore({ id })) : undefined}
            onEdit={edit}
            onDelete={() => setDoing('deleting')}
          />
        )}
      </div>
      <Problem text={problem} onDismiss={dismiss} />
    </li>
  )
}

function Facts({ note: { id, at, keywords, links, supersededBy } }: { note: Note }) {
  return (
    <p className="note-facts grow muted small">
      <span>#{id}</span>
      <span>{moment(at)}</span>
      {supersededBy && (
        <span>
          Superseded by <NoteLink id={supersededBy} />
        </span>
      )}
      {links.map((link) => (
        <span key={link}>
          See <NoteLink id={link} />
        </span>
      ))}
      {keywords.length > 0 && <span>{keywords.join(', ')}</span>}
    </p>
  )
}

type ActionsProps = { onRestore?: () => void; onEdit(): void; onDelete(): void }

function Actions({ onRestore, onEdit, onDelete }: ActionsProps) {
  return (
    <>
      {onRestore && (
        <Action name="Restore" onClick={onRestore}>
          <ArchiveRestore />
        </Action>
      )}
      <Action name="Edit" onClick={onEdit}>
        <Pencil />
      </Action>
      <Action name="Delete" onClick={onDelete}>
        <Trash2 />
      </Action>
    </>
  )
}

function Action(props: { name: string; onClick(): void; children: ReactNode }) {
  const { name, ...rest } = props
  return <button type="button" className="button quiet" aria-label={name} title={name} {...rest} />
}
