/** Other scans of the same parameter, to lay under the one on screen. */
import '../ui/menu.css'
import { Check, Layers } from 'lucide-react'
import { DropdownMenu as Menu } from 'radix-ui'
import { useMemo } from 'react'
import { valueAt } from '../../common/json.ts'
import type { Run } from '../../main/store/records.ts'
import { useEngine } from '../engine/state.ts'
import { useLatest } from '../engine/use-latest.ts'
import { moment } from '../ui/wording.ts'
import type { Curve } from './line-plot.tsx'
import { loadSeries } from './load-series.ts'
import { curveOf, soleAxisOf } from './measured.ts'

const MOST_OFFERED = 20
const NONE: readonly Curve[] = []

type Props = { run: Run; signal: string; chosen: readonly number[] }

export function EarlierScans(props: Props & { onChange(chosen: number[]): void }) {
  const { run, signal, chosen, onChange } = props
  const runs = useEngine(({ rows }) => rows.runs)
  const offered = useMemo(
    () => runs.filter((other) => isComparable(other, run, signal)).slice(-MOST_OFFERED),
    [runs, run, signal],
  )
  if (offered.length === 0) return null

  const toggle = (id: number) => {
    onChange(chosen.includes(id) ? chosen.filter((each) => each !== id) : [...chosen, id])
  }

  return (
    <Menu.Root modal={false}>
      <Menu.Trigger className="button quiet small">
        <Layers /> Overlay{chosen.length > 0 && ` (${chosen.length})`}
      </Menu.Trigger>
      <Menu.Content className="menu earlier-scans small" align="end">
        {offered.toReversed().map(({ id, title, createdAt }) => (
          <Menu.CheckboxItem
            key={id}
            className="truncate"
            checked={chosen.includes(id)}
            onCheckedChange={() => toggle(id)}
            onSelect={(event) => event.preventDefault()}
          >
            <Menu.ItemIndicator>
              <Check />
            </Menu.ItemIndicator>
            Run {id}{' '}
            <span className="muted">
              {moment(createdAt)} · {title}
            </span>
          </Menu.CheckboxItem>
        ))}
      </Menu.Content>
    </Menu.Root>
  )
}

export function useOverlays({ run, signal, chosen }: Props) {
  const along = soleAxisOf(run)
  const { value = NONE, problem } = useLatest(`${signal} ${chosen}`, async () => {
    const curves = chosen.map(async (id) => {
      const [series] = await loadSeries(id)
      const points = series ? curveOf(series, signal, -1, along) : []
      const hasSignal = points.some(({ y }) => y !== null)
      return { name: hasSignal ? `run ${id}` : `run ${id} has no ${signal}`, points }
    })
    return chosen.length > 0 ? Promise.all(curves) : NONE
  })
  return { overlays: value, problem }
}

/** What a run has measured is known from its result, once it has one. */
function isComparable(other: Run, run: Run, signal: string): boolean {
  const along = soleAxisOf(run)
  if (other.id >= run.id || !along || soleAxisOf(other) !== along) return false

  const data = valueAt(other.result, 'data')
  return data ? Object.hasOwn(Object(data), signal) : other.ending !== 'denied'
}
