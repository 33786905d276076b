import './timeline.css'
import { useEffect, useMemo, useRef, useState } from 'react'
import { Virtualizer } from 'virtua'
import type { Run } from '../../main/store/records.ts'
import { useChildren } from '../engine/use-run-rows.ts'
import { Problem } from '../ui/problem.tsx'
import { CheckpointSheet } from './checkpoint-sheet.tsx'
import { type Entry, entriesOf, type Fold, keyOf } from './entries.ts'
import { EntryView } from './entry-view.tsx'
import { useFolds, withOneLineSteps, withStretches } from './folds.ts'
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
  const { value: steps, isLoading, problem } = useSteps(run, goal, isBeingRead)
  const children = useChildren(run.id)
  const { unfolded, toggle, ...folds } = useFolds(steps, goal)

  const entries = useMemo(() => {
    const all = steps ? entriesOf(steps, children, unfolded) : []
    if (view === 'Checkpoints') return all.filter(({ kind }) => kind === 'checkpoint')
    return withOneLineSteps(withStretches(all, steps?.last ?? 0, unfolded.stretches))
  }, [steps, children, unfolded, view])
  const hasNewStart = useHasNewStart(entries)
  const list = useScrollToGoal(goal, isLoading || folds.isLoading ? undefined : entries, setStuck)

  /** What opens stays where it is, though the list was following its end. */
  function onToggle(fold: Fold) {
    if (!fold.isOpen) setStuck(false)
    toggle(fold)
  }

  return (
    <>
      <Problem text={problem ?? folds.problem} />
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
            {(entry) => (
              <EntryView
                key={keyOf(entry)}
                {...entry}
                onInspect={inspect}
                onToggle={entry.kind === 'fold' || 'fold' in entry ? onToggle : undefined}
              />
            )}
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
