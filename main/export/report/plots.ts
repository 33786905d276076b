import { HITS } from '../../../common/presentation.ts'
import { fitIn, fitInWords } from '../../../common/scan-fit.ts'
import { countedWithCommas } from '../../../common/text/counted.ts'
import { FIT_SERIES } from '../fit-series.ts'
import { type Content, markup } from '../formats/markup.ts'
import { axesOf, type Column, type Series, signalsOf } from '../series.ts'
import type { Snapshot } from '../snapshot.ts'
import { drawCurve } from './curve.ts'
import { drawMap, MOST_CELLS } from './map.ts'
import { axisTitle } from './wording.ts'

const MOST_PLOTS = 24
const MOST_PER_SERIES = 8

export function* plots({ series: all }: Snapshot): Generator<Content> {
  const wanted = all
    .filter((series) => !isOverlay(series) && !isOfFit(series))
    .flatMap((series) => {
      const signals = signalsOf(series)
        .filter((column) => hasNumbers(column) && !isLabel(series, column))
        .slice(0, MOST_PER_SERIES)
      return signals.map((shown) => ({ series, shown }))
    })
  if (wanted.length === 0) return

  if (wanted.length > MOST_PLOTS) {
    yield markup`<p class="muted">The first ${MOST_PLOTS} of ${wanted.length} plots.</p>`
  }
  yield markup`<div class="figures">`
  for (const { series, shown } of wanted.slice(0, MOST_PLOTS)) {
    const hits = all.find((other) => other.run === series.run && isOverlay(other))
    yield figureOf(series, shown, hits)
  }
  yield markup`</div>`
}

function figureOf(series: Series, shown: Column, hits: Series | undefined): Content {
  const { run, name, points, marked } = series
  const positions = axesOf(series).filter(hasNumbers)
  const along = positions.length === 1 ? positions[0] : undefined
  const isMap = isOverPlane(series)
  const fit = [fitIn(run)].find((each) => each?.signal === shown.name)

  const about = [
    `${name}, run ${run.id}`,
    countedWithCommas(points, 'point'),
    shown.hasErrors && 'bars are standard errors',
    fit && fitInWords(fit, along?.unit ?? ''),
    marked > 0 && `${marked} marked as bad and left out`,
    isMap && hits && `${countedWithCommas(hits.points, 'hit')} ringed`,
    isMap && points > MOST_CELLS && 'where points overlap, the highest is shown',
  ]
  return markup`<figure>${isMap ? drawMap(series, shown, hits) : drawCurve(series, shown, along, fit?.curve)}
<figcaption><b>${axisTitle(shown)}</b> · ${about.filter(Boolean).join(' · ')}</figcaption></figure>`
}

/** Of a log of visits, these say which visit it was. */
function isLabel({ run }: Series, { name }: Column): boolean {
  return run.presentation.drift?.kind === 'sites' && ['site', 'round', 'reference'].includes(name)
}

function isOverlay(series: Series): boolean {
  return series.name === HITS
}

function isOfFit({ run, name }: Series): boolean {
  return Object.values(FIT_SERIES).includes(name) && fitIn(run) !== undefined
}

function isOverPlane(series: Series): boolean {
  const positions = axesOf(series)
  return positions.length === 2 && positions.every(hasNumbers)
}

function hasNumbers({ low, high }: Column): boolean {
  return low <= high
}
