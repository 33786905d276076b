import 'uplot/dist/uPlot.min.css'
import './line-plot.css'
import { type PointerEvent, useEffect, useRef, useState, useSyncExternalStore } from 'react'
import uPlot from 'uplot'
import { formatNumber } from '../../common/frames/units.ts'
import type { Estimate } from '../../main/workflows/fitted-model.ts'
import { useSize } from '../ui/use-size.ts'
import { moment } from '../ui/wording.ts'
import type { Threshold } from './measured.ts'
import type { Place } from './plot-marks.ts'
import { colourOfCurve, optionsFor } from './plot-options.ts'
import { nearestIndex, type PlotPoint, tableOf } from './plot-table.ts'

export type Curve = { readonly name: string; readonly points: readonly PlotPoint[] }

type Props = {
  points: readonly PlotPoint[]
  /** How many were measured, if `points` are only those that it takes to draw them. */
  count?: number
  /** Further curves, which the key tells from the first by `name`. */
  others?: readonly Curve[]
  name?: string
  /** A model's curve, with its band if it has one. */
  fit?: readonly Estimate[]
  /** Drawn as dashed lines, and kept in view. */
  thresholds?: readonly Threshold[]
  /** Drawn as upright lines, where they are in view. */
  places?: readonly Place[]
  xTitle: string
  yTitle: string
  /** Whether x is in seconds since 1970. */
  isTime?: boolean
  /** Whether x is a point's number. */
  isCount?: boolean
  /** Whether y has a log scale. A point that is not above zero is drawn below it. */
  isLog?: boolean
  /** Dragging across it zooms in, and a double-click out again. */
  canZoom?: boolean
  /** The index of the point to ring. */
  picked?: number
  onPick?(index: number): void
}

const NONE: readonly never[] = []

export function LinePlot(props: Props) {
  const { points, others = NONE, name = '', fit = NONE, picked, onPick } = props
  const {
    xTitle,
    yTitle,
    isTime = false,
    isCount = false,
    isLog = false,
    thresholds = NONE,
  } = props
  const { canZoom = false, places = NONE } = props
  const shownPlaces = useRef(places)
  const [ref, size] = useSize()
  const host = useRef<HTMLDivElement>(null)
  const [plot, setPlot] = useState<uPlot>()
  const [cursor, setCursor] = useState<number | null>(null)
  const dark = useSyncExternalStore(watchScheme, isDark)
  const curves = others.length + 1
  const hasFit = fit.length > 0

  // The plot is made anew when the scheme changes, because its colours are read only here.
  useEffect(() => {
    if (!host.current) return
    const layout = { xTitle, yTitle, isTime, isCount, isLog, canZoom, curves, hasFit, thresholds }
    const options = optionsFor(host.current, { ...layout, places: () => shownPlaces.current })
    const hooks = { setCursor: [(plot: uPlot) => setCursor(cursorOf(plot))] }
    const made = new uPlot({ ...options, hooks }, undefined, host.current)
    setPlot(made)
    return () => made.destroy()
  }, [xTitle, yTitle, isTime, isCount, isLog, canZoom, curves, hasFit, thresholds, dark])

  useEffect(() => plot?.setSize(size), [plot, size])
  useEffect(() => {
    const ringed = points.filter((_, index) => index === picked)
    const measured = [points, ...others.map((other) => other.points)]
    const band = [edgeOf(fit, 'high'), edgeOf(fit, 'low')]
    const table = tableOf([...measured, ringed, fit, ...band, barsOf(points)])
    if (table.length === plot?.series.length) plot.setData(table)
  }, [plot, points, others, fit, picked])
  useEffect(() => {
    if (shownPlaces.current === places) return
    shownPlaces.current = places
    plot?.redraw(false)
  }, [plot, places])

  function pickAt({ button, clientX }: PointerEvent) {
    const x = plot?.posToVal(clientX - plot.over.getBoundingClientRect().left, 'x')
    if (button === 0 && x !== undefined && points.length > 0) onPick?.(nearestIndex(points, x))
  }

  const counted = `${yTitle} against ${xTitle || 'time'}, ${props.count ?? points.length} points`
  const levels = thresholds.map(({ name, value }) => `${name} ${formatNumber(value)}`)
  const label = [
    counted,
    ...(isLog ? ['log scale'] : []),
    ...(hasFit ? ['with the model'] : []),
    ...(points.some(({ error }) => error !== undefined) ? ['with error bars'] : []),
    ...others.map((other) => `beside ${other.name}`),
    ...levels,
  ].join(', ')

  return (
    <div className="line-plot" ref={ref} role="img" aria-label={label}>
      <div className="plot-host" ref={host} onPointerUp={pickAt} />
      <Key curves={[{ name, points }, ...others]} {...{ fit, cursor, isTime }} />
    </div>
  )
}

type KeyProps = {
  curves: readonly Curve[]
  fit: readonly Estimate[]
  cursor: number | null
  isTime: boolean
}

/** Names the curves, and gives their values at the pointer. */
function Key({ curves, fit, cursor, isTime }: KeyProps) {
  const at = (points: readonly PlotPoint[]) => {
    const point = cursor === null ? undefined : points[nearestIndex(points, cursor)]
    if (!point || point.y === null) return ''
    return `${formatNumber(point.y)} at ${isTime ? moment(point.x * 1000) : formatNumber(point.x)}`
  }

  return (
    <div className="plot-key small figures">
      {curves.map(({ name, points }, index) => (
        <span key={name}>
          {curves.length > 1 && <b style={{ color: colourOfCurve(index) }}>{name} </b>}
          {at(points)}
        </span>
      ))}
      {at(fit) && <span>model {at(fit)}</span>}
    </div>
  )
}

function cursorOf(plot: uPlot): number | null {
  const { left = -1 } = plot.cursor
  return left < 0 ? null : plot.posToVal(left, 'x')
}

function edgeOf(fit: readonly Estimate[], edge: 'low' | 'high'): PlotPoint[] {
  return fit.map((estimate) => ({ x: estimate.x, y: estimate[edge] ?? null }))
}

function barsOf(points: readonly PlotPoint[]): PlotPoint[] {
  return points.flatMap(({ x, y, error }) => {
    return y === null || !error ? [] : [y - error, y + error].map((end) => ({ x, y: end }))
  })
}

const DARK = '(prefers-color-scheme: dark)'
const darkScheme = matchMedia(DARK)

/** Asks afresh: Chromium sends no `change` from a list whose `matches` was read just before. */
function isDark(): boolean {
  return matchMedia(DARK).matches
}

function watchScheme(onChange: () => void): () => void {
  darkScheme.addEventListener('change', onChange)
  return () => darkScheme.removeEventListener('change', onChange)
}
