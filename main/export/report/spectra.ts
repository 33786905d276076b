/** Each stack of spectra: its mean against its axis, and all of it as a map of point by channel. */
import { interpolateViridis } from 'd3-scale-chromatic'
import { loadSharp } from '../../../common/frames/sharp.ts'
import { statisticsOf } from '../../../common/frames/statistics.ts'
import { axisOf, inColumns, type Spectrum, spanOf } from '../../../common/spectrum.ts'
import { countedWithCommas } from '../../../common/text/counted.ts'
import type { Store } from '../../store/store.ts'
import { type Content, markup } from '../formats/markup.ts'
import type { Snapshot } from '../snapshot.ts'
import type { Member, SpectrumStack } from '../spectra.ts'
import { AREA, type Axis, drawPlot, type Span, widened } from './axes.ts'
import { drawLine } from './curve.ts'
import { colourKey, RIGHT } from './map.ts'
import { axisTitle } from './wording.ts'

const MOST_STACKS = 6

/** Of the map. Where spectra share a row, the highest is drawn. */
const MOST = { rows: 240, columns: 600 }

export async function* spectra({ spectra: stacks, store }: Snapshot): AsyncGenerator<Content> {
  if (stacks.length === 0) return
  if (stacks.length > MOST_STACKS) {
    yield markup`<p class="muted">The first ${MOST_STACKS} of ${stacks.length} sets of spectra.</p>`
  }

  yield markup`<div class="figures">`
  for (const stack of stacks.slice(0, MOST_STACKS)) {
    const good = stack.members.filter(({ measurement }) => {
      return measurement === undefined || store.measurements.get(measurement).mark === null
    })
    if (good.length > 0) yield meanFigure(stack, good, store)
    if (good.length > 1) yield await mapFigure(stack, good, store)
  }
  yield markup`</div>`
}

function meanFigure(stack: SpectrumStack, good: readonly Member[], store: Store): Content {
  const { first, members } = stack
  const spectrum = store.spectra.load(first.id)
  const mean = new Float64Array(first.length)
  for (const { id } of good) {
    for (const [channel, value] of store.spectra.load(id).values.entries()) {
      mean[channel] = Number(mean[channel]) + value / good.length
    }
  }

  const title = axisTitle({ name: first.source, unit: first.unit })
  const y = { ...widened(extentOf(mean)), title, from: AREA.bottom, to: AREA.top }
  const points = Array.from(axisOf(spectrum).values, (x, index) => ({ x, y: Number(mean[index]) }))
  const finite = points.filter(({ y }) => Number.isFinite(y))

  const marked = members.length - good.length
  const drawing = drawLine(finite, across(spectrum, AREA.right), y)
  return figureOf(stack, drawing, [
    good.length > 1
      ? `the mean of ${countedWithCommas(good.length, 'spectrum')}`
      : `spectrum ${good[0]?.id}`,
    marked > 0 && `${marked} marked as bad and left out`,
  ])
}

async function mapFigure(stack: SpectrumStack, good: readonly Member[], store: Store) {
  const x = across(store.spectra.load(stack.first.id), RIGHT)
  const [low, high] = [Number(good[0]?.point), Number(good.at(-1)?.point) + 1]
  const y = { low: low - 0.5, high: high - 0.5, title: 'point', from: AREA.bottom, to: AREA.top }

  const width = Math.min(stack.first.length, MOST.columns)
  const height = Math.min(high - low, MOST.rows)
  const cells = new Float32Array(width * height).fill(Number.NaN)
  for (const { id, point } of good) {
    const start = width * (height - 1 - Math.floor(((point - low) / (high - low)) * height))
    const row = inColumns(store.spectra.load(id), [x.low, x.high], width)
    for (const [column, value] of row.entries()) {
      if (value > Number(cells[start + column]) || Number.isNaN(cells[start + column])) {
        cells[start + column] = value
      }
    }
  }

  const scale = widened(extentOf(cells), 0)
  const png = await pictureOf(cells, { width, height }, scale)
  const box = markup`x="${x.from}" y="${y.to}" width="${x.to - x.from}" height="${y.from - y.to}"`
  const picture = markup`<image class="cells" ${box}
preserveAspectRatio="none" href="data:image/png;base64,${png}"/>`
  return figureOf(stack, drawPlot(x, y, [picture, colourKey(scale)]), [
    countedWithCommas(good.length, 'spectrum'),
    height < high - low && 'where they overlap, the highest is shown',
  ])
}

/** In base64. A cell that is NaN stays clear. */
async function pictureOf(
  cells: Float32Array,
  size: { width: number; height: number },
  scale: Span,
) {
  const rgba = Buffer.alloc(4 * cells.length)
  for (const [index, value] of cells.entries()) {
    if (Number.isNaN(value)) continue
    const colour = interpolateViridis((value - scale.low) / (scale.high - scale.low))
    rgba.write(`${colour.slice(1)}ff`, 4 * index, 'hex')
  }

  const sharp = await loadSharp()
  const png = sharp(rgba, { raw: { ...size, channels: 4 } }).png()
  return (await png.toBuffer()).toString('base64')
}

function across(spectrum: Spectrum, right: number): Axis {
  const axis = axisOf(spectrum)
  const [low, high] = spanOf(axis)
  return { low, high, title: axisTitle(axis), from: AREA.left, to: right }
}

function extentOf(values: Float32Array | Float64Array): Span {
  const { min, max } = statisticsOf([values])
  return { low: min ?? 0, high: max ?? 0 }
}

function figureOf(stack: SpectrumStack, drawing: Content, about: readonly (string | false)[]) {
  const { first, series } = stack
  const facts = [series && `${series.name}, run ${series.run.id}`, ...about].filter(Boolean)
  return markup`<figure>${drawing}
<figcaption><b>${first.source}</b> · ${facts.join(' · ')}</figcaption></figure>`
}
