import './timeline.css'
import { useState } from 'react'
import type { Run } from '../../main/store/records.ts'
import { emptyMirror } from '../engine/mirror.ts'
import { useLandmarks } from '../engine/use-run-rows.ts'
import { Problem } from '../ui/problem.tsx'
import { CheckpointSheet } from './checkpoint-sheet.tsx'
import { keyOf, notesIn } from './entries.ts'
import { EntryView } from './entry-view.tsx'
import { useStickToEnd } from './use-stick-to-end.ts'

/** The notes and named checkpoints of the whole run, in the timeline's place. */
export function Notes({ run }: { run: Run }) {
  const { value: rows = emptyMirror, isLoading, problem } = useLandmarks(run)
  const [inspected, inspect] = useState<number>()
  const { scroller, content } = useStickToEnd()
  const entries = notesIn(rows)
  const named = rows.checkpoints.filter(({ id, name }) => name !== null || id === inspected)

  return (
    <>
      <Problem text={problem} />
      <section
        className="timeline"
        aria-label="Timeline"
        aria-busy={isLoading}
        ref={scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it
        tabIndex={0}
      >
        <div ref={content}>
          {entries.map((entry) => (
            <EntryView key={keyOf(entry)} {...entry} onInspect={inspect} />
          ))}
          {entries.length === 0 && !isLoading && (
            <p className="entry muted small">Notes and named checkpoints will be listed here.</p>
          )}
        </div>
      </section>

      {inspected !== undefined && (
        <CheckpointSheet id={inspected} checkpoints={named} onInspect={inspect} />
      )}
    </>
  )
}
