/** Which runs the list shows, and in what order. */
import type { Json } from '../../common/json.ts'
import { summaryOf } from '../../common/presentation.ts'
import { foldForSearch, passageAt } from '../../common/text/search-text.ts'
import type { Run } from '../../main/store/records.ts'
import type { Mention } from '../../main/store/search.ts'

export type Listed = {
  readonly run: Run
  readonly depth: number
  readonly children: number
  /** Where a search found it, unless that was in what the list shows anyway. */
  readonly passage?: string
}

/** Newest first, with the children of each open run below it in the order in which they began. */
export function nested(runs: readonly Run[], isOpen: (run: number) => boolean): Listed[] {
  const byParent = Map.groupBy(runs, ({ parent }) => parent)

  function branch(run: Run, depth: number): Listed[] {
    const children = byParent.get(run.id) ?? []
    const shown = isOpen(run.id) ? children.flatMap((child) => branch(child, depth + 1)) : []
    return [{ run, depth, children: children.length }, ...shown]
  }

  return (byParent.get(null) ?? []).toReversed().flatMap((run) => branch(run, 0))
}

/** The runs that have every word, in their description, their result or what was written in them. */
export function matching(
  runs: readonly Run[],
  words: readonly string[],
  mentions: readonly Mention[],
): Listed[] {
  const mentionsByRun = new Map(mentions.map((mention) => [mention.run, mention]))
  const sought = words.map((word) => ({ word, folded: foldForSearch(word) }))

  return runs.toReversed().flatMap((run) => {
    const { description, outcome, foldedOutcome } = wordsOf(run)
    const missing = sought.filter(({ folded }) => !description.includes(folded))
    const elsewhere = missing.filter(({ folded }) => !foldedOutcome.includes(folded))
    const mention = mentionsByRun.get(run.id)
    if (!elsewhere.every(({ word }) => mention?.words.includes(word))) return []

    const inOutcome = missing[0] && passageAt(outcome, foldedOutcome.indexOf(missing[0].folded))
    return { run, depth: 0, children: 0, passage: elsewhere[0] ? mention?.passage : inOutcome }
  })
}

type Words = Readonly<Record<'description' | 'outcome' | 'foldedOutcome', string>>

/** A search is redone as any run changes, and a result may be long. */
const wordsByRun = new WeakMap<Run, Words>()

function wordsOf(run: Run): Words {
  const known = wordsByRun.get(run)
  if (known) return known

  const { id, title, workflow, status, ending, result, error } = run
  const standing = (ending ?? status).replaceAll('-', ' ')
  const outcome = [result && summaryOf(run), ...textsIn(result), error].filter(Boolean).join(' · ')
  const description = foldForSearch(`#${id} ${title} ${workflow} ${standing}`)

  const words = { description, outcome, foldedOutcome: foldForSearch(outcome) }
  wordsByRun.set(run, words)
  return words
}

function textsIn(value: Json | undefined): string[] {
  if (typeof value === 'string') return [value]
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : []
}
