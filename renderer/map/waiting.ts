/** What a waiting approval would let happen on the sample. */

import type { Point } from '../../common/frames/frame.ts'
import { type Json, valueAt } from '../../common/json.ts'
import type { Range, Value } from '../../instruments/contract.ts'
import type { Call, GrantTerm, Question, Run } from '../../main/store/records.ts'
import type { Size } from '../ui/use-size.ts'
import { type Area, areaAround, cornersOf, widened } from './area.ts'
import type { Stage } from './stage.ts'

export type Proposal = {
  /** Where the stage may go. For one call it is a point. */
  readonly centres: Area
  /** What may be exposed from there. */
  readonly reach: Area
  /** The ends of a line scan. */
  readonly line?: readonly Point[]
}

export type Asked = { readonly question: Question; readonly run?: Run; readonly call?: Call }

/** `here` is where the stage is, which holds for an axis that is not to move. */
export function proposalOf(asked: Asked, stage: Stage, here?: Point): Proposal | undefined {
  const { question, run, call } = asked
  if (question.body.kind === 'approval') return call && ofCall(call, stage, here)
  return question.body.kind === 'grant' ? ofGrant(question.body.terms, run, stage, here) : undefined
}

function ofCall({ tool, sent, moves }: Call, stage: Stage, here?: Point): Proposal | undefined {
  const aim = pointIn(sent)
  const usual = stage.fields.get(tool)

  if (aim && stage.sharers.some((name) => tool === `${name}.line_scan`)) return ofLine(aim, sent)
  if (aim && usual) {
    const centres = areaAround([aim])
    return { centres, reach: widened(centres, fieldIn(sent, usual)) }
  }

  const centres = centresOf(
    (id) => moves.filter((move) => move.parameter === id).map(({ to }) => to),
    stage,
    here,
  )
  return centres && { centres, reach: centres }
}

function ofLine(middle: Point, sent: Json): Proposal {
  const half = (numberIn(sent, 'length') ?? 0) / 2
  const radians = ((numberIn(sent, 'angle') ?? 0) * Math.PI) / 180
  const line = [-half, half].map((distance) => ({
    x: middle.x + distance * Math.cos(radians),
    y: middle.y + distance * Math.sin(radians),
  }))
  return { centres: areaAround([middle]), reach: areaAround(line), line }
}

function ofGrant(terms: readonly GrantTerm[], run: Run | undefined, stage: Stage, here?: Point) {
  const granted = (some: readonly GrantTerm[]) => {
    return centresOf((id) => some.flatMap((term) => valuesIn(term, id, stage, here)), stage, here)
  }
  const imaging = terms.filter(({ tool }) => stage.fields.has(tool))
  const usual = imaging[0] && stage.fields.get(imaging[0].tool)
  const imaged = usual && (granted(imaging) ?? centresAskedIn(run?.input))
  const centres = granted(terms) ?? imaged
  if (!centres) return undefined

  const exposed = imaged ? widened(imaged, fieldIn(valueAt(run?.input, 'field'), usual)) : centres
  return { centres, reach: areaAround([centres, exposed].flatMap(cornersOf)) }
}

function valuesIn({ ranges, follows }: GrantTerm, id: string, { axes }: Stage, here?: Point) {
  if (here && follows?.includes(id)) return [id === axes?.x ? here.x : here.y]
  return [...(ranges[id] ?? [])]
}

/** The span of the values that each axis may be sent to. Undefined if neither may be moved. */
function centresOf(valuesOf: (id: string) => Value[], { axes }: Stage, here?: Point) {
  const [x, y] = axes ? [valuesOf(axes.x), valuesOf(axes.y)] : [[], []]
  if (x.length + y.length === 0) return undefined

  function span(values: readonly Value[], present: number | undefined) {
    const numbers = values.length > 0 ? values.map(Number) : [Number(present)]
    return rangeOf([Math.min(...numbers), Math.max(...numbers)])
  }
  const [across, down] = [span(x, here?.x), span(y, here?.y)]
  return across && down && { x: across, y: down }
}

/** A grant has no ranges for an imager without axes, so the run's input has to tell. */
function centresAskedIn(input: Json | undefined): Area | undefined {
  const area = valueAt(input, 'area')
  const [x, y] = [rangeOf(valueAt(area, 'x')), rangeOf(valueAt(area, 'y'))]
  if (x && y) return { x, y }

  const sites = valueAt(input, 'sites')
  const places = Array.isArray(sites) ? sites : [valueAt(input, 'field')]
  const points = places.flatMap((place) => pointIn(place) ?? [])
  return points.length > 0 ? areaAround(points) : undefined
}

function rangeOf(given: unknown): Range | undefined {
  const [low, high] = Array.isArray(given) ? given : []
  return Number.isFinite(low) && Number.isFinite(high) ? [low, high] : undefined
}

/** A side that is left out keeps the shape of the usual field, as it does for `acquire_image`. */
function fieldIn(field: Json | undefined, usual: Size): Size {
  const [width, height] = [numberIn(field, 'width'), numberIn(field, 'height')]
  const zoom = width ? width / usual.width : (height ?? usual.height) / usual.height
  return { width: width ?? usual.width * zoom, height: height ?? usual.height * zoom }
}

function pointIn(value: Json | undefined): Point | undefined {
  const [x, y] = [numberIn(value, 'x'), numberIn(value, 'y')]
  return x === undefined || y === undefined ? undefined : { x, y }
}

function numberIn(value: Json | undefined, key: string): number | undefined {
  const member = valueAt(value, key)
  return typeof member === 'number' ? member : undefined
}
