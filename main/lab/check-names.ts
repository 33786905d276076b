/** A limit, a safe state or a rule that names nothing would be ignored, so nothing runs without it. */

import { messageOf } from '../../common/errors.ts'
import { asObject } from '../../common/json.ts'
import { suggestName } from '../../common/nearest-name.ts'
import type { LabWorkflow } from '../assistant/assisted-workflow.ts'
import { allows, isRange } from '../executor/grants.ts'
import type { Interlock } from '../executor/guard/interlocks.ts'
import { instrumentOf, isWritable, type LabParameter } from '../executor/lab-parameter.ts'
import { checkLimit, formatRange } from '../executor/limits.ts'
import { jsonSchemaOf, parseInput } from '../executor/parse-input.ts'
import { matchesPattern } from '../executor/policy.ts'
import type { Tool } from '../executor/tool.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import { isOfferedAsTool } from '../tasks/declaration.ts'
import { type Fault, faultAt, partOf } from './fault.ts'
import type { LabConfig } from './lab-config.ts'

/** The mistakes that concern an instrument. Throws for one that could have been meant for any. */
export function checkNames(
  config: LabConfig,
  toolbox: Toolbox,
  workflows: readonly LabWorkflow[],
): Fault[] {
  const faults: Fault[] = []

  const isWithoutWeb = (owner: string) => owner === 'web' && faultAt(config.faults, 'web')

  /** What names an offline instrument is checked when that comes online. */
  function check(path: Fault['path'], name: string, work: () => void, more?: Partial<Fault>): void {
    const owner = instrumentOf(name)
    const isAway = toolbox.parameters.some(({ id, driver }) => id === name && driver.isAway)
    if (toolbox.whyOffline(owner) || isAway || isWithoutWeb(owner)) return
    try {
      work()
    } catch (error) {
      const mistake = config.errorAt(path, messageOf(error))
      if (!toolbox.instruments.has(owner)) throw mistake

      faults.push({ path, ...partOf(owner, config.recorded), message: mistake.message, ...more })
    }
  }

  const taken = [
    'call',
    'outside-agent',
    'delegate',
    ...[...toolbox.tools, ...workflows].map(({ name }) => name),
  ]
  for (const key of ['tools', 'workflows'] as const) {
    for (const [index, { name }] of config[key].entries()) {
      check([key, index], '', () => checkOwnName(name, taken))
    }
  }

  for (const key of Object.keys(config.limits)) {
    check(['limits', key], key, () => checkLimitKey(toolbox, key))
  }
  for (const id of Object.keys(config.maxStep)) {
    check(['maxStep', id], id, () => checkNarrowed(toolbox.parameter(id)))
  }
  for (const [id, value] of Object.entries(toolbox.safeValues)) {
    const path = id in config.safeState ? ['safeState', id] : ['instruments']
    check(path, id, () => checkSafeValue(toolbox, id, value), { safeValueOf: id })
  }
  for (const [index, interlock] of config.interlocks.entries()) {
    check(['interlocks', index], interlock.parameter, () => checkInterlock(toolbox, interlock))
  }

  const names = [...toolbox.tools, ...workflows.filter(isOfferedAsTool)].map(({ name }) => name)
  for (const { pattern } of config.approval) {
    check(['approval', pattern], pattern, () => checkPattern(pattern, names))
  }
  for (const [index, pattern] of (config.a2a?.tools ?? []).entries()) {
    check(['a2a', 'tools', index], pattern, () => checkPattern(pattern, names))
  }
  return faults
}

function checkOwnName(name: string, taken: readonly string[]): void {
  if (!/^[\w-]+$/.test(name)) throw new Error(`"${name}" may hold only letters, digits, _ and -.`)
  if (taken.indexOf(name) !== taken.lastIndexOf(name)) {
    throw new Error(`The name "${name}" is taken.`)
  }
}

function checkLimitKey(toolbox: Toolbox, key: string): void {
  const parameter = toolbox.parameters.find(({ id }) => id === key)
  if (parameter) checkNarrowed(parameter)
  else checkArgumentName(toolbox, key)
}

function checkArgumentName(toolbox: Toolbox, key: string): void {
  const argumentNames = toolbox.tools.flatMap(argumentsOf)
  if (argumentNames.some((name) => key === name || key.startsWith(`${name}.`))) return

  const known = [...toolbox.parameters.map(({ id }) => id), ...argumentNames]
  const owner = instrumentOf(key)
  const problem =
    toolbox.instruments.has(owner) || known.some((name) => instrumentOf(name) === owner)
      ? `"${key}" is neither a parameter nor a tool's argument.`
      : `"${key}" is neither a parameter nor a tool's argument: nothing in the lab is called ${owner}.`
  throw new Error(`${problem} ${suggestName(key, known)}`)
}

function checkNarrowed(parameter: LabParameter): void {
  const { id, driver, limits, unit } = parameter
  if (driver.kind !== 'number') {
    throw new Error(`${id} is a ${driver.kind}, which can't have limits.`)
  }
  if (!isWritable(parameter)) throw new Error(`${id} is read-only, so limits would do nothing.`)

  if (limits && driver.limits && limits[0] > limits[1]) {
    throw new Error(`These limits lie outside those of ${id}, ${formatRange(driver.limits, unit)}.`)
  }
}

function argumentsOf({ name, input }: Tool): string[] {
  const { properties } = jsonSchemaOf(input)
  return Object.keys(asObject(properties)).map((key) => `${name}.${key}`)
}

function checkSafeValue(toolbox: Toolbox, id: string, value: number | string): void {
  const parameter = toolbox.parameter(id)
  if (!isWritable(parameter)) throw new Error(`${id} is read-only.`)

  const tool = toolbox.tool(`${parameter.instrument}.set`)
  parseInput(parameter.instrument, tool.input, { [parameter.name]: value })
  if (typeof value === 'number') checkLimit(parameter, value)
}

function checkInterlock(toolbox: Toolbox, { parameter, within }: Interlock): void {
  const { id, driver } = toolbox.parameter(parameter)
  if (driver.kind === 'number') {
    if (!isRange(within)) throw new Error(`${id} is a number, so write [low, high].`)
  } else if (driver.kind === 'text') {
    if (![...within].every((text) => typeof text === 'string')) {
      throw new Error(`${id} is a text, so put each value in quotes.`)
    }
  } else if (![...within].every((choice) => allows(driver.choices, choice))) {
    throw new Error(`${id} is a choice. Choose from ${driver.choices.join(', ')}.`)
  }
}

/** A wildcard may match nothing today, as long as the instrument before it exists. */
function checkPattern(pattern: string, names: readonly string[]): void {
  const instrument = /^[^.*]+\.(?=.*\*)/.exec(pattern)?.[0]
  const wanted = instrument ? `${instrument}*` : pattern
  if (pattern.startsWith('*') || names.some((name) => matchesPattern(wanted, name))) return

  throw new Error(`"${pattern}" matches no tool or workflow. ${suggestName(pattern, names)}`)
}
