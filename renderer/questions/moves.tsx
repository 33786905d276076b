import { formatNumber } from '../../common/frames/units.ts'
import type { Move } from '../../main/store/records.ts'
import { quantity } from '../ui/wording.ts'

export function Moves({ moves }: { moves: readonly Move[] }) {
  if (moves.length === 0) return null

  return (
    <ul className="moves figures">
      {moves.map(({ parameter, unit, from, to, reach }) => (
        <li key={parameter}>
          <span className="muted">{parameter}</span>{' '}
          <span>
            {from === to ? 'stays at' : `${quantity(from, unit)} →`} <b>{quantity(to, unit)}</b>
          </span>{' '}
          <span className="muted small">
            {reach && `spans ${formatNumber(reach[0])} to ${quantity(reach[1], unit)}`}
          </span>
        </li>
      ))}
    </ul>
  )
}
