import './objects.css'
import { Download, X } from 'lucide-react'
import { type SyntheticEvent, useMemo, useState } from 'react'
import { messageOf } from '../../../common/errors.ts'
import { counted } from '../../../common/text/counted.ts'
import { csvHeader, csvLine } from '../../../common/text/csv.ts'
import type { ObjectsResult } from '../../../main/executor/tools/image-objects.ts'
import type { FrameRecord } from '../../../main/store/records.ts'
import { useLab } from '../../engine/state.ts'
import { openForm } from '../../forms/open-form.ts'
import { parseNumber } from '../../ui/number-entry.ts'
import { Problem } from '../../ui/problem.tsx'
import {
  type Finding,
  findObjects,
  type Listed,
  listedIn,
  selectObjects,
  useFinding,
  useObjects,
} from './objects-state.ts'
import { areaUnitOf, ObjectsTable, type Sorting } from './objects-table.tsx'

const AREAS = [
  ['minArea', 'Least area', 'min'],
  ['maxArea', 'Greatest area', 'max'],
] as const

export function ObjectsPanel({ frame }: { frame: FrameRecord }) {
  const finding = useFinding(frame)
  const isSeeking = finding !== undefined && !finding.result && !finding.problem

  return (
    <section className="objects-panel stack" aria-label="Objects">
      <Criteria frame={frame} isSeeking={isSeeking} />
      <Problem text={finding?.problem} />
      {!finding && <p className="small muted">Press Find to look in frame {frame.id}.</p>}
      {isSeeking && <p className="small muted">Looking in frame {frame.id}…</p>}
      {finding?.result && <Results frame={frame} finding={finding} result={finding.result} />}
    </section>
  )
}

function Criteria({ frame, isSeeking }: { frame: FrameRecord; isSeeking: boolean }) {
  const wanted = useObjects((state) => state.wanted)
  const [problem, setProblem] = useState<string>()

  function find(event: SyntheticEvent<HTMLFormElement>) {
    event.preventDefault()
    const typed = new FormData(event.currentTarget)
    try {
      const [minArea, maxArea] = AREAS.map(([key, name]) => {
        const text = String(typed.get(key))
        return text.trim() ? parseNumber(text, name) : undefined
      })
      useObjects.setState({ wanted: { minArea, maxArea, dark: typed.has('dark') } })
      setProblem(undefined)
      void findObjects(frame)
    } catch (error) {
      setProblem(messageOf(error))
    }
  }

  return (
    <form className="criteria small" onSubmit={find}>
      <div className="row">
        Area
        {AREAS.map(([key, name, hint]) => (
          <input
            key={key}
            name={key}
            className="field"
            aria-label={name}
            placeholder={hint}
            defaultValue={wanted[key]}
          />
        ))}
        {areaUnitOf(frame)}
      </div>
      <label className="row" title="The objects are darker than their background">
        <input
          type="checkbox"
          name="dark"
          defaultChecked={wanted.dark}
          onChange={(event) => event.target.form?.requestSubmit()}
        />
        Dark
      </label>
      <button type="submit" className="button" disabled={isSeeking}>
        Find
      </button>
      <Problem text={problem} />
    </form>
  )
}

type ResultsProps = { frame: FrameRecord; finding: Finding; result: ObjectsResult }

function Results({ frame, finding, result }: ResultsProps) {
  const takesEdge = useObjects((state) => state.takesEdge)
  const [sorting, setSorting] = useState<Sorting>({ by: 'index', isFalling: false })
  const rows = useMemo(() => {
    const { by, isFalling } = sorting
    return listedIn(result, takesEdge).sort((a, b) => (isFalling ? b[by] - a[by] : a[by] - b[by]))
  }, [result, takesEdge, sorting])

  const atEdge = result.objects.filter(({ edge }) => edge).length
  const where = frame.channels.length > 1 ? finding.channel : `frame ${frame.id}`
  if (result.count === 0) {
    const advice = 'Try another channel, other areas, or Dark.'
    return (
      <p className="small" role="status">
        No objects in {where}. <span className="muted">{advice}</span>
      </p>
    )
  }

  return (
    <>
      <div className="row small">
        <span className="grow truncate" role="status">
          {counted(rows.length, 'object')} in {where}
        </span>
        {atEdge > 0 && (
          <label className="row" title="Whether to keep those that the image's edge cuts">
            <input
              type="checkbox"
              checked={takesEdge}
              onChange={() => useObjects.setState({ takesEdge: !takesEdge })}
            />
            {atEdge} at the edge
          </label>
        )}
      </div>
      <ObjectsTable {...{ frame, finding, rows, sorting }} onSort={setSorting} />
      {result.note && <p className="small muted">{result.note}</p>}
      <div className="row">
        <SurveyButton {...{ result, rows }} selected={finding.selected} />
        {finding.selected.size > 0 && (
          <button
            type="button"
            className="button quiet"
            title="Select none"
            aria-label="Select none"
            onClick={() => selectObjects(frame, [])}
          >
            <X />
          </button>
        )}
        <button type="button" className="button" onClick={() => download(frame, result, rows)}>
          <Download /> CSV
        </button>
      </div>
    </>
  )
}

type SurveyProps = { result: ObjectsResult; rows: readonly Listed[]; selected: ReadonlySet<number> }

/** Of the selected rows, or else of all. They stay in the order that makes a short path. */
function SurveyButton({ result, rows, selected }: SurveyProps) {
  const canImage = useLab().instruments.some(({ imager }) => imager)
  const picked = rows.filter(({ index }) => selected.has(index))
  const names = new Set((picked.length > 0 ? picked : rows).map(nameOf))
  const sites = result.sites.filter(({ name }) => names.has(name))
  if (!canImage || result.sites.length === 0) return null

  return (
    <button
      type="button"
      className="button primary grow"
      disabled={sites.length === 0}
      onClick={() => openForm('survey', { ...(result.imager && { imager: result.imager }), sites })}
    >
      Survey {picked.length > 0 ? `${sites.length} selected` : counted(sites.length, 'site')}…
    </button>
  )
}

function nameOf({ index }: Listed): string {
  return `object ${index + 1}`
}

/** As the table has them. A survey reads it as sites, so no heading may be a parameter's name. */
function download(frame: FrameRecord, { unit }: ObjectsResult, rows: readonly Listed[]): void {
  const lengths = (...names: string[]) => names.map((name) => `${name} (${unit})`)
  const area = `area (${frame.geometry ? `${unit}^2` : unit})`
  const header = csvHeader([
    'name',
    ...lengths('x', 'y'),
    area,
    'mean',
    ...lengths('ellipse length', 'ellipse width'),
    'ellipse angle (deg)',
    'edge',
  ])
  const lines = rows.map((row) => {
    const { x, y, area, mean, length, width, angle, edge } = row
    return csvLine([nameOf(row), x, y, area, mean, length, width, angle, String(edge)])
  })

  const href = URL.createObjectURL(new Blob([header, ...lines], { type: 'text/csv' }))
  Object.assign(document.createElement('a'), {
    href,
    download: `frame-${frame.id}-objects.csv`,
  }).click()
  URL.revokeObjectURL(href)
}
