/** What the operator picks of an instrument's findings, and how the lab file says that. */
import { asObject, type Json, type JsonObject } from '../../common/json.ts'
import type { Offer } from '../../instruments/contract.ts'
import type { ParameterDescription } from '../../main/lab/description.ts'
import type { Entry, EntryEdit } from '../../main/lab/edit/edits.ts'
import type { Findings, LabFile } from '../../main/server/setup/contract.ts'
import { textOf } from './editing.ts'
import { limitsOf, safeValueOf } from './entry-values.ts'

/** As typed. What is empty is not written. */
export type Rule = {
  readonly low: string
  readonly high: string
  readonly safe: string
  readonly unit: string
}

export type Picks = {
  readonly chosen: ReadonlySet<Offer>
  /** By the parameter's own name. */
  readonly rules: Readonly<Record<string, Rule>>
}

type Sections = LabFile['sections']

export const NO_RULE: Rule = { low: '', high: '', safe: '', unit: '' }

/** As the lab file has it. A new instrument's shutters are closed in the safe state. */
export function firstPicks(
  findings: Findings,
  options: JsonObject,
  sections: Sections,
  isNew: boolean,
): Picks {
  const { offers, instrument } = findings

  const rules = instrument.parameters.map((parameter): [string, Rule] => {
    const limits = entryOf(sections.limits, parameter.id)?.value
    const [low, high] = Array.isArray(limits) ? limits : []
    const safe = isNew ? closedOf(parameter) : entryOf(sections.safeState, parameter.id)?.value
    const { unit } = asObject(asObject(options.parameters)[parameter.name])
    return [
      parameter.name,
      { low: textOf(low), high: textOf(high), safe: textOf(safe), unit: textOf(unit) },
    ]
  })
  const chosen = offers.filter((offer) => isWritten(offer, options) ?? isFound(offer, findings))
  return { chosen: new Set(chosen), rules: Object.fromEntries(rules) }
}

export function isShutter({ name, writable }: ParameterDescription): boolean {
  return writable && /shutter/i.test(name) && !/auto|mode/i.test(name)
}

/** Nothing tells which number closes a shutter, so only a word will do. */
function closedOf(parameter: ParameterDescription): string | undefined {
  if (!isShutter(parameter) || parameter.kind !== 'choice') return undefined
  return parameter.choices.find((choice) => /^closed?$/i.test(choice))
}

/** Undefined if the options leave it to the driver. */
function isWritten({ option, name }: Offer, options: JsonObject): boolean | undefined {
  if (option === null) return true
  if (option === 'properties') return Object.values(asObject(options.properties)).includes(name)
  if (option === 'devices')
    return Array.isArray(options.devices) ? options.devices.includes(name) : undefined
  return undefined
}

function isFound({ parts }: Offer, { instrument }: Findings): boolean {
  return [...instrument.parameters, ...instrument.detectors].some((it) => parts.includes(it.name))
}

/** Whether a parameter or a detector that was found will still be there. */
export function isKept(name: string, { offers }: Findings, { chosen }: Picks): boolean {
  const sources = offers.filter((offer) => offer.parts.includes(name))
  return sources.length === 0 || sources.some((offer) => chosen.has(offer))
}

/** The instrument's options. A list is written only once it says more than the driver's default. */
export function optionsWith(given: JsonObject, findings: Findings, picks: Picks): JsonObject {
  const { offers } = findings
  const named = (option: Offer['option']) =>
    offers.filter((it) => it.option === option && picks.chosen.has(it)).map(({ name }) => name)
  const isChanged = (it: Offer) =>
    picks.chosen.has(it) !== (isWritten(it, given) ?? isFound(it, findings))
  const changed = new Set(offers.filter(isChanged).map(({ option }) => option))
  if (offers.length > 0 && picks.chosen.size === 0) throw new Error('Choose at least one.')

  const tunings = tuningsOf(given, findings, picks)
  const options: Record<string, Json | undefined> = { ...given, parameters: tunings }
  if (changed.has('devices')) options.devices = named('devices')
  if (changed.has('properties'))
    options.properties = propertiesFor(named('properties'), given, findings)

  // A class's parameters are chosen by naming them, so to give one a unit is to choose.
  const isByName = offers.some(({ option }) => option === 'parameters' || option === 'detectors')
  if (isByName && (changed.size > 0 || Object.keys(tunings).length > 0)) {
    options.parameters = only(named('parameters'), tunings)
    options.detectors = only(named('detectors'), asObject(given.detectors))
  }
  return withoutEmpty(options)
}

function tuningsOf(given: JsonObject, findings: Findings, picks: Picks): JsonObject {
  const tunings = new Map(Object.entries(asObject(given.parameters)))

  for (const [name, { unit }] of Object.entries(picks.rules)) {
    const { unit: before, ...others } = asObject(tunings.get(name))
    if (unit.trim() !== textOf(before))
      tunings.set(name, withoutEmpty({ ...others, unit: unit.trim() || undefined }))
    if (!isKept(name, findings, picks)) tunings.delete(name)
  }
  return Object.fromEntries(tunings)
}

/** One keeps the name that it has. A new one is called as the property is, if that name is free. */
function propertiesFor(wanted: readonly string[], given: JsonObject, { instrument }: Findings) {
  const kept = Object.entries(asObject(given.properties)).filter(([, it]) =>
    wanted.includes(String(it)),
  )
  const properties = new Map(kept)
  const isTaken = (name: string) =>
    properties.has(name) || instrument.parameters.some((it) => it.name === name)

  for (const property of wanted.filter((it) => !kept.some(([, other]) => other === it))) {
    const short = asName(property.slice(property.indexOf('.') + 1))
    const isShared = wanted.some((it) => it !== property && asName(it).endsWith(`_${short}`))
    properties.set(isTaken(short) || isShared ? asName(property) : short, property)
  }
  return Object.fromEntries(properties)
}

function asName(text: string): string {
  return (text.match(/[\p{L}\p{N}]+/gu) ?? []).join('_')
}

function only(names: readonly string[], entries: JsonObject): JsonObject {
  return Object.fromEntries(names.map((name) => [name, entries[name] ?? {}]))
}

function withoutEmpty(options: JsonObject): JsonObject {
  const isEmpty = (value: Json | undefined) => value === undefined || JSON.stringify(value) === '{}'
  return Object.fromEntries(Object.entries(options).filter(([, value]) => !isEmpty(value)))
}

/** The changes to the limits and the safe state. Throws for a value that is mistyped. */
export function ruleEdits(findings: Findings, picks: Picks, sections: Sections): EntryEdit[] {
  return findings.instrument.parameters.flatMap((parameter) => {
    const { id, name } = parameter
    const { low, high, safe } = (isKept(name, findings, picks) && picks.rules[name]) || NO_RULE
    const limits = low.trim() || high.trim() ? limitsOf(low, high, `${name}: `) : undefined
    const value = safe.trim() ? safeValueOf(safe, parameter) : undefined

    return [...editOf('limits', id, limits, sections), ...editOf('safeState', id, value, sections)]
  })
}

function editOf(
  section: 'limits' | 'safeState',
  name: string,
  value: Json | undefined,
  sections: Sections,
): EntryEdit[] {
  const entry = entryOf(sections[section], name)
  if (JSON.stringify(value) === JSON.stringify(entry?.value)) return []
  if (value === undefined) return [{ action: 'remove', section, name }]
  return [{ action: entry ? 'change' : 'add', section, name, value }]
}

function entryOf(entries: readonly Entry[], id: string): Entry | undefined {
  return entries.find(({ name }) => name === id)
}
