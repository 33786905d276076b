/** What the run would cost, and what is wrong with it, while its form is being filled in. */
import { CircleAlert, TriangleAlert } from 'lucide-react'
import { useEffect, useState } from 'react'
import { roughDuration } from '../../common/duration.ts'
import { messageOf } from '../../common/errors.ts'
import { countedWithCommas } from '../../common/text/counted.ts'
import { formatBytes } from '../../common/text/format-bytes.ts'
import type { Costing } from '../../main/tasks/estimate.ts'
import { api } from '../engine/api.ts'
import { withSymbols } from '../ui/wording.ts'
import { type Draft, inputOf, type Schema } from './schema/shape.ts'
import { mistakesIn } from './schema/validator.ts'

export type Filling = { workflow: string; schema: Schema; draft: Draft }

/** `unfinished` is what the form itself finds, before the engine is asked. */
type Review = { readonly draft: Draft; readonly unfinished?: string; readonly costing?: Costing }

const PAUSE_IN_TYPING_MS = 250

export function Summary(props: Filling) {
  const { draft, unfinished, costing } = useReview(props) ?? {}
  const { problems = [], lines = [], isRefused } = costing ?? {}
  const Flag = isRefused ? CircleAlert : TriangleAlert
  const details = lines.filter((line) => !problems.includes(line))

  return (
    <section
      className="form-summary"
      aria-label="Summary"
      aria-live="polite"
      aria-busy={draft !== props.draft}
    >
      {unfinished && <p className="muted">{unfinished}</p>}
      {problems.map((problem) => (
        <p key={problem} className={isRefused ? 'flagged tone-bad' : 'flagged tone-attention'}>
          <Flag /> {withSymbols(problem)}
        </p>
      ))}
      {costing && details.length > 0 && (
        <details>
          <summary className="figures">
            {figuresOf(costing) || withSymbols(details[0] ?? '')}
          </summary>
          <p className="muted small">{withSymbols(details.join(' '))}</p>
        </details>
      )}
    </section>
  )
}

/** "90 images · about 12 min · 760 MB on disk" */
function figuresOf({ images, seconds, isLeastTime, bytes }: Costing): string {
  const time = seconds && `${isLeastTime ? 'at least' : 'about'} ${roughDuration(seconds * 1000)}`
  const figures = [
    images && countedWithCommas(images, 'image'),
    time,
    bytes && `${formatBytes(bytes)} on disk`,
  ]
  return figures.filter(Boolean).join(' · ')
}

function useReview({ workflow, schema, draft }: Filling): Review | undefined {
  const [review, setReview] = useState<Review>()

  useEffect(() => {
    const outdated = new AbortController()
    const { signal } = outdated

    async function ask() {
      const [mistake] = mistakesIn(schema, draft)
      if (mistake) return { unfinished: mistake.stack }
      return {
        costing: await api.estimate({ workflow, input: inputOf(schema, draft) }, { signal }),
      }
    }

    const timer = setTimeout(async () => {
      const found = await ask().catch((error) => ({
        unfinished: `No estimate: ${messageOf(error)}`,
      }))
      if (!signal.aborted) setReview({ draft, ...found })
    }, PAUSE_IN_TYPING_MS)

    return () => {
      clearTimeout(timer)
      outdated.abort()
    }
  }, [workflow, schema, draft])

  return review
}
