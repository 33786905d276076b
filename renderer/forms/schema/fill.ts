/** What a form holds before the operator has typed anything. */

import type { Named } from '../../../common/form-hints.ts'
import { asObject, type JsonObject } from '../../../common/json.ts'
import type { Range } from '../../../instruments/contract.ts'
import { channelSettings, nextChannel, placeSettings, presentPlace } from './places.ts'
import {
  alternativeOf,
  asSchema,
  choicesOf,
  type Draft,
  hintOf,
  kindOf,
  membersOf,
  propertiesOf,
  type Schema,
} from './shape.ts'
import {
  imagerOf,
  type LabState,
  namesFor,
  narrow,
  parameterOf,
  presentReading,
  readbackOf,
  rounded,
  type Subject,
  travelOf,
} from './subject.ts'

/** A suggested range reaches this share of the limits' span to each side of the readback. */
const REACH = 0.1

/** It keeps this share clear of the limits, for the overshoot that takes up backlash. */
const CLEARANCE = 0.02

/** A suggested area is this many fields across. */
const AREA_FIELDS = 3

/** A value for an input that has to be given. Undefined if only the operator can know it. */
export function fill(schema: Schema, outer: Subject, state: LabState): Draft {
  const subject = narrow(outer, schema)
  const { start, names } = hintOf(schema)
  if (start !== undefined) return start

  switch (kindOf(schema)) {
    case 'group':
    case 'stack':
      return fillGroup(schema, {}, subject, state)
    case 'image':
      return state.frames[0]?.id
    case 'name':
      return namesFor(names as Named, subject, state)[0]
    case 'choice':
      return choicesOf(schema).length === 1 ? choicesOf(schema)[0] : undefined
    case 'places':
      return [presentPlace(placeSettings(subject, state), subject, state)]
    case 'channels':
      return [nextChannel([], channelSettings(subject, state), state)]
    case 'union':
      return fill(asSchema(membersOf(schema)[0]), subject, state)
    case 'number':
      return fillNumber(schema, subject, state)
    case 'switch':
      return false
    case 'range':
      return suggestRange(schema, subject, state) ?? [null, null]
    case 'list':
      return withItem(schema, [], subject, state)
    case 'record':
      return withEntry(schema, {}, subject, state)
    case 'order':
    case 'text':
    case 'json':
    case 'numbers':
    case 'formulas':
      return undefined
  }
}

/** Adds to `given` the inputs that are required or shown up front. */
export function fillGroup(
  schema: Schema,
  given: JsonObject,
  outer: Subject,
  state: LabState,
  chosen = choiceIn(schema, given),
) {
  const group: Record<string, Draft> = { ...given }

  for (const [key, property] of propertiesOf(schema)) {
    const subject = narrow(outer, schema, group)
    const { upFront, names, start } = hintOf(property)
    const alternative = alternativeOf(schema, key)
    const isWanted = schema.required?.includes(key) || alternative || (upFront && names)
    if (alternative && alternative !== chosen) continue

    if (key in given) {
      if (kindOf(property) !== 'group') continue
      group[key] = fillGroup(property, asObject(given[key]), subject, state)
    } else if (isWanted || start !== undefined) group[key] = fill(property, subject, state)
  }
  return group
}

function choiceIn(schema: Schema, given: JsonObject): string | undefined {
  const { either = [] } = hintOf(schema)
  return either.find((key) => key in given) ?? either[0]
}

/** A range that was meant for one parameter must not be carried over to another. */
export function withName(schema: Schema, group: JsonObject, outer: Subject, state: LabState) {
  const kept = Object.entries(group).filter(([key]) => {
    return !hintOf(asSchema(schema.properties?.[key])).ofParameter
  })
  const filled = fillGroup(schema, Object.fromEntries(kept), outer, state, choiceIn(schema, group))
  return Object.fromEntries(Object.keys(group).map((key) => [key, filled[key]]))
}

/** The ends of a range that are still as they were suggested, as distances from the readback, or back. */
export function suggestedEnds(
  { schema, value, subject }: { schema: Schema; value: JsonObject; subject: Subject },
  state: LabState,
  isRelative: boolean,
): JsonObject {
  const at = Number(readbackOf(state, subject.parameter))

  const ends = propertiesOf(schema).flatMap(([key, part]) => {
    const end = hintOf(part).ofParameter && fill(part, subject, state)
    if (typeof end !== 'number') return []

    const distance = Number((end - at).toPrecision(2))
    const [was, is] = isRelative ? [end, distance] : [distance, end]
    return value[key] === was ? [[key, is]] : []
  })
  return Object.fromEntries(ends)
}

