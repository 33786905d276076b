import './measurement-plot.css'
import { useMemo, useState } from 'react'
import { HITS } from '../../common/presentation.ts'
import { fitIn } from '../../common/scan-fit.ts'
import type { Quantity, Run } from '../../main/store/records.ts'
import type { Estimate, FittedModel } from '../../main/workflows/fitted-model.ts'
import { useEngine } from '../engine/state.ts'
import { showFrame } from '../screen.ts'
import { Problem } from '../ui/problem.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { axisTitle } from '../ui/wording.ts'
import { Choice } from './choice.tsx'
import { DriftPlot, useDrifts } from './drift-plot.tsx'
import { EarlierScans, useOverlays } from './earlier-scans.tsx'
import { FitBar } from './fit-bar.tsx'
import { gridOf } from './grid.ts'
import { HeatMap } from './heat-map.tsx'
import { LinePlot } from './line-plot.tsx'
import { axisAlong, curveOf, soleAxisOf, thresholdsOf } from './measured.ts'
import { ModelMap, Slices, useModel } from './model-plots.tsx'
import { PointActions } from './point-actions.tsx'
import { PointSpectra } from './point-spectra.tsx'
import { type Measured, Series } from './series.ts'

type Props = { run: Run; series: readonly Series[] }

type View = 'points' | 'drift' | 'slices' | 'mean' | 'uncertainty'

/** A scan that has no other values is for its images. */
const OF_IMAGE = new Set(['mean', 'sharpness'])

const NO_POINTS = new Series('')

/** One series of a run, as measured or as its model or its drift. */
export function MeasurementPlot({ run, series }: Props) {
  const [preferred, setPreferred] = useState(run.presentation.signal)
  const [overlaid, setOverlaid] = useState<readonly number[]>([])
  const [picked, setPicked] = useState<Measured>()
  const [chosen, setChosen] = useState<string>()
  const [wantedView, setView] = useState<View>()
  const [site, setSite] = useState<string>()

  const names = series.map(({ name }) => name).filter((name) => name !== HITS)
  const named = (wanted: string | undefined) => series.find(({ name }) => name === wanted)
  const points = named(chosen ?? names[0]) ?? NO_POINTS
  const hits = named(HITS) ?? NO_POINTS
  const measured = series.reduce((count, { length }) => count + length, 0)
  const { value: model, problem } = useModel(run, measured)
  const drifts = useDrifts(run, points)
  const fitted = useMemo(() => fitIn(run), [run])

  const latest = points.at(-1)
  const values = latest?.values.filter(({ value }) => typeof value !== 'string') ?? []
  const shown = values.find(({ name }) => name === preferred) ?? mostTelling(values)
  const [measure] = values
  if (!latest || !shown || !measure) return null

  function pick(point: Measured | undefined) {
    setPicked(point)
    if (point?.frame) showFrame(point.frame)
  }

  const drift = drifts.find(({ name }) => name === site) ?? drifts[0]
  const views = viewsOf(model, drift !== undefined)
  const view = views.find((each) => each === wantedView) ?? views[0] ?? 'points'
  const plotted = { points, picked, onPick: pick }
  const spectral = points.withSpectra.find((name) => name === shown.name) ?? points.withSpectra[0]
  const modelled = shown === measure && model?.slices.length === 1 ? model.slices[0] : undefined
  const fit: readonly Estimate[] | undefined =
    fitted?.signal === shown.name ? fitted.curve : modelled
  const centre = fitted?.centre ?? undefined
  const leads = run.presentation.grid && (fitted || values.some(({ name }) => !OF_IMAGE.has(name)))

  return (
    <section className="measurements" aria-label="Plot" data-leads={Boolean(leads)}>
      <div className="pane-bar">
        <h2>{latest.series}</h2>
        <span className="muted small figures truncate grow">
          {points.length} {points.length === 1 ? 'point' : 'points'}
          {values.length === 1 && Number(run.presentation.grid?.length) > 1 && ` of ${shown.name}`}
          {(view === 'slices' || (view === 'points' && fit?.[0]?.low !== undefined)) &&
            ', model with 95% band'}
        </span>
        <EarlierScans run={run} signal={shown.name} chosen={overlaid} onChange={setOverlaid} />
        <Choice label="Series" options={names} value={latest.series} onChange={setChosen} />
        {view === 'points' && (
          <Choice
            label="Plotted value"
            options={values.map(({ name }) => name)}
            value={shown.name}
            onChange={setPreferred}
          />
        )}
        {view === 'drift' && drift && (
          <Choice
            label="Site"
            options={drifts.map(({ name }) => name)}
            value={drift.name}
            onChange={setSite}
          />
        )}
        {views.length > 1 && (
          <Segmented label="Plot shows" options={views} value={view} onChange={setView} />
        )}
      </div>
      <Problem text={problem && `The model could not be drawn. ${problem}`} />
      {fitted && <FitBar fit={fitted} unit={latest.position[0]?.unit ?? ''} />}

      {view === 'points' && <Points {...plotted} {...{ run, shown, fit, centre, overlaid }} />}
      {view === 'drift' && drift && <DriftPlot drift={drift} />}
      {view === 'slices' && model && <Slices {...{ model, points, measure }} />}
      {(view === 'mean' || view === 'uncertainty') && model && (
        <ModelMap {...plotted} {...{ model, measure }} of={view === 'mean' ? view : 'deviation'} />
      )}
      {spectral && <PointSpectra {...plotted} run={run} name={spectral} />}
      <PointActions {...plotted} {...{ run, hits }} />
    </section>
  )
}

