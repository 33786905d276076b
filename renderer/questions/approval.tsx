import { Check } from 'lucide-react'
import { useState } from 'react'
import { codeOf } from '../../common/text/code-call.ts'
import { harmless } from '../../common/text/harmless.ts'
import type { Call } from '../../main/store/records.ts'
import { CodeToApprove } from '../code/code.tsx'
import { AnswerButton } from './answering.tsx'
import { EditForm } from './edit-form.tsx'
import { GrantForm } from './grant-form.tsx'
import { Moves } from './moves.tsx'
import { DenyForm } from './plain-questions.tsx'

export function Approval({ call }: { call: Call }) {
  const [form, setForm] = useState<'edit' | 'deny' | 'grant'>()
  const code = codeOf(call)
  const back = () => setForm(undefined)

  if (form === 'edit') return <EditForm call={call} onBack={back} />
  if (form === 'grant') return <GrantForm call={call} onBack={back} />
  if (form === 'deny') return <DenyForm onBack={back} />

  return (
    <>
      <Moves moves={call.moves} />
      {code && <CodeToApprove code={code} />}
      <details className="small">
        <summary className="muted">Exact input</summary>
        <pre>{harmless(`${call.tool} ${JSON.stringify(call.sent, null, 2)}`)}</pre>
      </details>

      <div className="row answers">
        <AnswerButton primary answer={{ kind: 'approve' }}>
          <Check /> Approve
        </AnswerButton>
        <button type="button" className="button" onClick={() => setForm('edit')}>
          Edit…
        </button>
        <button type="button" className="button" onClick={() => setForm('deny')}>
          Deny…
        </button>
        {!code && (
          <button type="button" className="button" onClick={() => setForm('grant')}>
            Grant…
          </button>
        )}
      </div>
    </>
  )
}
