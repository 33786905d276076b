import { Pencil, Trash2 } from 'lucide-react'
import { useState } from 'react'
import type { ListedPosition } from '../../main/executor/named-position.ts'
import { callToEnd, moveTo } from '../engine/move-to.ts'
import { useCanOperate } from '../engine/state.ts'
import { useRequest } from '../engine/use-request.ts'
import { Problem } from '../ui/problem.tsx'
import { moment, withSymbols } from '../ui/wording.ts'
import { areaAround, widened } from './area.ts'
import { usualSizeOf } from './fit.ts'
import { changeLook } from './map-state.ts'
import { NameForm } from './name-form.tsx'
import { placeFrom, type Stage } from './stage.ts'
import { describePosition } from './use-positions.ts'

type Editing = 'name' | 'deletion'

export function PositionRow({ stage, position }: { stage: Stage; position: ListedPosition }) {
  const { name, values, problem, savedAt } = position
  const canOperate = useCanOperate()
  const request = useRequest()
  const [editing, setEditing] = useState<Editing>()
  const toggle = (what: Editing) => setEditing(editing === what ? undefined : what)
  const place = placeFrom(stage, (id) => values[id])

  function go() {
    if (!request.pending) void request.attempt(() => moveTo(values))
  }

  function find() {
    if (place) changeLook(stage.name, { view: widened(areaAround([place]), usualSizeOf(stage)) })
  }

  async function rename(to: string) {
    await callToEnd('position.rename', { name, to })
    setEditing(undefined)
  }

  return (
    <li className="position">
      <div className="row">
        <button
          type="button"
          className="truncate grow"
          title={`${name}, saved ${moment(Date.parse(savedAt))}`}
          onClick={find}
        >
          {name}
        </button>
        {canOperate && <Actions name={name} canGo={problem === null} onToggle={toggle} onGo={go} />}
      </div>
      <p className="muted small figures">{describePosition(position, stage.name)}</p>
      {problem && <p className="small unusable">{withSymbols(problem)}</p>}

      {editing === 'name' && (
        <NameForm label="New name" action="Rename" initial={name} onSubmit={rename} />
      )}
      {editing === 'deletion' && (
        <button
          type="button"
          className="button"
          onClick={() => request.attempt(() => callToEnd('position.delete', { name }))}
        >
          Delete it
        </button>
      )}
      <Problem text={request.problem} onDismiss={request.dismiss} />
    </li>
  )
}

type ActionsProps = { name: string; canGo: boolean; onToggle(what: Editing): void; onGo(): void }

function Actions({ name, canGo, onToggle, onGo }: ActionsProps) {
  return (
    <>
      <button
        type="button"
        className="button quiet"
        aria-label={`Rename ${name}`}
        onClick={() => onToggle('name')}
      >
        <Pencil />
      </button>
      <button
        type="button"
        className="button quiet"
        aria-label={`Delete ${name}`}
        onClick={() => onToggle('deletion')}
      >
        <Trash2 />
      </button>
      <button
        type="button"
        className="button"
        aria-label={`Go to ${name}`}
        disabled={!canGo}
        onClick={onGo}
      >
        Go
      </button>
    </>
  )
}
