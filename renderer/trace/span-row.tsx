import { ChevronRight } from 'lucide-react'
import type { MouseEvent } from 'react'
import { clamp } from '../../common/numbers.ts'
import type { Bar } from '../../main/export/traces/bars.ts'
import { Status } from '../ui/status.tsx'
import { ROW_PX } from '../ui/use-rows-in-view.ts'
import { moment, withSymbols } from '../ui/wording.ts'
import { KINDS } from './kinds.ts'
import { keyOf, type Row } from './rows.ts'
import { durationInWords, endOf, type Period } from './time.ts'

type Props = {
  row: Row
  period: Period
  now: number
  isChosen: boolean
  onOpen(): void
  onFold(isFolded: boolean): void
}

const INDENT_PX = 12

export function SpanRow({ row, period, now, isChosen, onOpen, onFold }: Props) {
  const { bar, depth, isExpanded } = row
  const { name, Icon } = KINDS[bar.kind]
  const title = withSymbols(bar.title)
  const end = endOf(bar, now)
  const duration = durationInWords(end - bar.startedAt)

  function onClick({ target }: MouseEvent) {
    if (target instanceof Element && target.closest('.trace-fold')) onFold(isExpanded === true)
    else onOpen()
  }

  return (
    // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the tree has the focus and the keys
    <div
      id={keyOf(bar)}
      className="trace-row small figures"
      style={{ height: ROW_PX }}
      role="treeitem"
      aria-level={depth + 1}
      aria-expanded={isExpanded}
      aria-selected={isChosen}
      title={`${title}\n${name}, from ${moment(bar.startedAt)}`}
      onClick={onClick}
    >
      <span className="row" style={{ paddingLeft: depth * INDENT_PX }}>
        {isExpanded === undefined ? (
          <Icon role="img" aria-label={name} />
        ) : (
          <ChevronRight className="trace-fold" />
        )}
        <span className="truncate grow">{title}</span>
        <Remarkable status={bar.status} />
      </span>

      <span className="trace-track">
        <span
          className="trace-bar"
          data-kind={bar.kind}
          style={{
            left: share(bar.startedAt, period),
            right: `calc(100% - ${share(end, period)})`,
          }}
        />
      </span>
      <span className="muted">{duration}</span>
    </div>
  )
}

/** What went as it should says nothing, so that the rest stands out. */
function Remarkable({ status }: Pick<Bar, 'status'>) {
  if (status === 'succeeded' || status === 'completed' || status === 'answered') return null
  return status === 'withdrawn' ? (
    <span className="muted">withdrawn</span>
  ) : (
    <Status status={status} />
  )
}

function share(time: number, { from, to }: Period): string {
  return `${100 * clamp((time - from) / (to - from), 0, 1)}%`
}
