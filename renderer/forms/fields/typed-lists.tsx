/** Lists that are quicker typed than clicked together. */
import type { FieldProps } from '@rjsf/utils'
import { displayUnit } from '../../../common/frames/units.ts'
import { asObject } from '../../../common/json.ts'
import { unitOf } from '../schema/subject.ts'
import { parseFormulas, parseNumbers } from '../schema/typed-lists.ts'
import { useField } from './context.ts'
import { TypedEntry } from './typed-entry.tsx'

export function NumbersField(props: FieldProps) {
  const { state, subject, value, set, control, label } = useField(props)

  return (
    <div className="typed-list">
      <TypedEntry
        {...control}
        lines={1}
        value={value}
        format={(numbers) => [numbers].flat().join(', ')}
        parse={(text) => parseNumbers(text, label)}
        onChange={set}
      />
      <span className="muted">{displayUnit(unitOf(props.schema, subject, state))}</span>
    </div>
  )
}

export function FormulasField(props: FieldProps) {
  const { state, value, set, control, label } = useField(props)
  const detectors = state.lab.instruments.flatMap((each) => each.detectors.map(({ id }) => id))
  const [over = 'bl.i0', counted = 'bl.det'] = detectors.length > 1 ? detectors : []

  return (
    <TypedEntry
      {...control}
      lines={2}
      placeholder={`ratio = ${counted} / ${over}`}
      value={value}
      format={(formulas) => {
        const lines = Object.entries(asObject(formulas)).map((sides) => sides.join(' = '))
        return lines.join('\n')
      }}
      parse={(text) => parseFormulas(text, label)}
      onChange={set}
    />
  )
}
