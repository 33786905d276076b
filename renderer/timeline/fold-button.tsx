import { ChevronRight } from 'lucide-react'
import { countedWithCommas } from '../../common/text/counted.ts'
import type { Fold } from './entries.ts'

/** By the end of a tool's name, the most telling first. */
const NOUNS = new Map([
  ['acquire_image', 'image'],
  ['count', 'count'],
  ['set', 'setting'],
  ['read', 'reading'],
])

export function FoldButton({ fold, onToggle }: { fold: Fold; onToggle?(fold: Fold): void }) {
  const { step, to, isOpen } = fold

  return (
    <button
      type="button"
      className="call-line fold figures"
      aria-expanded={isOpen}
      onClick={() => onToggle?.(fold)}
    >
      <ChevronRight />
      <span className="truncate">
        {to !== undefined && (
          <strong>
            Steps {(step + 1).toLocaleString('en')}–{to.toLocaleString('en')}:{' '}
          </strong>
        )}
        {describe(fold)}
      </span>
    </button>
  )
}

/** "10 images, 12 settings" */
function describe({ tools, children = 0 }: Fold): string {
  const counts = new Map([...NOUNS.values()].map((noun) => [noun, 0]))
  for (const [tool, count] of Object.entries(tools)) {
    const noun = NOUNS.get(tool.slice(tool.lastIndexOf('.') + 1)) ?? `${tool} call`
    counts.set(noun, (counts.get(noun) ?? 0) + count)
  }

  return [...counts.set('child run', children)]
    .flatMap(([noun, count]) => (count > 0 ? countedWithCommas(count, noun) : []))
    .join(', ')
}
