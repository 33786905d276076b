import { useMemo } from 'react'
import type { Bar } from '../../main/export/traces/bars.ts'
import { ROW_PX } from '../ui/use-rows-in-view.ts'
import { keyOf } from './rows.ts'
import { SpanRow } from './span-row.tsx'
import { durationInWords, periodOf } from './time.ts'
import { useSpanTree } from './use-span-tree.ts'

export const SCALES = ['Whole run', 'Rows in view'] as const

export type Scale = (typeof SCALES)[number]

type Props = { bars: readonly Bar[]; now: number; scale: Scale }

export function Waterfall({ bars, now, scale }: Props) {
  const { rows, first, inView, chosenInView, scroller, fold, open, onKeyDown } = useSpanTree(bars)

  const whole = useMemo(() => periodOf(bars, now), [bars, now])
  const fitted = inView.filter(({ isExpanded }) => !isExpanded).map(({ bar }) => bar)
  const period = scale === 'Rows in view' && fitted.length > 0 ? periodOf(fitted, now) : whole

  return (
    <>
      <p className="trace-axis muted small figures">
        <span>{durationInWords(period.from - whole.from)}</span>
        <span>+ {durationInWords(period.to - period.from)}</span>
      </p>

      <div
        className="trace-rows"
        role="tree"
        aria-label="Spans"
        aria-activedescendant={chosenInView}
        tabIndex={0}
        ref={scroller}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: rows.length * ROW_PX, paddingTop: first * ROW_PX }}>
          {inView.map((row, slot) => (
            <SpanRow
              // Scrolling refills the rows, which is cheaper than making them.
              key={slot}
              {...{ row, period, now }}
              isChosen={keyOf(row.bar) === chosenInView}
              onOpen={() => open(row)}
              onFold={(isFolded) => fold(row, isFolded)}
            />
          ))}
        </div>
      </div>
    </>
  )
}
