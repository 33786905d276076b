/** Each site of a time lapse: its brightness against time, with a line for each channel. */
import type { Point } from '../../../common/frames/frame.ts'
import { rangeOf } from '../../../common/numbers.ts'
import { countedWithCommas } from '../../../common/text/counted.ts'
import { type Content, markup } from '../formats/markup.ts'
import type { Snapshot } from '../snapshot.ts'
import { stacksOf } from '../stacks/arrange.ts'
import { levelsIn } from '../stacks/planes.ts'
import { isPresent, type Stack } from '../stacks/stack.ts'
import { AREA, drawPlot, type Span, widened } from './axes.ts'
import { lineThrough } from './curve.ts'

/** A plate's worth. */
const MOST_SITES = 96

/** All the lines together are thinned to about so many columns, which keeps the page small. */
const MOST_COLUMNS = 6000

const TIME_UNITS = [
  { unit: 'h', seconds: 3600 },
  { unit: 'min', seconds: 60 },
]

export function* sites(snapshot: Snapshot): Generator<Content> {
  const stacks = snapshot.format === 'frames' ? stacksOf(snapshot) : snapshot.stacks
  const lapses = stacks.filter(({ first, sizeT }) => {
    return sizeT > 1 && (first.index.site ?? first.index.frame) !== undefined
  })
  const shown = lapses.slice(0, MOST_SITES)
  if (shown.length === 0) return

  const some = shown.length < lapses.length && `The first ${shown.length} of ${lapses.length}. `
  yield markup`<p class="muted">${some}The mean pixel value of each channel, over a sample of the pixels of all its planes.
A time at which one of them is missing is left out.</p>
<div class="figures">`

  const columns = MOST_COLUMNS / shown.reduce((sum, { channels }) => sum + channels.length, 0)
  for (const stack of shown) yield figureOf(stack, snapshot, columns)
  yield markup`</div>`
}

function figureOf(stack: Stack, snapshot: Snapshot, columns: number): Content {
  const curves = stack.channels.map((_, c) => curveOf(stack, c, snapshot))
  const points = curves.flat()
  if (points.length === 0) return undefined

  const elapsed = spanOf(points.map(({ x }) => x))
  const long = TIME_UNITS.find(({ seconds }) => elapsed.high >= 3 * seconds)
  const { unit, seconds } = long ?? { unit: 's', seconds: 1 }
  const span = widened({ low: elapsed.low / seconds, high: elapsed.high / seconds })
  const x = { ...span, title: `time (${unit})`, from: AREA.left, to: AREA.right }
  const means = widened(spanOf(points.map(({ y }) => y)))
  const y = { ...means, title: 'mean', from: AREA.bottom, to: AREA.top }

  const classes = stack.channels.map(({ colour }, c) => `dye-${colour ?? 'none'} dash-${c % 3}`)
  const lines = curves.map((curve, c) => {
    const scaled = curve.map((point) => ({ x: point.x / seconds, y: point.y }))
    return markup`<g class="${classes[c]}">${lineThrough(scaled, x, y, columns)}</g>`
  })
  const legend = stack.channels.map(({ name }, c) => {
    return markup` · <span class="key ${classes[c]}">${name}</span>`
  })
  const title = /^\d+$/.test(stack.name) ? `Site ${stack.name}` : stack.name
  return markup`<figure>${drawPlot(x, y, lines)}
<figcaption><b>${title}</b> · ${countedWithCommas(stack.sizeT, 'time')}${legend}</figcaption></figure>`
}

/** Seconds since the run's first frame, and the mean. Part of a z-stack would give another mean. */
function curveOf(stack: Stack, c: number, snapshot: Snapshot): Point[] {
  const planned = stack.slots.filter((slot) => slot.c === c && slot.missing !== 'skipped')

  return [...Map.groupBy(planned, ({ t }) => t).values()].flatMap((slots) => {
    const sum = slots.reduce((sum, slot) => sum + Number(levelsIn(snapshot, slot)?.mean), 0)
    const first = slots.find(isPresent)
    if (!first || Number.isNaN(sum)) return []

    const { at } = snapshot.store.frames.get(first.frame)
    return { x: (at - stack.began) / 1000, y: sum / slots.length }
  })
}

function spanOf(values: readonly number[]): Span {
  const [low, high] = rangeOf(values)
  return { low, high }
}
