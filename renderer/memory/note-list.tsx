import { useRef, useState } from 'react'
import { countedWithCommas } from '../../common/text/counted.ts'
import type { Listing } from '../../main/assistant/knowledge/memory/memory.ts'
import { api } from '../engine/api.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { NoteItem } from './note-item.tsx'
import { openNotes, useOpened } from './open-memory.ts'
import { useListing } from './use-listing.ts'
import { Warnings } from './warnings.tsx'

export function NoteList() {
  const query = useOpened((opened) => opened.query)
  const { listing, problem, mayHaveMore, refresh, showMore } = useListing(query)
  const search = useRef<HTMLInputElement>(null)

  /** The button that was pressed may be gone after a change. */
  function onChange() {
    refresh()
    search.current?.focus({ preventScroll: true })
  }

  return (
    <div className="stack">
      <input
        ref={search}
        className="field"
        aria-label="Search the notes"
        placeholder="Search the notes"
        value={query}
        onChange={(event) => openNotes(event.target.value)}
      />
      <Problem text={problem} />
      <Warnings texts={listing?.warning ? [listing.warning] : []} />

      <p className="muted small" role="status">
        {listing ? summaryOf(listing, query) : !problem && 'Reading the notebook…'}
      </p>
      <ul className="memory-list" aria-label="Notes">
        {listing?.notes.map((note) => (
          <NoteItem key={note.id} note={note} onChange={onChange} />
        ))}
      </ul>

      {mayHaveMore && (
        <button type="button" className="button" onClick={showMore}>
          Show more
        </button>
      )}
      {listing && !query && <OtherNamespaces others={listing.others} onChange={onChange} />}
    </div>
  )
}

function summaryOf({ notes, total }: Listing, query: string): string {
  if (total === 0) {
    return 'This lab has no notes yet. Send “Remember this: …” or /remember in the message box.'
  }
  if (!query.trim()) return `${countedWithCommas(total, 'note')}, newest first.`
  return notes.length > 0 ? 'Best match first.' : 'No note matches. Try other words.'
}

/** Where a lab's notes are found after its file has moved, or its namespace has changed. */
function OtherNamespaces({ others, onChange }: Pick<Listing, 'others'> & { onChange(): void }) {
  const [chosen, setChosen] = useState<string>()
  const { attempt, problem, dismiss } = useRequest()
  if (others.length === 0) return null

  function move(namespace: string) {
    if (chosen !== namespace) return setChosen(namespace)
    void attempt(() => api.memory.adopt({ namespace }).then(onChange))
  }

  return (
    <details className="small">
      <summary className="muted">Notes in other namespaces</summary>
      <ul className="memory-list">
        {others.map(({ name, notes }) => (
          <li key={name} className="row">
            <span className="grow">{name || 'The simulated lab'}</span>
            <button type="button" className="button" onClick={() => move(name)}>
              {chosen === name
                ? 'Yes, take them from there'
                : `Move ${countedWithCommas(notes, 'note')} here`}
            </button>
          </li>
        ))}
      </ul>
      <Problem text={problem} onDismiss={dismiss} />
    </details>
  )
}
