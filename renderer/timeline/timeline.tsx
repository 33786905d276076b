import './timeline.css'
import { useEffect, useMemo, useRef, useState } from 'react'
import { Virtualizer } from 'virtua'
import type { Run } from '../../main/store/records.ts'
import { useChildren } from '../engine/use-run-rows.ts'
import { Problem } from '../ui/problem.tsx'
import { CheckpointSheet } from './checkpoint-sheet.tsx'
import { type Entry, entriesOf, keyOf } from './entries.ts'
import { EntryView } from './entry-view.tsx'
import { StepBar } from './step-bar.tsx'
import { Tail } from './tail.tsx'
import { useGoal, useScrollToGoal } from './use-goal.ts'
import { useSteps } from './use-steps.ts'
import { useStickToEnd } from './use-stick-to-end.ts'

type Props = { run: Run; view: 'All' | 'Checkpoints' }

export function Timeline({ run, view }: Props) {
  const [inspected, inspect] = useState<number>()
  const [goal, goTo] = useGoal()
  const { scroller, content, isStuck, setStuck } = useStickToEnd()
  const isBeingRead = () => !isStuck() || inspected !== undefined
  const { value: steps, isLoading, problem } = useSteps(run.id, goal, isBeingRead)
  const children = useChildren(run.id)

  const entries = useMemo(() => {
    const all = steps ? entriesOf(steps, children) : []
    return view === 'All' ? all : all.filter(({ kind }) => kind === 'checkpoint')
  }, [steps, children, view])
  const hasNewStart = useHasNewStart(entries)
  const list = useScrollToGoal(goal, isLoading ? undefined : entries, setStuck)

  return (
    <>
      <Problem text={problem} />
      {steps && <StepBar steps={steps} onGo={(step) => goTo({ step })} />}
      <section
        className="timeline"
        aria-label="Timeline"
        aria-busy={isLoading}
        ref={scroller}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard scrolls it
        tabIndex={0}
      >
        <div ref={content}>
          <Virtualizer ref={list} data={entries} scrollRef={scroller} shift={hasNewStart}>
            {(entry) => <EntryView key={keyOf(entry)} {...entry} onInspect={inspect} />}
          </Virtualizer>
          {steps && steps.to < Infinity ? (
            <p className="entry">
              <button type="button" className="link" onClick={() => goTo({ step: steps.to })}>
                Show what came next
              </button>
            </p>
          ) : (
            view === 'All' && <Tail run={run} inbox={steps?.rows.inbox.values() ?? []} />
          )}
        </div>
      </section>

      {steps && inspected !== undefined && (
        <CheckpointSheet
          id={inspected}
          checkpoints={steps.rows.checkpoints.values()}
          onInspect={inspect}
        />
      )}
    </>
  )
}

/** True as the oldest steps go, when what is on screen must keep its distance from the end. */
function useHasNewStart([first]: readonly Entry[]): boolean {
  const key = first && keyOf(first)
  const drawn = useRef(key)

  useEffect(() => {
    drawn.current = key
  }, [key])
  return drawn.current !== undefined && drawn.current !== key
}
