/** Where and how a frame was taken, in the units that the OME formats are given. */
import type { Point } from '../../common/frames/frame.ts'
import { centrePixelOf, pixelSizeOf, pixelToStage } from '../../common/frames/geometry.ts'
import { convertLength, isLengthUnit } from '../../common/frames/units.ts'
import type { FrameRecord } from '../store/records.ts'
import type { Snapshot } from './snapshot.ts'
import type { Amount } from './stacks/stack.ts'

/** Each is undefined where it isn't known. A position that is a length is in `um`. */
export type Conditions = {
  /** The stage position of the frame's centre. */
  readonly x?: Amount
  readonly y?: Amount
  readonly z?: Amount
  /** In one of `IN_A_SECOND`'s units. */
  readonly exposure?: Amount
}

const FOCUS = /\.(z|focus)$/i
const EXPOSURE = /\.(exposure|exposure_?time|acquire_?time)$/i

/** In the OME schema's spellings. */
const IN_A_SECOND: Readonly<Record<string, number>> = { s: 1, ms: 1e3, µs: 1e6, ns: 1e9 }

/** `focus` is the parameter that a stack was stepped along, whatever its name. */
export function conditionsOf(frame: FrameRecord, snapshot: Snapshot, focus?: string): Conditions {
  function read(id: string | undefined): Amount | undefined {
    const value = frame.parameters[id ?? '']
    return id && typeof value === 'number' ? { value, unit: snapshot.unitOf(frame, id) } : undefined
  }

  const { geometry, source } = frame
  const centre = geometry && pixelToStage(geometry, centrePixelOf(frame))
  const along = (axis: 'x' | 'y') =>
    centre ? { value: centre[axis], unit: geometry.unit } : read(`${source}.${axis}`)

  const [x, y, z] = [along('x'), along('y'), read(focus ?? focusOf(frame))].map(
    (amount) => amount && inMicrometres(amount),
  )
  return { x, y, z, exposure: asDuration(read(parameterLike(frame, EXPOSURE))) }
}

export function focusOf(frame: FrameRecord): string | undefined {
  return parameterLike(frame, FOCUS)
}

/** The imager's own parameter of such a name. One that has none may use the lab's only one. */
function parameterLike(frame: FrameRecord, name: RegExp): string | undefined {
  const ids = Object.keys(frame.parameters).filter((id) => name.test(id))
  const own = ids.find((id) => id.startsWith(`${frame.source}.`))
  return own ?? (ids.length === 1 ? ids[0] : undefined)
}

/** One that is no length stays as it is. */
export function inMicrometres({ value, unit }: Amount): Amount {
  return isLengthUnit(unit)
    ? { value: convertLength(value, unit, 'um'), unit: 'um' }
    : { value, unit }
}

/** In `um`. Undefined for a frame with no scale, or one in volts or degrees. A line's y is 0. */
export function pixelMicrometres({ geometry }: Pick<FrameRecord, 'geometry'>): Point | undefined {
  if (!geometry || !isLengthUnit(geometry.unit)) return undefined

  const { x, y } = pixelSizeOf(geometry)
  return { x: convertLength(x, geometry.unit, 'um'), y: convertLength(y, geometry.unit, 'um') }
}

export function exposureSecondsOf({ exposure }: Conditions): number | undefined {
  return exposure && exposure.value / Number(IN_A_SECOND[exposure.unit])
}

function asDuration(amount: Amount | undefined): Amount | undefined {
  const unit = amount?.unit === 'us' ? 'µs' : amount?.unit
  return amount && unit && Object.hasOwn(IN_A_SECOND, unit) ? { ...amount, unit } : undefined
}
