import { ArrowDown, ArrowUp } from 'lucide-react'
import { type KeyboardEvent, type MouseEvent, useEffect, useEffectEvent, useId } from 'react'
import { displayUnit } from '../../../common/frames/units.ts'
import { clamp } from '../../../common/numbers.ts'
import { ROW_PX, useRowsInView } from '../../ui/use-rows-in-view.ts'
import type { FrameFacts } from '../layers.ts'
import { type Finding, type Listed, pickObject, selectObjects } from './objects-state.ts'

const COLUMNS = ['index', 'x', 'y', 'area', 'mean'] as const

export type Sorting = { readonly by: (typeof COLUMNS)[number]; readonly isFalling: boolean }

type Props = {
  frame: FrameFacts
  finding: Finding
  rows: readonly Listed[]
  sorting: Sorting
  onSort(sorting: Sorting): void
}

/** "µm²". An area in pixels is a count of them. */
export function areaUnitOf({ geometry }: FrameFacts): string {
  return geometry ? `${displayUnit(geometry.unit)}²` : 'px'
}

/** A click selects a row, with Ctrl one more, and with Shift all up to it. Arrows do the same. */
export function ObjectsTable({
  frame,
  finding: { selected, active },
  rows,
  sorting,
  onSort,
}: Props) {
  const { scroller, first, count, reveal } = useRowsInView(rows.length)
  const id = useId()
  const place = rows.findIndex(({ index }) => index === active)
  const unit = displayUnit(frame.geometry?.unit ?? 'px')
  const units = { index: '', x: unit, y: unit, area: areaUnitOf(frame), mean: '' }

  const show = useEffectEvent(reveal)
  useEffect(() => {
    if (place >= 0) show(place)
  }, [place])

  function choose(at: number, { shiftKey, ctrlKey, metaKey }: MouseEvent | KeyboardEvent) {
    const row = rows[clamp(at, 0, rows.length - 1)]
    if (!row) return
    if (!shiftKey || place < 0) return pickObject(frame, row.index, ctrlKey || metaKey)

    const between = rows.slice(Math.max(Math.min(at, place), 0), Math.max(at, place) + 1)
    selectObjects(frame, [...selected, ...between.map(({ index }) => index)], row.index)
  }

  function onKeyDown(event: KeyboardEvent) {
    const steps: Record<string, number> = {
      ArrowDown: place + 1,
      ArrowUp: place - 1,
      Home: 0,
      End: rows.length - 1,
    }
    const at = steps[event.key]
    if (at === undefined) return

    event.preventDefault()
    event.stopPropagation()
    choose(at, event)
  }

  return (
    <div className="objects-table small figures">
      <div className="headings">
        {COLUMNS.map((by) => (
          <button
            key={by}
            type="button"
            title="Sort by this"
            aria-pressed={by === sorting.by}
            onClick={() => onSort({ by, isFalling: by === sorting.by && !sorting.isFalling })}
          >
            {by === sorting.by && (sorting.isFalling ? <ArrowDown /> : <ArrowUp />)}
            {by === 'index' ? '#' : by} <span className="muted">{units[by]}</span>
          </button>
        ))}
      </div>
      <div
        ref={scroller}
        className="rows"
        role="listbox"
        aria-label="Objects found"
        aria-multiselectable
        aria-activedescendant={
          place >= first && place < first + count ? `${id}${active}` : undefined
        }
        tabIndex={0}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: rows.length * ROW_PX, paddingTop: first * ROW_PX }}>
          {rows.slice(first, first + count).map((row, offset) => (
            // biome-ignore lint/a11y/useKeyWithClickEvents: the list has the keys
            <div
              key={row.index}
              id={`${id}${row.index}`}
              role="option"
              tabIndex={-1}
              aria-selected={selected.has(row.index)}
              aria-posinset={first + offset + 1}
              aria-setsize={rows.length}
              title={row.edge ? "Cut by the image's edge" : undefined}
              onClick={(event) => choose(first + offset, event)}
            >
              {cellsOf(row).map((text, column) => (
                <span key={COLUMNS[column]}>{text} </span>
              ))}
            </div>
          ))}
        </div>
      </div>
    </div>
  )
}

/** A place is given to a tenth of the object's width. What the edge cuts is larger than it shows. */
function cellsOf({ index, x, y, area, mean, width, edge }: Listed): string[] {
  const decimals = clamp(1 - Math.floor(Math.log10(width)), 0, 9)
  const figure = (value: number) =>
    value >= 1000 ? value.toFixed(0) : String(Number(value.toPrecision(3)))
  return [
    String(index + 1),
    x.toFixed(decimals),
    y.toFixed(decimals),
    `${edge ? '>' : ''}${figure(area)}`,
    figure(mean),
  ]
}
