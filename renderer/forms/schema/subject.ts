/** What the lab knows about the things that a form's inputs refer to. */

import type { Named } from '../../../common/form-hints.ts'
import { convertLength, isLengthUnit } from '../../../common/frames/units.ts'
import type { JsonObject } from '../../../common/json.ts'
import type { Range } from '../../../instruments/contract.ts'
import type { ListedPosition } from '../../../main/executor/named-position.ts'
import type { LabDescription, ParameterDescription } from '../../../main/lab/description.ts'
import type { FrameRecord } from '../../../main/store/records.ts'
import type { Readbacks } from '../../../main/tasks/live-events.ts'
import { type Draft, hintOf, propertiesOf, type Schema } from './shape.ts'

const LIGHT = /^shutter$|light|lamp|laser|^led/i

export type LabState = {
  readonly lab: LabDescription
  readonly readbacks: Readbacks
  /** Newest first, but for the one on screen, which leads. */
  readonly frames: readonly FrameRecord[]
  readonly positions: readonly ListedPosition[]
}

/** The imager, parameter and frame that an input is about. */
export type Subject = {
  readonly imager?: string
  readonly parameter?: string
  readonly frame?: number
}

/** Takes in what a schema says of itself, and what the inputs of its group name. */
export function narrow(outer: Subject, schema: Schema, group: JsonObject = {}): Subject {
  const { imager = outer.imager, parameter = outer.parameter } = hintOf(schema)
  const subject = { ...outer, imager, parameter }

  for (const [key, property] of propertiesOf(schema)) {
    const { names } = hintOf(property)
    const value = group[key]
    if (names === 'image' && typeof value === 'number') subject.frame = value
    if (typeof value !== 'string') continue
    if (names === 'imager') subject.imager = value
    if (names === 'axis' || names === 'focus') subject.parameter = value
  }
  return subject
}

export function parameterOf({ lab }: LabState, id?: string): ParameterDescription | undefined {
  return lab.instruments.flatMap(({ parameters }) => parameters).find((each) => each.id === id)
}

export function imagerOf({ lab }: LabState, name?: string) {
  return lab.instruments.find((each) => each.name === name)?.imager ?? undefined
}

/** What an input may name, the likeliest first. */
export function namesFor(names: Named, subject: Subject, state: LabState): string[] {
  const { instruments, tools } = state.lab
  const parameters = instruments.flatMap((each) => each.parameters)
  const axes = parameters.filter(({ kind, writable }) => kind === 'number' && writable)
  const settings = parameters.filter(({ writable }) => writable)
  const measures = parameters.filter(({ kind }) => kind !== 'text')
  const ids = (listed: readonly ParameterDescription[]) => listed.map(({ id }) => id)

  switch (names) {
    case 'imager':
      return instruments.filter(({ imager }) => imager).map(({ name }) => name)
    case 'axis':
      return ids(axes)
    case 'focus':
      return ids(axes.toSorted(preferring(({ name }) => /^z$|focus/i.test(name))))
    case 'setting':
      return ids(settings)
    case 'light':
      return ids(settings.toSorted(preferring(({ name }) => LIGHT.test(name))))
    case 'reading':
      return [
        ...ids(measures.toSorted(preferring((it) => it.kind === 'number' && !it.writable))),
        ...instruments.flatMap(({ detectors }) => detectors.map(({ id }) => id)),
      ]
    case 'tool':
      return tools
        .filter(({ operatorOnly }) => !operatorOnly)
        .sort(preferring(({ effect }) => effect === 'read'))
        .map(({ name }) => name)
    case 'channel':
      return [...(frameOf(subject, state)?.channels ?? [])]
  }
}

function preferring<Item>(test: (item: Item) => boolean) {
  return (a: Item, b: Item) => Number(test(b)) - Number(test(a))
}

/** An imager's channels are known only from a frame of it. */
function frameOf({ imager, frame }: Subject, { frames }: LabState): FrameRecord | undefined {
  return frames.find(({ id, source }) => (imager ? source === imager : id === frame))
}

export function unitOf(schema: Schema, subject: Subject, state: LabState): string {
  const { unit = '', ofImager, ofParameter } = hintOf(schema)
  if (ofImager) return imagerOf(state, subject.imager)?.unit ?? ''

  const parameter = ofParameter && parameterOf(state, subject.parameter)
  return parameter?.kind === 'number' ? parameter.unit : unit
}

export function readbackOf({ readbacks }: LabState, id = '') {
  const reading = readbacks[id]
  return reading && 'value' in reading ? reading.value : undefined
}

/** As a form is filled with it. */
export function presentReading(state: LabState, id?: string): Draft {
  return rounded(readbackOf(state, id))
}

export function rounded(value: Draft): Draft {
  return typeof value === 'number' ? Number(value.toPrecision(8)) : value
}

/** Where an imager is along an axis and how far it may go, in the imager's unit. */
export function travelOf(state: LabState, name: string | undefined, axis: 'x' | 'y') {
  const imager = imagerOf(state, name)
  const parameter = parameterOf(state, imager?.axes?.[axis])
  if (!imager || parameter?.kind !== 'number') return {}

  const converts = isLengthUnit(parameter.unit) && isLengthUnit(imager.unit)
  const convert = (value: number) =>
    converts ? convertLength(value, parameter.unit, imager.unit) : value
  const at = readbackOf(state, parameter.id)
  const { limits } = parameter

  return {
    at: typeof at === 'number' ? convert(at) : undefined,
    limits: limits ? ([convert(limits[0]), convert(limits[1])] satisfies Range) : undefined,
  }
}
