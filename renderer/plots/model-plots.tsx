import type { Quantity, Run } from '../../main/store/records.ts'
import type { FittedModel } from '../../main/workflows/fitted-model.ts'
import { api } from '../engine/api.ts'
import { useLatest } from '../engine/use-latest.ts'
import { isUnderWay } from '../runs/run-kinds.ts'
import { axisTitle } from '../ui/wording.ts'
import { HeatMap } from './heat-map.tsx'
import { LinePlot } from './line-plot.tsx'
import { numberOf } from './measured.ts'
import type { Measured, Series } from './series.ts'

type Props = { model: FittedModel; points: Series; measure: Quantity }

/** Between fits, which share the workers with the run itself. */
const REST_MS = 500

/** The run's model, fitted again as points arrive. */
export function useModel(run: Run, points: number) {
  const hasModel = run.presentation.fit !== undefined && points > 1
  return useLatest(hasModel ? `${run.id} ${points}` : '', async () => {
    if (!hasModel) return null
    if (isUnderWay(run)) await new Promise((resolve) => setTimeout(resolve, REST_MS))
    return api.fittedModel({ run: run.id })
  })
}

/** The model along each parameter, with the others held at the best point, which is ringed. */
export function Slices({ model, points, measure }: Props) {
  const best = points.find(model.best)

  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div className="slices" tabIndex={0}>
      {best?.position.map((place, axis) => (
        <LinePlot
          key={place.name}
          points={[{ x: numberOf(place), y: numberOf(best.values[0]) }]}
          picked={0}
          fit={model.slices[axis]}
          xTitle={axisTitle(place.name, place.unit)}
          yTitle={axisTitle(measure.name, measure.unit)}
        />
      ))}
    </div>
  )
}

type MapProps = Props & {
  of: 'mean' | 'deviation'
  picked: Measured | undefined
  onPick(point: Measured | undefined): void
}

export function ModelMap({ model: { map, best }, points, measure, of, picked, onPick }: MapProps) {
  if (!map) return null

  const grid = { x: map.x, y: map.y, values: Float64Array.from(map[of]) }
  return (
    <HeatMap
      {...{ grid, points, onPick }}
      shown={measure}
      showsPoints
      picked={picked ?? points.find(best)}
    />
  )
}
