/** The stage position lists of Micro-Manager 2 and 1.4. Both are JSON, with lengths in um. */
import { z } from 'zod'
import { InputError, messageOf } from '../../../../common/errors.ts'
import { nameOf } from '../../../../common/yaml/problems.ts'
import type { LabParameter } from '../../../executor/lab-parameter.ts'
import type { Site } from '../survey-input.ts'
import { inUnitOf, type Microscope } from './microscope.ts'

type Device = { readonly label: string; readonly um: readonly number[] }

type Position = {
  readonly label: string | undefined
  readonly devices: readonly Device[]
  /** The labels of the stages that had these roles when it was saved. */
  readonly xy: string | undefined
  readonly focus: string | undefined
}

const Scalar = z.object({ scalar: z.string() }).transform(({ scalar }) => scalar)

function list<Item extends z.ZodType>(item: Item) {
  return z.object({ array: z.array(item) }).transform(({ array }) => array)
}

const Position2 = z
  .object({
    Label: Scalar.optional(),
    DefaultXYStage: Scalar.optional(),
    DefaultZStage: Scalar.optional(),
    DevicePositions: list(z.object({ Device: Scalar, Position_um: list(z.number()) })),
  })
  .transform(
    (it): Position => ({
      label: it.Label,
      devices: it.DevicePositions.map((each) => ({ label: each.Device, um: each.Position_um })),
      xy: it.DefaultXYStage,
      focus: it.DefaultZStage,
    }),
  )

/** A stage of one axis has its position under X. */
const Device1 = z
  .object({ DEVICE: z.string(), AXES: z.int(), X: z.number(), Y: z.number().default(0) })
  .transform(({ DEVICE, AXES, X, Y }) => ({ label: DEVICE, um: [X, Y, 0].slice(0, AXES) }))

const Position1 = z
  .object({
    LABEL: z.string().optional(),
    DEFAULT_XY_STAGE: z.string().optional(),
    DEFAULT_Z_STAGE: z.string().optional(),
    DEVICES: z.array(Device1),
  })
  .transform(
    (it): Position => ({
      label: it.LABEL,
      devices: it.DEVICES,
      xy: it.DEFAULT_XY_STAGE,
      focus: it.DEFAULT_Z_STAGE,
    }),
  )

const Version2 = z
  .object({ map: z.object({ StagePositions: list(Position2) }) })
  .transform(({ map }) => map.StagePositions)

const Version1 = z.object({ POSITIONS: z.array(Position1) }).transform(({ POSITIONS }) => POSITIONS)

/** As Nikon's TIPFSOffset and Olympus's ZDCOffset are named. */
const FOCUS_OFFSET = /offset/i

export function readPositionList(text: string, scope: Microscope): Site[] {
  return positionsIn(text).map((position, index) => {
    try {
      return siteOf(position, scope)
    } catch (error) {
      throw new InputError(`position ${index + 1}: ${messageOf(error)}`)
    }
  })
}

function positionsIn(text: string): Position[] {
  const schema = text.includes('"StagePositions"') ? Version2 : Version1
  if (schema === Version1 && !text.includes('"POSITIONS"')) {
    throw new InputError("This isn't a position list of Micro-Manager 1.4 or 2.")
  }

  const parsed = schema.safeParse(jsonIn(text))
  if (parsed.success) return parsed.data
  throw new InputError(`${nameOf(parsed.error.issues[0]?.path ?? [])} is missing or damaged.`)
}

/** The parser's own message would quote the file. */
function jsonIn(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    const [, line] = /\(line (\d+) column \d+\)$/.exec(messageOf(error)) ?? []
    throw new InputError(`Its JSON is damaged${line ? ` at line ${line}` : ''}, or cut short.`)
  }
}

/** A device that the lab has under its own name is that. Of the rest, one is the stage and one the focus. */
function siteOf(position: Position, scope: Microscope): Site {
  const set: Record<string, number> = {}
  const others: Device[] = []

  for (const device of position.devices) {
    const values = valuesByName(device, scope)
    if (values) Object.assign(set, values)
    else others.push(device)
  }

  const stage = inRole(position.xy, 2, others, position)
  const focus = inRole(position.focus, 1, others, position)
  const stray = others.find((device) => device !== stage && device !== focus)
  if (stray) {
    throw new InputError(
      `${scope.imager.name} has no stage "${stray.label}". Save the list without it.`,
    )
  }

  const [x, y] = stage?.um ?? []
  if (x === undefined || y === undefined) throw new InputError('It has no x and y.')
  if (focus?.um[0] !== undefined) set[scope.z.id] = inUnitOf(scope.z, focus.um[0])
  return { name: position.label?.trim() || undefined, x: scope.length(x), y: scope.length(y), set }
}

function valuesByName(
  { label, um }: Device,
  scope: Microscope,
): Record<string, number> | undefined {
  const [first = 0, second = 0] = um
  const setting = (to: LabParameter, value: number) => ({ [to.id]: inUnitOf(to, value) })

  if (um.length === 2) {
    const [x, y] = [scope.setting(`${label}_x`), scope.setting(`${label}_y`)]
    return x && y && { ...setting(x, first), ...setting(y, second) }
  }
  if (um.length !== 1) return undefined

  const isOffset = FOCUS_OFFSET.test(label)
  const parameter = scope.setting(label) ?? (isOffset ? scope.setting('focusOffset') : undefined)
  if (parameter) return setting(parameter, first)
  if (!isOffset) return undefined
  throw new InputError(`${scope.imager.name} has no hardware autofocus to take "${label}".`)
}

/** The device that the file names for a role, or else the only one that could have it. */
function inRole(label: string | undefined, axes: number, among: Device[], { devices }: Position) {
  const fitting = among.filter(({ um }) => um.length === axes)
  const isAccountedFor = !label || devices.some((device) => device.label === label)
  const only = isAccountedFor && fitting.length === 1 ? fitting[0] : undefined
  return fitting.find((device) => device.label === label) ?? only
}
