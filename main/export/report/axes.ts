/** The frame of a plot, in SVG. */
import { shareAlong, ticksOf } from '../../../common/frames/axis.ts'
import { type Content, markup } from '../formats/markup.ts'

export type Span = { readonly low: number; readonly high: number }

/** Places the values from `low` to `high` between two coordinates of the drawing. */
export type Axis = Span & { readonly title: string; readonly from: number; readonly to: number }

const WIDTH = 440
export const AREA = { left: 68, right: WIDTH - 16, top: 10, bottom: 250 }

const HEIGHT = AREA.bottom + 42

export function place({ low, high, from, to }: Axis, value: number): number {
  return rounded(from + shareAlong({ from: low, to: high }, value) * (to - from))
}

/** With a margin, which also gives a single value some width. */
export function widened({ low, high }: Span, share = 0.04): Span {
  const margin = high > low ? (high - low) * share : Math.abs(high) / 10 || 1
  return { low: low - margin, high: high + margin }
}

/** `at` is a coordinate of the drawing. */
export function ticksOn({ low, high, from, to }: Axis, about: number) {
  const ticks = ticksOf({ from: low, to: high }, to - from, about)
  return ticks.map(({ offset, label }) => ({ at: rounded(from + offset), label }))
}

export function drawPlot(x: Axis, y: Axis, marks: Content): Content {
  const [top, bottom] = [Math.min(y.from, y.to), Math.max(y.from, y.to)]

  const across = ticksOn(x, 5).map(({ at, label }) => {
    return markup`<path d="M${at} ${top}V${bottom}"/><text x="${at}" y="${bottom + 16}">${label}</text>`
  })
  const up = ticksOn(y, 5).map(({ at, label }) => {
    return markup`<path d="M${x.from} ${at}H${x.to}"/><text class="end" x="${x.from - 6}" y="${at + 4}">${label}</text>`
  })

  return markup`<svg viewBox="0 0 ${WIDTH} ${HEIGHT}" role="img" aria-label="${y.title} against ${x.title}">
<g class="grid">${across}${up}</g>
<text x="${(x.from + x.to) / 2}" y="${HEIGHT - 6}">${x.title}</text>
<text transform="translate(12 ${(top + bottom) / 2}) rotate(-90)">${y.title}</text>
${marks}
</svg>`
}

function rounded(coordinate: number): number {
  return Number(coordinate.toFixed(1))
}
