import { useState } from 'react'
import { messageOf } from '../../common/errors.ts'
import { displayUnit } from '../../common/frames/units.ts'
import type { Range } from '../../instruments/contract.ts'
import { parseNumber } from '../ui/number-entry.ts'
import { type Area, AXES } from './area.ts'

const ENDS = ['from', 'to'] as const

type Texts = Readonly<Record<`${(typeof AXES)[number]} ${(typeof ENDS)[number]}`, string>>

/** An area's bounds as text. While they don't make an area, `problem` says why. */
export function useBounds(area: Area, onChange: (area: Area) => void) {
  const [typed, setTyped] = useState<{ area: Area; texts: Texts; problem?: string }>()
  const { texts, problem } =
    typed?.area === area ? typed : { texts: textsOf(area), problem: undefined }

  function type(name: keyof Texts, text: string) {
    const changed = { ...texts, [name]: text }
    try {
      const parsed = { x: rangeIn(changed, 'x'), y: rangeIn(changed, 'y') }
      setTyped({ area: parsed, texts: changed })
      onChange(parsed)
    } catch (error) {
      setTyped({ area, texts: changed, problem: messageOf(error) })
    }
  }

  return { texts, problem, type }
}

export function Bounds({ bounds, unit }: { bounds: ReturnType<typeof useBounds>; unit: string }) {
  return (
    <div className="row bounds muted small">
      {AXES.flatMap((axis) =>
        ENDS.map((end) => (
          <label key={`${axis} ${end}`} className="row">
            {end === 'from' ? axis : 'to'}
            <input
              className="field"
              aria-label={`${axis} ${end}`}
              value={bounds.texts[`${axis} ${end}`]}
              onChange={(event) => bounds.type(`${axis} ${end}`, event.target.value)}
            />
          </label>
        )),
      )}
      {displayUnit(unit)}
    </div>
  )
}

function textsOf({ x, y }: Area): Texts {
  return { 'x from': `${x[0]}`, 'x to': `${x[1]}`, 'y from': `${y[0]}`, 'y to': `${y[1]}` }
}

function rangeIn(texts: Texts, axis: (typeof AXES)[number]): Range {
  const from = parseNumber(texts[`${axis} from`], axis)
  const to = parseNumber(texts[`${axis} to`], axis)
  if (from === to) throw new Error(`${axis}: the two ends are the same.`)
  return from < to ? [from, to] : [to, from]
}
