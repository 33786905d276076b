/** The rows of a table of positions or channels, and how they stand to the instruments. */
import { convertLength, isLengthUnit } from '../../../common/frames/units.ts'
import { asObject, type Json, type JsonObject } from '../../../common/json.ts'
import type { Values } from '../../../main/store/records.ts'
import {
  imagerOf,
  type LabState,
  parameterOf,
  presentReading,
  rounded,
  type Subject,
  travelOf,
} from './subject.ts'

/** `set` has a value for each of some parameters. A place also has `x` and `y`. */
export type Row = JsonObject

const AXES = ['x', 'y'] as const
const FOCUS = /^(z|focus)$/i
const PRESET = /channel|dye|filter/i

/** The imager's own, or else any instrument's. */
function settingLike(pattern: RegExp, kind: string, { imager }: Subject, { lab }: LabState) {
  const ids = lab.instruments
    .flatMap(({ parameters }) => parameters)
    .filter((each) => each.writable && each.kind === kind && pattern.test(each.name))
    .map(({ id }) => id)
  return ids.find((id) => id.startsWith(`${imager}.`)) ?? ids[0]
}

/** What a position has besides x and y, unless the operator says otherwise. */
export function placeSettings(subject: Subject, state: LabState): string[] {
  return [settingLike(FOCUS, 'number', subject, state) ?? []].flat()
}

/** A preset and an exposure, as far as the lab has them. */
export function channelSettings(subject: Subject, state: LabState): string[] {
  const preset = settingLike(PRESET, 'choice', subject, state)
  const exposure = parameterOf(state, `${subject.imager}.exposure`)
  return [preset ?? [], exposure?.writable ? exposure.id : []].flat()
}

export function settingsIn(rows: readonly Json[]): string[] {
  return [...new Set(rows.flatMap((row) => Object.keys(asObject(asObject(row).set))))]
}

/** A blank value is left out, and so is a `set` that has none. */
export function withSetting(row: Row, id: string, value: Json | undefined): Row {
  const entries = Object.entries({ ...asObject(row.set), [id]: value })
  const given = entries.filter(([, each]) => each !== undefined)
  return { ...row, set: given.length > 0 ? Object.fromEntries(given) : undefined }
}

function withReadings(row: Row, settings: readonly string[], state: LabState): Row {
  return settings.reduce((sum, id) => withSetting(sum, id, presentReading(state, id)), row)
}

export function presentPlace(settings: readonly string[], subject: Subject, state: LabState): Row {
  const [x, y] = AXES.map((axis) => rounded(travelOf(state, subject.imager, axis).at))
  return withReadings({ x, y }, settings, state)
}

/** As the instrument is set now, but for a preset that an earlier row has. It is named for that. */
export function nextChannel(rows: readonly Json[], settings: readonly string[], state: LabState) {
  const present = withReadings({}, settings, state)
  const preset = parameterOf(state, settings[0])
  if (preset?.kind !== 'choice') return { name: `Channel ${rows.length + 1}`, ...present }

  const used = rows.map((row) => asObject(asObject(row).set)[preset.id])
  const name = preset.choices.find((choice) => !used.includes(choice))
  return withSetting({ name, ...present }, preset.id, name)
}

/** What to set to be at a place. Throws if it has no coordinates yet. */
export function targetsOf(row: Row, subject: Subject, state: LabState): Values {
  const imager = imagerOf(state, subject.imager)
  const stage = AXES.flatMap((axis) => {
    const parameter = parameterOf(state, imager?.axes?.[axis])
    const at = row[axis]
    if (!imager || parameter?.kind !== 'number') return []
    if (typeof at !== 'number') throw new Error(`Give its ${axis} first.`)

    const converts = isLengthUnit(parameter.unit) && isLengthUnit(imager.unit)
    return [[parameter.id, converts ? convertLength(at, imager.unit, parameter.unit) : at]]
  })
  return { ...Object.fromEntries(stage), ...asObject(row.set) }
}

export function positionNamed({ positions }: LabState, name: string) {
  return positions.find((each) => each.name.toLowerCase() === name.trim().toLowerCase())
}

/** What the place nearest to the stage gives for a parameter. */
export function nearestValue(rows: readonly Json[], id: string, subject: Subject, state: LabState) {
  const stage = AXES.map((axis) => imagerOf(state, subject.imager)?.axes?.[axis] ?? '')
  const distanceTo = (values: Values) =>
    Math.hypot(...stage.map((axis) => Number(values[axis]) - Number(presentReading(state, axis))))

  const places = rows.flatMap((row): Values[] => {
    if (typeof row === 'string') return [positionNamed(state, row)?.values ?? {}]
    const isWhole = AXES.every((axis) => typeof asObject(row)[axis] === 'number')
    return isWhole ? [targetsOf(asObject(row), subject, state)] : []
  })
  const value = places.toSorted((a, b) => distanceTo(a) - distanceTo(b))[0]?.[id]
  return typeof value === 'number' ? value : undefined
}
