import type uPlot from 'uplot'
import { tickLabel } from '../../common/frames/axis.ts'
import { clamp } from '../../common/numbers.ts'
import { moment } from '../ui/wording.ts'
import type { Threshold } from './measured.ts'
import { errorBars, type Place, placeLines } from './plot-marks.ts'
import { thresholdLines } from './threshold-lines.ts'

export type Layout = {
  readonly xTitle: string
  readonly yTitle: string
  /** Whether x is in seconds since 1970. */
  readonly isTime: boolean
  /** Whether x is a point's number, which has no fractions. */
  readonly isCount: boolean
  readonly isLog: boolean
  readonly canZoom: boolean
  readonly curves: number
  /** Whether a fit is drawn, in which case the measured points are not joined. */
  readonly hasFit: boolean
  readonly thresholds: readonly Threshold[]
  /** Asked at each drawing. */
  places(): readonly Place[]
}

const CLOCK_STEPS = [
  ...[1, 60].flatMap((unit) => [1, 2, 5, 10, 30].map((count) => count * unit)),
  ...[1, 2, 6, 12, 24, 48, 168].map((hours) => hours * 3600),
]

const DASHES = [[], [6, 3], [2, 3]]

/** uPlot would also step by 2.5, which a label would round. */
const STEPS = Array.from({ length: 61 }, (_, index) => index - 30).flatMap((power) =>
  [1, 2, 5].map((multiple) => Number(`${multiple}e${power}`)),
)

/** uPlot's numbers for its kinds of scale. */
const [LINEAR, LOGARITHMIC] = [1, 3]

/** uPlot leaves out the labels for which a log scale has no room. */
const DECADES: uPlot.Axis = {
  values: (_, ticks) => ticks.map((tick) => (tick === null ? '' : tickLabel(tick, tick))),
}

/** The curves come first, then the ring, the fit, the two edges of its band, and error bars. */
export function optionsFor(host: HTMLElement, layout: Layout): uPlot.Options {
  const { xTitle, yTitle, isTime, isCount, isLog, canZoom, curves, hasFit, thresholds } = layout
  const colour = (name: string) => resolve(host, `var(--${name})`)
  const font = `11px ${getComputedStyle(host).fontFamily}`

  const axis: uPlot.Axis = {
    font,
    labelFont: font,
    labelSize: 18,
    stroke: colour('muted'),
    grid: { stroke: colour('line'), width: 1 },
    ticks: { show: false },
    values: (_plot, ticks, _axis, _space, step) => ticks.map((tick) => tickLabel(tick, step)),
  }
  const clock: uPlot.Axis = {
    incrs: CLOCK_STEPS,
    space: 100,
    values: (_, ticks) => ticks.map((s) => moment(s * 1000)),
  }

  const measured = Array.from({ length: curves }, (_, curve): uPlot.Series => {
    const stroke = resolve(host, colourOfCurve(curve))
    const isFitted = hasFit && curve === 0
    const points = { size: 5, fill: stroke, space: 3, ...(isFitted && { show: true }) }
    return { stroke, width: isFitted ? 0 : 1.5, dash: DASHES[Math.floor(curve / 4) % 3], points }
  })
  const ring = { show: true, size: 13, width: 2, stroke: colour('text'), fill: 'transparent' }
  const unmarked = { points: { show: false } }
  const edge = { ...unmarked, stroke: 'transparent' }

  return {
    width: 0,
    height: 0,
    padding: [curves > 1 ? 20 : 8, 24, 4, 0],
    legend: { show: false },
    cursor: { y: false, drag: { x: canZoom }, points: { show: false } },
    scales: {
      x: { time: isTime, range: (_, low, high) => padded(low, high) },
      y: { distr: isLog ? LOGARITHMIC : LINEAR },
    },
    axes: [
      {
        ...axis,
        size: 22,
        ...(isTime ? clock : { incrs: isCount ? STEPS.filter(Number.isInteger) : STEPS }),
        ...(xTitle && { label: xTitle }),
      },
      {
        ...axis,
        ...(isLog ? DECADES : { incrs: STEPS }),
        label: yTitle,
        size: 56,
        space: rowSpace,
      },
    ],
    series: [
      {},
      ...measured,
      { points: ring },
      { ...unmarked, stroke: colour('busy'), width: 1.5, pxAlign: 0 },
      edge,
      edge,
      errorBars(resolve(host, colourOfCurve(0))),
    ],
    bands: [{ series: [curves + 3, curves + 4], fill: colour('band') }],
    plugins: [
      placeLines(layout.places, colour('muted'), font),
      ...(thresholds.length > 0 ? [thresholdLines(thresholds, colour('attention'), font)] : []),
    ],
  }
}

export function colourOfCurve(curve: number): string {
  return `var(--curve-${curve % 4})`
}

/** A step may be 2.5 times the least space, and even a low plot needs two ticks to have a scale. */
function rowSpace(_plot: uPlot, _axis: number, _low: number, _high: number, height: number) {
  return clamp(height / 5, 12, 24)
}

/** Without a margin, uPlot draws only the first of several points at the last x. */
function padded(low: number, high: number): uPlot.Range.MinMax {
  const margin = (high - low) / 100 || 1
  return [low - margin, high + margin]
}

/** A canvas can't read CSS variables. */
function resolve(host: HTMLElement, colour: string): string {
  host.style.color = colour
  return getComputedStyle(host).color
}