/** A new item names a parameter that no earlier one does. */
export function withItem(list: Schema, items: readonly Draft[], subject: Subject, state: LabState) {
  const schema = asSchema(list.items)
  const [key] = propertiesOf(schema).find(([, part]) => hintOf(part).names === 'axis') ?? []
  const used = items.map((item) => asObject(item)[key ?? ''])
  const name = namesFor('axis', subject, state).find((each) => !used.includes(each))

  const continued = propertiesOf(schema).flatMap(([each, part]) => {
    const earlier = asObject(items.at(-1))[hintOf(part).continues ?? '']
    return earlier === undefined ? [] : [[each, earlier]]
  })
  const given = key ? [[key, name]] : continued

  const item =
    given.length > 0
      ? fillGroup(schema, Object.fromEntries(given), subject, state)
      : fill(schema, subject, state)
  return [...items, item].map((each) => each ?? null)
}

export function withEntry(record: Schema, entries: JsonObject, subject: Subject, state: LabState) {
  const names = namesFor(hintOf(record).names as Named, subject, state)
  const parameter = names.find((each) => !(each in entries))
  if (!parameter) return entries

  const value = fill(entrySchema(record, parameter, state), { ...subject, parameter }, state)
  return { ...entries, [parameter]: value ?? null }
}

/** The value for a parameter in a record. One that may be a number or a word is what it is. */
export function entrySchema(record: Schema, id: string, state: LabState): Schema {
  const schema = asSchema(record.additionalProperties)
  const parameter = parameterOf(state, id)
  if (!['setting', 'light'].includes(String(hintOf(record).names))) return schema

  const { anyOf, ...rest } = schema
  if (parameter?.kind === 'text') return { type: 'string' }
  return parameter?.kind === 'choice'
    ? { type: 'string', enum: [...parameter.choices] }
    : { ...rest, type: 'number' }
}

function fillNumber(schema: Schema, subject: Subject, state: LabState): Draft {
  const { ofParameter } = hintOf(schema)
  if (ofParameter !== 'low' && ofParameter !== 'high') return presentValue(schema, subject, state)
  return suggestRange(schema, subject, state)?.[ofParameter === 'low' ? 0 : 1]
}

/** What an input stands at now, and so what leaving it blank means. */
export function presentValue(
  schema: Schema,
  subject: Subject,
  state: LabState,
  group: JsonObject = {},
): Draft {
  const { ofImager, ofParameter } = hintOf(schema)
  if (ofParameter === 'value') return presentReading(state, subject.parameter)
  if (ofImager === 'x' || ofImager === 'y') {
    return rounded(travelOf(state, subject.imager, ofImager).at)
  }

  const usual = imagerOf(state, subject.imager)?.defaultField
  if (!usual || !ofImager || ofImager === 'length') return undefined

  // A size that is left out keeps the shape and pixel count of the usual field.
  const { width = group.length, height } = group
  const zoom = Number(width) / usual.width || Number(height) / usual.height || 1
  return rounded(usual[ofImager] * zoom)
}

export function limitsOf(schema: Schema, subject: Subject, state: LabState): Range | undefined {
  const { ofImager, ofParameter } = hintOf(schema)
  if (ofImager === 'x' || ofImager === 'y') return travelOf(state, subject.imager, ofImager).limits

  const parameter = ofParameter && parameterOf(state, subject.parameter)
  return (parameter?.kind === 'number' && parameter.limits) || undefined
}

function suggestRange(schema: Schema, subject: Subject, state: LabState): Range | undefined {
  const { ofImager } = hintOf(schema)
  const limits = limitsOf(schema, subject, state)
  const [low, high] = limits ?? [-Infinity, Infinity]
  const usual = imagerOf(state, subject.imager)?.defaultField

  const at = ofImager ? presentValue(schema, subject, state) : readbackOf(state, subject.parameter)
  const across = usual && (ofImager === 'x' ? usual.width : usual.height)
  const reach = ofImager && across ? (across * AREA_FIELDS) / 2 : (high - low) * REACH
  if (typeof at !== 'number' || !Number.isFinite(reach)) return undefined

  const clearance = limits ? (high - low) * CLEARANCE : 0
  const grain = 10 ** Math.floor(Math.log10(reach) - 1)
  const from = Math.ceil(Math.max(at - reach, low + clearance) / grain - 1e-9) * grain
  const to = Math.floor(Math.min(at + reach, high - clearance) / grain + 1e-9) * grain
  return from < to ? [Number(from.toPrecision(12)), Number(to.toPrecision(12))] : undefined
}