/** The most telling comes first. */
function viewsOf(model: FittedModel | null | undefined, hasDrift: boolean): View[] {
  const views: View[] = []
  if (model?.map) views.push('mean', 'uncertainty')
  if (model && model.slices.length > 1) views.push('slices')

  if (!hasDrift) return [...views, 'points']
  return model ? [...views, 'points', 'drift'] : ['drift', 'points']
}

type PointsProps = {
  run: Run
  points: Series
  shown: Quantity
  fit: readonly Estimate[] | undefined
  centre: number | undefined
  /** The ids of earlier runs. */
  overlaid: readonly number[]
  picked: Measured | undefined
  onPick(point: Measured | undefined): void
}

/** A map of a grid, or else a curve. */
function Points(props: PointsProps) {
  const { run, points, shown } = props
  const grid = useMemo(
    () => gridOf(points, shown.name, run.presentation.grid ?? []),
    [points, shown.name, run],
  )

  const slicedBy = run.presentation.grid?.at(-3)?.parameter
  if (grid) return <HeatMap {...props} {...{ grid, slicedBy }} />
  return <Curve {...props} />
}

function Curve({ run, points, shown, fit, centre, overlaid, picked, onPick }: PointsProps) {
  const along = soleAxisOf(run)
  const ringed = points.indexOf(picked?.id)
  const curve = useMemo(
    () => curveOf(points, shown.name, ringed, along),
    [points, shown.name, ringed, along],
  )
  // A run's thresholds never change.
  const [thresholds] = useState(() => thresholdsOf(run))
  const axis = axisAlong(points, along)
  const { overlays, problem } = useOverlays({ run, signal: shown.name, chosen: overlaid })
  const places = usePlaces(along, centre)

  return (
    <>
      <Problem text={problem && `The earlier scans could not be loaded. ${problem}`} />
      <LinePlot
        points={curve}
        name={`run ${run.id}`}
        others={overlays}
        places={places}
        count={points.length}
        fit={fit}
        thresholds={shown.name === (run.presentation.signal ?? shown.name) ? thresholds : undefined}
        xTitle={axis ? axisTitle(axis.name, axis.unit) : 'point'}
        isCount={!axis}
        yTitle={axisTitle(shown.name, shown.unit)}
        picked={curve.findIndex(({ index }) => index === ringed)}
        onPick={(drawn) => onPick(curve[drawn] && points.at(curve[drawn].index))}
      />
    </>
  )
}

/** The fit's centre, and where the scanned parameter is at present. */
function usePlaces(parameter: string | undefined, centre: number | undefined) {
  const now = useEngine(({ readbacks }) => {
    const reading = parameter === undefined ? undefined : readbacks[parameter]
    return reading && 'value' in reading ? reading.value : undefined
  })

  return useMemo(
    () =>
      Object.entries({ centre, now }).flatMap(([name, x]) =>
        typeof x === 'number' ? { name, x } : [],
      ),
    [centre, now],
  )
}

/** What the operator asked to measure comes first. Of a frame's own numbers, sharpness. */
function mostTelling(values: readonly Quantity[]): Quantity | undefined {
  return values.find(({ name }) => name !== 'mean') ?? values[0]
}
