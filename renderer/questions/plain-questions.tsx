import { Check } from 'lucide-react'
import { useState } from 'react'
import { harmless } from '../../common/text/harmless.ts'
import type { Call, Difference, DoubtChoice } from '../../main/store/records.ts'
import { useTyped } from '../composer/draft.ts'
import { WholeMarkdown } from '../timeline/markdown.tsx'
import { withSymbols } from '../ui/wording.ts'
import { AnswerButton, AnswerForm } from './answering.tsx'
import { Moves } from './moves.tsx'

export function Consent({ lines }: { lines: readonly string[] }) {
  const [denying, setDenying] = useState(false)

  return (
    <>
      <ul className="terms figures">
        {lines.map((line) => (
          <li key={line}>{withSymbols(line)}</li>
        ))}
      </ul>

      {denying ? (
        <DenyForm onBack={() => setDenying(false)} />
      ) : (
        <div className="row answers">
          <AnswerButton primary answer={{ kind: 'approve' }}>
            <Check /> Approve
          </AnswerButton>
          <button type="button" className="button" onClick={() => setDenying(true)}>
            Deny…
          </button>
        </div>
      )}
    </>
  )
}

export function Gate({ document, isCode }: { document: string; isCode?: boolean }) {
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <section className="gate-document" aria-label="To read first" tabIndex={0}>
        {isCode ? <pre>{harmless(document)}</pre> : <WholeMarkdown text={harmless(document)} />}
      </section>
      <Consent lines={[]} />
    </>
  )
}

export function DenyForm({ onBack }: { onBack(): void }) {
  const read = (form: FormData) =>
    ({ kind: 'deny', reason: String(form.get('reason')).trim() || undefined }) as const

  return (
    <AnswerForm action="Deny" read={read} onBack={onBack}>
      <input
        className="field"
        name="reason"
        aria-label="Reason"
        placeholder="Why not? (optional)"
      />
    </AnswerForm>
  )
}

const doubtWords: Record<DoubtChoice, string> = {
  happened: 'It happened',
  retry: 'Do it again',
  fail: 'It failed',
}

/** No choice is put forward: only the operator can look at the instrument. */
export function Doubt({ choices, call }: { choices: readonly DoubtChoice[]; call?: Call }) {
  return (
    <>
      <Moves moves={call?.moves ?? []} />
      <div className="row answers">
        {choices.map((kind) => (
          <AnswerButton key={kind} answer={{ kind }}>
            {doubtWords[kind]}
          </AnswerButton>
        ))}
      </div>
    </>
  )
}

export function Moved({ differences }: { differences: readonly Difference[] }) {
  const isAllChoices = differences.every(({ was }) => typeof was === 'string')

  return (
    <div className="row answers">
      {differences.length > 0 && (
        <AnswerButton answer={{ kind: 'restore' }}>
          {isAllChoices ? 'Set it back' : 'Move back'}, then go on
        </AnswerButton>
      )}
      <AnswerButton answer={{ kind: 'keep' }}>Go on from here</AnswerButton>
    </div>
  )
}

export function TextAnswer({ field }: { field: string }) {
  const [text = '', setText] = useTyped(field)

  return (
    <AnswerForm action="Answer" read={() => ({ kind: 'text', text })}>
      <input
        className="field"
        aria-label="Your answer"
        required
        value={text}
        onChange={(event) => setText(event.target.value)}
      />
    </AnswerForm>
  )
}
