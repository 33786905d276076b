/** What is wrong between a profile's keys, each of which is right by itself. */
import type { Path } from '../../../common/yaml/yaml-source.ts'
import { numberCodec } from './numbers.ts'
import type { InputSpec, ParameterSpec, Profile, ToolSpec } from './schema.ts'
import { placeholdersOf } from './template.ts'

type Mistake = readonly [path: Path, message: string]

const TAKEN_NAMES = ['set', 'read', 'send']
const TAKEN = 'This name is taken. Choose another.'
const NUMBER_KEYS = ['unit', 'limits', 'format', 'scale', 'tolerance', 'wraps', 'ramp']
const WRITE_KEYS = ['format', 'ramp', 'busy', 'settleMs']

export function* mistakesIn(profile: Profile): Generator<Mistake> {
  if (profile.okAfterReply && !profile.ok) yield [['okAfterReply'], 'This needs "ok".']

  for (const [name, spec] of Object.entries(profile.parameters)) {
    yield* under(['parameters', name], inParameter(spec, profile))
  }
  for (const [name, { countTime }] of Object.entries(profile.detectors)) {
    if (name in profile.parameters) yield [['detectors', name], TAKEN]
    if (countTime) yield* under(['detectors', name, 'countTime'], inSetCommand(countTime.set))
  }

  const taken = Object.keys(profile.detectors).length > 0 ? [...TAKEN_NAMES, 'count'] : TAKEN_NAMES
  for (const [name, spec] of Object.entries(profile.tools)) {
    if (taken.includes(name)) yield [['tools', name], TAKEN]
    yield* under(['tools', name], inTool(spec, profile))
  }
}

function* inParameter(spec: ParameterSpec, { format }: Profile): Generator<Mistake> {
  const { set, choices, ramp, limits } = spec
  if (choices) yield* unused(spec, NUMBER_KEYS, 'A parameter with "choices" takes no such key.')
  if (!set) return yield* unused(spec, WRITE_KEYS, 'This needs "set".')

  yield* under(['set'], inSetCommand(set))
  if (ramp && !limits) yield [['ramp'], 'A ramp needs "limits".']
  if (ramp && numberCodec({ format, ...spec }).asSent(ramp.step / 2) === 0) {
    yield [['ramp', 'step'], 'This step is finer than the number format can send.']
  }
}

function* inSetCommand(command: string): Generator<Mistake> {
  if ([...new Set(placeholdersOf(command))].join() === 'value') return
  yield [[], 'Mark where the value goes with {value}, and nothing else in braces.']
}

function* inTool(spec: ToolSpec, { parameters }: Profile): Generator<Mistake> {
  const placeholders = placeholdersOf(spec.command)
  for (const name of placeholders) {
    if (!Object.hasOwn(spec.input, name)) yield [['command'], `There is no input "${name}".`]
  }
  for (const [name, input] of Object.entries(spec.input)) {
    if (!placeholders.includes(name)) yield [['input', name], `The command has no {${name}}.`]
    yield* under(['input', name], inInput(input))
  }
  for (const name of spec.moves) {
    if (!Object.hasOwn(parameters, name)) yield [['moves'], `There is no parameter "${name}".`]
  }

  if (spec.block && spec.reply) yield [['block'], 'Give "reply" or "block", not both.']
  if (spec.match && !spec.reply) yield [['match'], 'This needs "reply".']
  if (spec.block?.as === 'array' && spec.block.width) {
    yield [['block', 'width'], 'Only a frame has a width.']
  }
  if (spec.effect === 'read' && (spec.busy || spec.moves.length > 0)) {
    yield [['effect'], 'A tool with "busy" or "moves" is an act.']
  }
}

function* inInput(spec: InputSpec): Generator<Mistake> {
  if (spec.text && spec.choices) yield [['text'], 'Give "text" or "choices", not both.']
  if (spec.text || spec.choices) yield* unused(spec, NUMBER_KEYS, 'Only a number takes this key.')
}

function unused(spec: object, keys: readonly string[], message: string): Mistake[] {
  return keys.filter((key) => key in spec).map((key) => [[key], message])
}

function* under(parent: Path, mistakes: Iterable<Mistake>): Generator<Mistake> {
  for (const [path, message] of mistakes) yield [[...parent, ...path], message]
}
