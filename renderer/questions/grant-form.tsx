import { displayUnit } from '../../common/frames/units.ts'
import type { Call, Move } from '../../main/store/records.ts'
import { useLab } from '../engine/state.ts'
import { quantity } from '../ui/wording.ts'
import { AnswerForm } from './answering.tsx'
import { spanOf, termFrom } from './grant-terms.ts'

export function GrantForm({ call, onBack }: { call: Call; onBack(): void }) {
  const read = (form: FormData) => ({ kind: 'approve', grant: [termFrom(call, form)] }) as const

  return (
    <AnswerForm action="Approve and grant" read={read} onBack={onBack}>
      <p className="muted small">
        Approve this, and let the run use <code>{call.tool}</code> again without asking:
      </p>

      {call.moves.map((move) => (
        <Bounds key={move.parameter} move={move} />
      ))}

      <label className="form-line">
        <span>At most</span>
        <input className="field" name="times" defaultValue={10} />
        <span className="muted">times</span>
      </label>
    </AnswerForm>
  )
}

function Bounds({ move }: { move: Move }) {
  const name = move.parameter
  const span = spanOf(move)
  if (!span) return <Choices move={move} />

  return (
    <div className="form-line">
      <span>{name}</span>
      <input className="field" name={name} aria-label={`${name} from`} defaultValue={span[0]} />
      <span className="muted">to</span>
      <input className="field" name={name} aria-label={`${name} to`} defaultValue={span[1]} />
      <span className="muted">{displayUnit(move.unit)}</span>
    </div>
  )
}

/** A text can be granted only as it is in this call. */
function Choices({ move }: { move: Move }) {
  const parameters = useLab().instruments.flatMap((instrument) => instrument.parameters)
  const parameter = parameters.find(({ id }) => id === move.parameter)
  const choices = parameter?.kind === 'choice' ? parameter.choices : [String(move.to)]

  return (
    <div className="form-line">
      <span>{move.parameter}</span>
      {choices.map((choice) => (
        <label key={choice} className="row">
          <input
            type="checkbox"
            name={move.parameter}
            value={choice}
            defaultChecked={choice === move.to}
          />
          {quantity(choice, '')}
        </label>
      ))}
    </div>
  )
}
