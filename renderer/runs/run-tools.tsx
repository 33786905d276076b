import { Repeat, StickyNote } from 'lucide-react'
import { type FormEvent, type KeyboardEvent, useRef } from 'react'
import { asObject } from '../../common/json.ts'
import type { Run } from '../../main/store/records.ts'
import { forgetTyped, noteField, useTyped } from '../composer/draft.ts'
import { api } from '../engine/api.ts'
import { goBackToStart } from '../engine/move-to.ts'
import { useCanOperate, useLab } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { openForm } from '../forms/open-form.ts'
import { useCommands } from '../palette/commands.ts'
import { VIEWS, type View } from '../timeline/entries.ts'
import { Problem } from '../ui/problem.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { isManual, isUnderWay } from './run-kinds.ts'

type Props = { run: Run; view: View; onView(view: View): void }

/** Chooses what the timeline shows, and takes the operator's notes. */
export function RunTools({ run, view, onView }: Props) {
  const canOperate = useCanOperate()
  const [note, setNote] = useTyped(noteField(run.id))
  const { attempt, problem, dismiss } = useRequest()
  const opener = useRef<HTMLButtonElement>(null)

  const hasForm =
    useLab().workflows.some(({ name }) => name === run.workflow) && run.policy.ledBy !== 'model'

  const again = () => openForm(run.workflow, asObject(run.input))
  const write = () => setNote(note ?? '')
  const goBack = () => attempt(() => goBackToStart(run.id))
  const writing = { id: 'run.note', title: 'Add a note to this run', group: 'Runs', run: write }
  const goingBack = { id: 'run.back', title: 'Back to the start', group: 'Runs', run: goBack }
  const canGoBack = !isUnderWay(run) && !isManual(run)
  useCommands(canOperate ? [writing, ...(canGoBack ? [goingBack] : [])] : [])

  function close() {
    forgetTyped(noteField(run.id))
    opener.current?.focus()
  }

  return (
    <div className="run-tools stack">
      <div className="row">
        <Segmented label="Show in the timeline" options={VIEWS} value={view} onChange={onView} />
        <span className="grow" />
        {canOperate && hasForm && !isUnderWay(run) && (
          <button
            type="button"
            className="button quiet"
            aria-label="Run again…"
            title="Run again…"
            onClick={again}
          >
            <Repeat />
          </button>
        )}
        {canOperate && (
          <button ref={opener} type="button" className="button quiet" onClick={write}>
            <StickyNote /> Add note
          </button>
        )}
      </div>
      <Problem text={problem} onDismiss={dismiss} />
      {note !== undefined && <NoteForm run={run} onClose={close} />}
    </div>
  )
}

function NoteForm({ run, onClose }: { run: Run; onClose(): void }) {
  const [text = '', setText] = useTyped(noteField(run.id))
  const { attempt, pending, problem } = useRequest()
  const isReady = !pending && text.trim() !== ''

  function save(event: FormEvent) {
    event.preventDefault()
    if (isReady) void attempt(() => api.remark({ run: run.id, text }).then(onClose))
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Enter' && !event.shiftKey && !event.nativeEvent.isComposing) save(event)
  }

  return (
    <form className="stack" onSubmit={save}>
      <textarea
        className="field"
        aria-label="Note"
        placeholder="For the record. No model reads it."
        // biome-ignore lint/a11y/noAutofocus: the operator has just asked to write here
        autoFocus
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <Problem text={problem} />
      <div className="row">
        <button type="submit" className="button primary" disabled={!isReady}>
          Save note
        </button>
        <button type="button" className="button quiet" onClick={onClose}>
          Discard
        </button>
      </div>
    </form>
  )
}
