/** A step's routine calls are one line, and so is a long stretch of steps that had nothing else. */
import { useMemo, useState } from 'react'
import { isRoutine } from '../../common/routine.ts'
import type { Call } from '../../main/store/records.ts'
import { api } from '../engine/api.ts'
import { useLatest } from '../engine/use-latest.ts'
import type { Entry, Fold } from './entries.ts'
import type { StepWindow } from './step-window.ts'
import type { Goal } from './use-steps.ts'

/** Fewer steps than this are not worth another click. */
const LEAST_STRETCH = 8

/** So many of the latest steps stay in sight. */
const LATEST_STEPS = 3

/** A stretch is open if it holds any of the steps in `stretches`. */
type Opened = { readonly steps: readonly number[]; readonly stretches: readonly number[] }

/** What the operator has unfolded. Whatever hides a `goal` opens by itself. */
export function useFolds(window: StepWindow | undefined, goal: Goal | undefined) {
  const [opened, setOpened] = useState<Opened & { goal?: Goal }>({ steps: [], stretches: [] })
  const { steps, stretches } = opened

  if (goal !== opened.goal) {
    const sought = goal?.step === undefined ? [] : [goal.step]
    setOpened({
      goal,
      steps: goal?.call ? [...steps, ...sought] : steps,
      stretches: [...stretches, ...sought],
    })
  }

  const tallied = steps.filter((step) => step < (window?.talliedTo ?? -1))
  const key = tallied.join()
  const fetched = useLatest(key, async () => (window ? callsIn(window.run, tallied) : []))

  function toggle({ step, to, isOpen }: Fold) {
    const flipped = (all: readonly number[]) =>
      isOpen ? all.filter((each) => each < step || each > (to ?? step)) : [...all, step]
    setOpened({
      ...opened,
      ...(to === undefined ? { steps: flipped(steps) } : { stretches: flipped(stretches) }),
    })
  }

  const calls = fetched.value
  const unfolded = useMemo(
    () => ({ steps, stretches, calls: calls ?? [] }),
    [steps, stretches, calls],
  )
  return { unfolded, toggle, isLoading: fetched.key !== key, problem: fetched.problem }
}

async function callsIn(run: number, steps: readonly number[]): Promise<Call[]> {
  const calls: Call[] = []
  for (const from of new Set(steps)) {
    const pages = await api.rows({ run, kinds: ['calls'], from, to: from + 1 })
    for await (const page of pages) calls.push(...page.calls)
  }
  return calls
}

/** `last` is the run's latest step. */
export function withStretches(entries: readonly Entry[], last: number, opened: readonly number[]) {
  const shown: Entry[][] = []
  let quiet: Entry[] = []

  for (const entry of entries) {
    if (isQuiet(entry, last - LATEST_STEPS)) quiet.push(entry)
    else {
      shown.push(stretchOf(quiet, opened), [entry])
      quiet = []
    }
  }
  return [...shown, stretchOf(quiet, opened)].flat()
}

function isQuiet({ kind, row }: Entry, before: number): boolean {
  if (kind === 'child')
    return row.status === 'completed' && !row.ending && row.policy.ledBy === 'workflow'
  if (kind === 'checkpoint') return row.name === null && row.step <= before
  return (kind === 'fold' || (kind === 'call' && isRoutine(row))) && row.step < before
}

/** It is of whole steps, so that what stands beside an event still says where that was. */
function stretchOf(quiet: Entry[], opened: readonly number[]): Entry[] {
  const from = quiet.findIndex(({ kind }) => kind === 'checkpoint') + 1
  const end = quiet.findLastIndex(({ kind }) => kind === 'checkpoint') + 1
  const inside = quiet.slice(from, end)
  const folds = inside.flatMap(({ kind, row }) => (kind === 'fold' ? row : []))
  const [first] = folds
  if (!first || folds.length < LEAST_STRETCH) return quiet

  const tools: Record<string, number> = {}
  for (const [tool, count] of folds.flatMap((fold) => Object.entries(fold.tools))) {
    tools[tool] = (tools[tool] ?? 0) + count
  }

  const to = (folds.at(-1)?.step ?? 0) + 1
  const isOpen = opened.some((step) => step >= first.step && step <= to)
  const children = inside.filter(({ kind }) => kind === 'child').length
  const stretch: Entry = { kind: 'fold', row: { ...first, to, tools, children, isOpen } }
  return [...quiet.slice(0, from), stretch, ...(isOpen ? inside : []), ...quiet.slice(end)]
}

/** A step that had only routine calls is one line, its checkpoint's, and they unfold below that. */
export function withOneLineSteps(entries: readonly Entry[]): Entry[] {
  const lines: Entry[] = []
  let begun: { readonly fold: Fold; readonly at: number } | undefined

  for (const entry of entries) {
    const { kind, row } = entry
    if (kind === 'checkpoint' && row.step - 1 === begun?.fold.step) {
      lines[begun.at] = { kind, row, fold: begun.fold }
    } else lines.push(entry)

    if (kind === 'fold' && row.to === undefined) begun = { fold: row, at: lines.length - 1 }
    else if (kind !== 'call' || !isRoutine(row)) begun = undefined
  }
  return lines
}
