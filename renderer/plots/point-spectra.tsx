import { useMemo, useRef, useState } from 'react'
import type { Axis } from '../../common/frames/axis.ts'
import type { Point } from '../../common/frames/frame.ts'
import { formatNumber } from '../../common/frames/units.ts'
import { axisOf, spanOf } from '../../common/spectrum.ts'
import type { Run } from '../../main/store/records.ts'
import type { StoredSpectrum } from '../../main/store/spectra.ts'
import { api } from '../engine/api.ts'
import { useLatest } from '../engine/use-latest.ts'
import { Problem } from '../ui/problem.tsx'
import { Segmented } from '../ui/segmented.tsx'
import { axisTitle } from '../ui/wording.ts'
import { ColourKey, extentOf } from './colour-key.tsx'
import { Figure } from './figure.tsx'
import { placed } from './grid.ts'
import { Cells } from './heat-map.tsx'
import type { Measured, Series } from './series.ts'
import { ScaleChoice, SpectrumPlot, useIsLog, useSpectrum } from './spectrum-plot.tsx'

type Props = {
  run: Run
  points: Series
  /** The measure whose spectra are shown. */
  name: string
  picked: Measured | undefined
  onPick(point: Measured | undefined): void
}

const VIEWS = ['spectrum', 'map'] as const

/** Of the map. A longer run has a row for every second point, or every fourth, and so on. */
const MOST = { rows: 512, columns: 1024 }

const ROWS_PER_REQUEST = 64

/** The spectrum of the picked point, or else the latest, or those of all points as a map. */
export function PointSpectra(props: Props) {
  const { points, name, picked } = props
  const [view, setView] = useState<(typeof VIEWS)[number]>('spectrum')

  const latest = points.lastWithSpectrum(name)
  const pickedIndex = points.indexOf(picked?.id)
  const index = view === 'spectrum' && pickedIndex >= 0 ? pickedIndex : latest
  const id = points.spectrumAt(index, name)
  const { value: spectrum, problem } = useSpectrum(id)

  const stride = 2 ** Math.max(Math.ceil(Math.log2(points.length / MOST.rows)), 0)
  const ofPoint = [`point ${index + 1}`, points.at(index)?.mark].filter(Boolean).join(': ')
  const ofMap = stride > 1 ? `one point in ${stride}` : 'all points'
  const caption = `${name}, ${view === 'map' ? ofMap : ofPoint}`

  return (
    <section className="spectra" aria-label="Spectra">
      <div className="pane-bar">
        <span className="muted small figures truncate grow" title={caption}>
          {caption}
        </span>
        <ScaleChoice />
        <Segmented label="Spectra as" options={VIEWS} value={view} onChange={setView} />
      </div>
      <Problem text={problem && `The spectrum could not be loaded. ${problem}`} />

      {id === undefined && <p className="muted">This point has no spectrum.</p>}
      {id !== undefined && spectrum && view === 'spectrum' && <SpectrumPlot spectrum={spectrum} />}
      {spectrum && view === 'map' && <SpectrumMap {...props} latest={spectrum} stride={stride} />}
    </section>
  )
}

type MapProps = Props & { latest: StoredSpectrum; stride: number }

/** Point by channel, along the axis of the latest spectrum. The first point is at the bottom. */
function SpectrumMap(props: MapProps) {
  const { points, latest, stride, picked, onPick } = props
  const [pointer, setPointer] = useState<Point | null>(null)
  const { value: map, problem } = useMap(props)
  const extent = useMemo(() => extentOf(map?.values ?? []), [map])
  const isLog = useIsLog()
  if (!map) return <Problem text={problem && `The map could not be loaded. ${problem}`} />

  const { values, columns, rows, x } = map
  const rowAt = ({ y }: Point) => Math.min(Math.floor(y * rows), rows - 1)
  const pick = (at: Point) => onPick(points.at((rows - 1 - rowAt(at)) * stride))
  const hovered = pointer && values[rowAt(pointer) * columns + Math.floor(pointer.x * columns)]
  const pickedIndex = points.indexOf(picked?.id)
  const level = `${100 * (1 - (pickedIndex / stride + 0.5) / rows)}%`

  return (
    <div className="heat-map">
      <Figure x={x} y={axisOfRows(props, rows)} onPoint={setPointer} onPick={pick}>
        <Cells values={values} width={columns} extent={extent} isLog={isLog} />
        <svg className="marks" aria-hidden="true">
          {pickedIndex >= 0 && <line className="picked-row" x2="100%" y1={level} y2={level} />}
        </svg>
      </Figure>

      <ColourKey extent={extent} unit={latest.unit}>
        {Number.isFinite(hovered) && `here ${formatNumber(Number(hovered))}`}
      </ColourKey>
    </div>
  )
}

/** Only the rows that are new are fetched. That of a marked point stays clear. */
function useMap({ points, name, latest, stride }: MapProps) {
  const known = useRef({ layout: '', rows: new Map<number, Float32Array>() })
  const layout = [latest.source, latest.axisId, latest.length].join()
  const rows = Math.ceil(points.length / stride)

  return useLatest([layout, stride, rows].join(), async () => {
    const { values: _, ...axis } = axisOf(latest)
    const [span, columns] = [spanOf(axisOf(latest)), Math.min(latest.length, MOST.columns)]
    const ids = Array.from({ length: rows }, (_, row) => (rows - 1 - row) * stride).map((index) => {
      return points.at(index)?.mark ? undefined : points.spectrumAt(index, name)
    })

    const earlier = known.current.layout === layout ? [...known.current.rows] : []
    const byId = new Map(earlier.filter(([id]) => ids.includes(id)))
    const missing = ids.filter((id) => id !== undefined).filter((id) => !byId.has(id))

    while (missing.length > 0) {
      const asked = missing.splice(0, ROWS_PER_REQUEST)
      const reply = await api.spectrumRows({ ids: asked, axis, span: [...span], columns })
      const all = new Float32Array(await reply.arrayBuffer())
      for (const [row, id] of asked.entries()) {
        byId.set(id, all.slice(row * columns, (row + 1) * columns))
      }
    }
    known.current = { layout, rows: byId }

    const values = new Float32Array(rows * columns).fill(Number.NaN)
    for (const [row, id] of ids.entries()) values.set(byId.get(id ?? 0) ?? [], row * columns)

    const x = { title: axisTitle(axis.name, axis.unit), from: span[0], to: span[1] }
    return { values, columns, rows, x }
  })
}

/** From the top down. A scan of one parameter is labelled with that, and any other by point. */
function axisOfRows({ run, points, stride }: MapProps, rows: number): Axis {
  const [top, bottom] = [(rows - 0.5) * stride, -0.5 * stride]
  const [only, ...others] = run.presentation.grid?.map((axis) => placed(axis, points)) ?? []
  if (!only || others.length > 0 || only.values || only.points < 2 || only.from === only.to) {
    return { title: 'point', from: top + 1, to: bottom + 1 }
  }

  const step = (only.to - only.from) / (only.points - 1)
  const title = axisTitle(only.parameter, points.at(0)?.position[0]?.unit ?? '')
  return { title, from: only.from + top * step, to: only.from + bottom * step }
}
