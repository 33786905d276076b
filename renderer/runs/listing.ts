/** Which runs the list shows, and in what order. */
import { foldForSearch } from '../../common/text/search-text.ts'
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

/** The runs that have every word, in their own description or in what was written in them. */
export function matching(
  runs: readonly Run[],
  words: readonly string[],
  mentions: readonly Mention[],
): Listed[] {
  const mentionsByRun = new Map(mentions.map((mention) => [mention.run, mention]))
  const sought = words.map((word) => ({ word, folded: foldForSearch(word) }))

  return runs.toReversed().flatMap((run) => {
    const description = foldForSearch(`#${run.id} ${run.title} ${run.workflow} ${run.status}`)
    const missing = sought.filter(({ folded }) => !description.includes(folded))
    const mention = missing.length > 0 ? mentionsByRun.get(run.id) : undefined

    if (!missing.every(({ word }) => mention?.words.includes(word))) return []
    return { run, depth: 0, children: 0, passage: mention?.passage }
  })
}
