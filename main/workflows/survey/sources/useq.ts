/** A useq sequence as a survey's own input. */
import { InputError } from '../../../../common/errors.ts'
import type { Point } from '../../../../common/frames/frame.ts'
import { convertLength } from '../../../../common/frames/units.ts'
import { aim } from '../../../executor/lab-imager.ts'
import type { LabParameter } from '../../../executor/lab-parameter.ts'
import type { Size } from '../../../tasks/grant-terms.ts'
import type { Channel, Site, SurveyInput } from '../survey-input.ts'
import { inUnitOf, type Microscope, withOwnNames } from './microscope.ts'
import { orderOf, planesOf, roundsOf, surveyOrderOf } from './useq-axes.ts'
import type * as useq from './useq-file.ts'
import { checkCount, type Grid, gridOf, positionsOfPlate } from './useq-places.ts'

type Position = Partial<useq.Position>
type Planes = ReturnType<typeof planesOf>

const MS_IN: Readonly<Record<string, number>> = { s: 1000, ms: 1, us: 0.001 }
const ONE_FIELD: Grid = { places: [{ x: 0, y: 0 }], isAbsolute: false }

/** `cover` is what one image shows, in the imager's unit. */
export async function surveyOfSequence(
  sequence: useq.Sequence,
  scope: Microscope,
  cover: Size,
): Promise<Partial<SurveyInput>> {
  const inUm = (length: number) => convertLength(length, scope.imager.driver.unit, 'um')
  const view = { width: inUm(cover.width), height: inUm(cover.height) }
  const positions = positionsOf(sequence, view)
  const grids = gridsOf(sequence, positions, view)
  const planes = planesOf(sequence.z_plan)
  const channels = withOwnNames((sequence.channels ?? []).map((it) => channelOf(it, planes, scope)))
  const rounds = roundsOf(sequence)

  const g = grids.reduce((most, { places }) => Math.max(most, places.length), 1)
  const sizes = {
    t: rounds.times,
    p: positions.length,
    g,
    c: channels.length,
    z: planes?.heights.length ?? 1,
  }
  const order = orderOf(
    sequence,
    sizes,
    positions.some((it) => it.sequence?.grid_plan),
  )

  const fields = await fieldsOf(sequence, positions, grids, scope)
  const isFieldByField = order.includes('g') && order.indexOf('g') < order.indexOf('p')
  const sites = isFieldByField ? fields.toSorted((a, b) => a.field - b.field) : fields

  return {
    sites: withOwnNames(sites.map(({ site }) => site)),
    order: surveyOrderOf(order),
    ...(channels.length > 0 && { channels }),
    ...(planes && { stack: stackOf(planes, scope.stacker) }),
    ...(rounds.times > 1 && rounds),
    ...(holdsFocus(sequence, positions, scope) && { hold: true }),
    ...lightOf(sequence, order, scope),
  }
}

/** With none, it is wherever the stage is. */
function positionsOf({ stage_positions: given = [] }: useq.Sequence, view: Size): Position[] {
  if (!Array.isArray(given)) return positionsOfPlate(given, view)
  return given.length > 0 ? given : [{}]
}

function gridsOf({ grid_plan: plan }: useq.Sequence, positions: Position[], view: Size): Grid[] {
  const shared = plan ? gridOf(plan, view) : ONE_FIELD
  let count = 0

  return positions.map(({ sequence }) => {
    const own = sequence?.grid_plan
    if (own && plan)
      throw new InputError("A position's own grid_plan isn't supported beside the sequence's.")

    const grid = own ? gridOf(own, view) : shared
    count += grid.places.length
    checkCount(count)
    return grid
  })
}

async function fieldsOf(
  sequence: useq.Sequence,
  positions: Position[],
  grids: Grid[],
  scope: Microscope,
) {
  const gridAt = (index: number) => grids[index] ?? ONE_FIELD
  const isPlaced = ({ x, y }: Position, index: number) =>
    gridAt(index).isAbsolute || (x !== undefined && y !== undefined)
  const here = positions.every(isPlaced)
    ? { x: 0, y: 0 }
    : (await aim(scope.imager, {}, { x: 0, y: 0 })).centre

  return positions.flatMap((position, index) => {
    const { places, isAbsolute } = gridAt(index)
    const set = settingsAt(position, sequence, scope)
    const name = position.name?.trim() || undefined

    function along(axis: keyof Point, place: Point): number {
      const given = isAbsolute ? 0 : position[axis]
      return given === undefined
        ? here[axis] + scope.length(place[axis])
        : scope.length(given + place[axis])
    }

    return places.map((place, field): { site: Site; field: number } => {
      const own = places.length > 1 ? `${name ?? index + 1}-${field + 1}` : name
      return { site: { name: own, x: along('x', place), y: along('y', place), set }, field }
    })
  })
}

