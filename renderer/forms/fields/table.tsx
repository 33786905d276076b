/** A list whose items are the rows of a table, with a column for each parameter that one sets. */
import './table.css'
import type { FieldProps } from '@rjsf/utils'
import { ArrowUp, ChevronLeft, ChevronRight, X } from 'lucide-react'
import { type ReactNode, useMemo, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { asObject, type Json } from '../../../common/json.ts'
import { parseNumber } from '../../ui/number-entry.ts'
import { axisTitle } from '../../ui/wording.ts'
import { type Row, settingsIn, withSetting } from '../schema/places.ts'
import { type Draft, labelOf } from '../schema/shape.ts'
import { namesFor, parameterOf } from '../schema/subject.ts'
import { isMistaken, useField } from './context.ts'
import { TypedEntry } from './typed-entry.tsx'

const PAGE_ROWS = 50
const NO_ROWS: readonly Json[] = []

export type Table = ReturnType<typeof useTable>

/** `usual` are the parameters that have a column from the start. */
export function useTable(props: FieldProps, usual: readonly string[]) {
  const field = useField(props)
  const rows: readonly Json[] = Array.isArray(field.value) ? field.value : NO_ROWS
  const given = useMemo(() => settingsIn(rows), [rows])
  const [added, setAdded] = useState(given)
  const [page, setPage] = useState(0)
  const scroller = useRef<HTMLDivElement>(null)

  // What was half typed in one row must not pass to the row that takes its place.
  const [shuffles, setShuffles] = useState(0)

  function shuffle(next: readonly Json[]) {
    setShuffles(shuffles + 1)
    field.set(next)
  }

  function append(row: Json) {
    flushSync(() => {
      field.set([...rows, row])
      setPage(Math.floor(rows.length / PAGE_ROWS))
    })
    requestAnimationFrame(() => scroller.current?.scrollTo({ top: scroller.current.scrollHeight }))
  }

  /** For the control of a cell. */
  function cell(index: number, key: string, title: string) {
    return {
      id: `${field.control.id}_${index}_${key}`,
      className: 'field',
      'aria-label': `${field.label} ${index + 1} ${title}`,
      'aria-invalid': isMistaken(props, `${index}.${key}`),
    }
  }

  return {
    ...{ field, rows, shuffles, scroller, setPage, shuffle, append, cell },
    settings: [...new Set([...usual, ...added, ...given])],
    first: Math.min(page, Math.max(Math.ceil(rows.length / PAGE_ROWS) - 1, 0)) * PAGE_ROWS,
    addSetting: (id: string) => setAdded([...added, id]),
    setRow: (index: number, row: Json) => field.set(rows.with(index, row)),
  }
}

type Props = {
  table: Table
  titles: readonly string[]
  cells(row: Json, index: number): ReactNode
  /** The buttons that add a row. */
  children: ReactNode
}

export function RowTable({ table, titles, cells, children }: Props) {
  const { rows, first, shuffles } = table

  return (
    <div className="row-table">
      <div className="row-table-rows" ref={table.scroller}>
        <table>
          <thead>
            <tr>
              <th>#</th>
              {titles.map((title) => (
                <th key={title}>{title}</th>
              ))}
              <td />
            </tr>
          </thead>
          <tbody>
            {rows.slice(first, first + PAGE_ROWS).map((row, place) => (
              <tr key={`${shuffles} ${first + place}`}>
                <td className="muted small figures">{first + place + 1}</td>
                {cells(row, first + place)}
                <RowButtons table={table} index={first + place} />
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      <div className="row">
        {children}
        <AddColumn table={table} />
        <span className="grow" />
        {rows.length > PAGE_ROWS && <Pages table={table} />}
      </div>
    </div>
  )
}

export function IconButton(props: {
  label: string
  disabled?: boolean
  onClick(): void
  children: ReactNode
}) {
  const { label, ...button } = props
  return (
    <button type="button" className="button quiet" aria-label={label} title={label} {...button} />
  )
}

function RowButtons({ table, index }: { table: Table; index: number }) {
  const { field, rows, scroller, shuffle } = table
  const name = `${field.label} ${index + 1}`

  /** The rows are made anew, so the focus is handed to the button that takes this one's part. */
  function rearrange(next: readonly Json[], focused: string) {
    flushSync(() => shuffle(next))
    requestAnimationFrame(() => {
      const button = scroller.current?.querySelector<HTMLElement>(`[title="${focused}"]:enabled`)
      ;(button ?? scroller.current?.nextElementSibling?.querySelector('button'))?.focus()
    })
  }

  function raise() {
    const swapped = rows.slice(index - 1, index + 1).reverse()
    rearrange(rows.toSpliced(index - 1, 2, ...swapped), `Move ${field.label} ${index} up`)
  }

  return (
    <td className="row-buttons">
      <IconButton label={`Move ${name} up`} disabled={index === 0} onClick={raise}>
        <ArrowUp />
      </IconButton>
      <IconButton
        label={`Remove ${name}`}
        onClick={() => rearrange(rows.toSpliced(index, 1), `Remove ${name}`)}
      >
        <X />
      </IconButton>
    </td>
  )
}

function AddColumn({ table: { field, settings, addSetting } }: { table: Table }) {
  const { state, subject, label } = field
  const unused = namesFor('setting', subject, state).filter((id) => !settings.includes(id))

  return (
    <select
      className="field"
      aria-label={`Add a column to ${label}`}
      value=""
      onChange={({ target }) => addSetting(target.value)}
    >
      <option value="">Also set…</option>
      {unused.map((id) => (
        <option key={id}>{id}</option>
      ))}
    </select>
  )
}

function Pages({ table: { rows, first, setPage } }: { table: Table }) {
  const page = first / PAGE_ROWS
  const last = Math.min(first + PAGE_ROWS, rows.length)

  return (
    <span className="row pages small muted figures">
      <IconButton label="Earlier rows" disabled={page === 0} onClick={() => setPage(page - 1)}>
        <ChevronLeft />
      </IconButton>
      {first + 1}–{last} of {rows.length}
      <IconButton
        label="Later rows"
        disabled={last === rows.length}
        onClick={() => setPage(page + 1)}
      >
        <ChevronRight />
      </IconButton>
    </span>
  )
}

type CellProps = { table: Table; index: number; row: Row }

export function NumberCell(props: CellProps & { at: string; title: string; blank?: string }) {
  const { table, index, row, at, title, blank } = props
  const control = table.cell(index, at, title)

  return (
    <td>
      <TypedEntry
        {...control}
        placeholder={blank}
        value={row[at]}
        parse={(text) => parseNumber(text, control['aria-label'])}
        onChange={(value) => table.setRow(index, { ...row, [at]: value })}
      />
    </td>
  )
}

/** A parameter of the imager's own goes by its short name. */
export function settingTitles({ field: { state, subject }, settings }: Table): string[] {
  return settings.map((id) => {
    const parameter = parameterOf(state, id)
    const name = parameter && id.startsWith(`${subject.imager}.`) ? labelOf(parameter.name, {}) : id
    return axisTitle(name, parameter?.kind === 'number' ? parameter.unit : '')
  })
}

/** A row that is named for one of its choices takes the name of the next. */
export function SettingCells({ table, index, row }: CellProps) {
  return table.settings.map((id) => {
    const parameter = parameterOf(table.field.state, id)
    const control = table.cell(index, `set.${id}`, id)
    const value = asObject(row.set)[id]

    function change(next: Draft) {
      const name = value !== undefined && row.name === value ? (next ?? value) : row.name
      table.setRow(index, withSetting({ ...row, name }, id, next))
    }

    const isText = parameter ? parameter.kind === 'text' : typeof value === 'string'
    return (
      <td key={id}>
        {parameter?.kind === 'choice' ? (
          <select
            {...control}
            value={String(value ?? '')}
            onChange={({ target }) => change(target.value || undefined)}
          >
            {[...new Set(['', ...parameter.choices, String(value ?? '')])].map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
          </select>
        ) : (
          <TypedEntry
            {...control}
            value={value}
            format={String}
            parse={(text) => (isText ? text : parseNumber(text, control['aria-label']))}
            onChange={change}
          />
        )}
      </td>
    )
  })
}
