import { useId } from 'react'
import { displayUnit } from '../../common/frames/units.ts'
import type { Call } from '../../main/store/records.ts'
import { useLab } from '../engine/state.ts'
import { AnswerForm } from './answering.tsx'
import { fieldsOf, type InputField, inputFrom } from './input-fields.ts'

export function EditForm({ call, onBack }: { call: Call; onBack(): void }) {
  const fields = fieldsOf(call, useLab())
  const read = (form: FormData) => ({ kind: 'approve', input: inputFrom(fields, form) }) as const

  return (
    <AnswerForm action="Approve as edited" read={read} onBack={onBack}>
      {fields.length === 0 && <p className="muted">This call has no input to edit.</p>}
      <div className="edit-fields">
        {fields.map((field) => (
          <Field key={field.name} field={field} />
        ))}
      </div>
    </AnswerForm>
  )
}

function Field({ field }: { field: InputField }) {
  const id = useId()
  const shared = { id, className: 'field', name: field.name, defaultValue: field.text }

  return (
    <div className={`form-line ${field.kind}`}>
      <label htmlFor={id}>{field.name}</label>
      {field.choices ? (
        <select {...shared}>
          {field.choices.map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      ) : field.kind === 'number' ? (
        <input {...shared} />
      ) : (
        <textarea {...shared} />
      )}
      <span className="muted">{displayUnit(field.unit)}</span>
    </div>
  )
}