function settingsAt(position: Position, sequence: useq.Sequence, scope: Microscope) {
  const set: Record<string, number> = {}
  const hasOwnHeights = sequence.z_plan?.top !== undefined || sequence.z_plan?.absolute?.length
  if (position.z !== undefined && !hasOwnHeights) set[scope.z.id] = inUnitOf(scope.z, position.z)

  const plan = autofocusAt(position, sequence)
  if (plan?.autofocus_motor_offset === undefined) return set

  // The name may be that of the stage that gives the offset, or of the autofocus itself.
  const named = scope.setting(plan.autofocus_device_name ?? 'focusOffset')
  const offset =
    named?.driver.kind === 'number' && named !== scope.z ? named : scope.setting('focusOffset')
  if (!offset)
    throw new InputError(`autofocus_plan: ${scope.imager.name} has no focusOffset to set.`)
  return { ...set, [offset.id]: plan.autofocus_motor_offset }
}

function autofocusAt(position: Position, sequence: useq.Sequence) {
  const plan = position.sequence?.autofocus_plan ?? sequence.autofocus_plan
  return plan?.axes.length ? plan : undefined
}

function holdsFocus(sequence: useq.Sequence, positions: Position[], scope: Microscope): boolean {
  const held = positions.filter((position) => autofocusAt(position, sequence)).length
  if (held === 0) return false
  if (held < positions.length) {
    throw new InputError("autofocus_plan: having one at only some positions isn't supported.")
  }
  if (scope.hasHardwareFocus) return true
  throw new InputError(`autofocus_plan: ${scope.imager.name} has no hardware autofocus.`)
}

function stackOf({ heights, isAbsolute }: NonNullable<Planes>, z: LabParameter) {
  const values = heights.map((height) => inUnitOf(z, height))
  return { parameter: z.id, values, ...(isAbsolute && { absolute: true }) }
}

/** One that isn't stacked is taken at the middle plane, or the later of two. */
function channelOf(channel: useq.Channel, planes: Planes, scope: Microscope): Channel {
  const {
    config,
    group,
    exposure,
    do_stack: isStacked,
    z_offset: offset,
    acquire_every: everyNth,
  } = channel
  const preset = scope.setting(group)
  if (!preset) throw new InputError(`channels: ${scope.imager.name} has no group "${group}".`)

  return {
    name: config,
    set: { [preset.id]: config, ...(exposure && exposureOf(exposure, scope)) },
    ...(offset && { offset: inUnitOf(scope.stacker, offset) }),
    ...(planes && !isStacked && { stack: false, plane: Math.floor(planes.heights.length / 2) }),
    ...(everyNth > 1 && { everyNth }),
  }
}

function exposureOf(ms: number, scope: Microscope) {
  const parameter = scope.setting('exposure')
  const size = MS_IN[parameter?.unit ?? '']
  if (parameter && size) return { [parameter.id]: ms / size }
  throw new InputError(`channels: ${scope.imager.name} has no exposure time to set.`)
}

/**
 * An autoshutter opens for each exposure, which is never more light than was asked for. The shutter
 * is held open instead if the file asks that for all of a visit, or if there is no autoshutter.
 */
function lightOf(sequence: useq.Sequence, order: readonly useq.Axis[], scope: Microscope) {
  const shutter = scope.setting('shutter')
  if (shutter?.driver.kind !== 'choice' || !shutter.driver.choices.includes('open')) return {}

  const inVisit = order.slice(order.findLastIndex((axis) => axis !== 'c' && axis !== 'z') + 1)
  const kept = sequence.keep_shutter_open_across ?? []
  const isAsked = inVisit.length > 0 && inVisit.every((axis) => kept.includes(axis))
  return isAsked || !scope.setting('autoshutter') ? { during: { [shutter.id]: 'open' } } : {}
}
