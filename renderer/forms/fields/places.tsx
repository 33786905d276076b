import type { FieldProps } from '@rjsf/utils'
import { Crosshair, Plus } from 'lucide-react'
import { useId, useRef } from 'react'
import { asObject, type Json } from '../../../common/json.ts'
import { moveTo } from '../../engine/move-to.ts'
import { useRequest } from '../../engine/use-request.ts'
import { describePosition } from '../../map/use-positions.ts'
import { Problem } from '../../ui/problem.tsx'
import { axisTitle } from '../../ui/wording.ts'
import { placeSettings, positionNamed, presentPlace, targetsOf } from '../schema/places.ts'
import { imagerOf } from '../schema/subject.ts'
import { useField } from './context.ts'
import {
  IconButton,
  NumberCell,
  RowTable,
  SettingCells,
  settingTitles,
  type Table,
  useTable,
} from './table.tsx'

/** A list of positions. The name of a saved one is that position, and takes no coordinates. */
export function PlacesField(props: FieldProps) {
  const { state, subject } = useField(props)
  const table = useTable(props, placeSettings(subject, state))
  const request = useRequest()
  const list = useId()
  const unit = imagerOf(state, subject.imager)?.unit ?? ''

  function go(row: Json) {
    if (request.pending) return
    void request.attempt(async () => {
      if (typeof row !== 'string') return moveTo(targetsOf(asObject(row), subject, state))

      const position = positionNamed(state, row)
      if (!position || position.problem) throw new Error(position?.problem ?? `There is no ${row}.`)
      await moveTo(position.values)
    })
  }

  return (
    <>
      <RowTable
        table={table}
        titles={[
          'Name',
          axisTitle('x', unit),
          axisTitle('y', unit),
          ...settingTitles(table),
          'Stage',
        ]}
        cells={(row, index) => <Place {...{ table, row, index, list }} onGo={() => go(row)} />}
      >
        <button
          type="button"
          className="button"
          onClick={() => table.append(presentPlace(table.settings, subject, state))}
        >
          <Plus /> Add present position
        </button>
      </RowTable>
      <Problem text={request.problem} onDismiss={request.dismiss} />
      <datalist id={list}>
        {state.positions.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
    </>
  )
}

type Props = { table: Table; row: Json; index: number; list: string; onGo(): void }

function Place({ table, row, index, list, onGo }: Props) {
  const { state, subject, label } = table.field
  const isSaved = typeof row === 'string'
  const { name = isSaved ? row : '', ...coordinates } = asObject(row)
  const here = () => presentPlace(table.settings, subject, state)
  const cell = { table, index, row: asObject(row) }

  // On the way to "home 2" the name is "home", which must not cost what was typed beside it.
  const setAside = useRef(here())

  function rename(text: string) {
    if (!isSaved) setAside.current = coordinates
    const named = { ...setAside.current, name: text || undefined }
    table.setRow(index, positionNamed(state, text) ? text : named)
  }

  return (
    <>
      <td>
        <input
          {...table.cell(index, 'name', 'name')}
          list={list}
          autoComplete="off"
          value={String(name)}
          onChange={({ target }) => rename(target.value)}
        />
      </td>
      {isSaved ? (
        <Saved table={table} name={row} />
      ) : (
        <>
          <NumberCell {...cell} at="x" title="x" />
          <NumberCell {...cell} at="y" title="y" />
          <SettingCells {...cell} />
        </>
      )}
      <td className="row-buttons">
        <IconButton label={`Go to ${label} ${index + 1}`} onClick={onGo}>
          Go
        </IconButton>
        <IconButton
          label={`Set ${label} ${index + 1} to the present position`}
          disabled={isSaved}
          onClick={() => table.setRow(index, { ...cell.row, ...here() })}
        >
          <Crosshair />
        </IconButton>
      </td>
    </>
  )
}

function Saved({ table: { field, settings }, name }: { table: Table; name: string }) {
  const position = positionNamed(field.state, name)
  const text = position && (position.problem ?? describePosition(position, field.subject.imager))

  return (
    <td colSpan={2 + settings.length} className="muted small figures">
      {text ?? 'No saved position has this name.'}
    </td>
  )
}
