import type { Imager } from '../../instruments/contract.ts'
import type { LabWorkflow } from '../assistant/assisted-workflow.ts'
import { type Axis, limitsAlong } from '../executor/lab-imager.ts'
import { isWritable, type LabParameter } from '../executor/lab-parameter.ts'
import { jsonSchemaOf } from '../executor/parse-input.ts'
import type { Experiment } from '../store/experiment.ts'
import { startable } from '../tasks/declaration.ts'
import type { ConnectedLab } from './connect.ts'
import type { InstrumentDescription, LabDescription, ParameterDescription } from './description.ts'
import type { LabConfig } from './lab-config.ts'
import { linksOf } from './reconnect.ts'

export function describeLab(
  config: LabConfig,
  lab: ConnectedLab,
  workflows: readonly LabWorkflow[],
  database: string,
  experiment: Experiment | null,
): LabDescription {
  const instruments = describeInstruments(config, lab)

  return {
    name: config.name,
    file: config.file,
    database,
    experiment,
    simulated: instruments.some(({ simulated }) => simulated),
    readOnly: config.readOnly,
    instruments,
    tools: lab.toolbox.tools.map(({ name, description, effect, operatorOnly, input }) => {
      return { name, description, effect, operatorOnly, schema: formSchemaOf(input) }
    }),
    workflows: startable(workflows).map(({ name, description, policy, input }) => {
      return { name, description, policy, schema: formSchemaOf(input) }
    }),
    faults: lab.faults(),
    interlocks: config.interlocks.map(({ parameter }) => parameter),
    models: config.models.map(({ model }) => model),
  }
}

export function describeInstruments(config: LabConfig, lab: ConnectedLab): InstrumentDescription[] {
  return [...lab.instruments].map(([name, { description, simulated = false, stop, imager }]) => ({
    name,
    driver: config.instruments.find((each) => each.name === name)?.driver ?? '',
    description,
    simulated,
    canStop: stop !== undefined,
    canReconnect: linksOf(name, lab).length > 0,
    readsDuringCalls: readsDuringCalls(name, lab),
    offline: lab.toolbox.whyUnusable(name) ?? null,
    isReleased: lab.releases.has(name),
    connecting: (lab.connections.connecting.has(name) && lab.connections.offline.get(name)) || null,
    parameters: lab.toolbox.parametersOf([name]).map(describeParameter),
    detectors: describeDetectors(name, lab),
    imager: imager ? describeImager(name, imager, lab) : null,
  }))
}

function readsDuringCalls(name: string, { toolbox, instruments }: ConnectedLab): boolean {
  if (instruments.get(name)?.readsDuringCalls) return true

  const lines = toolbox.withReached([name])
  const acts = toolbox.tools.filter(({ effect }) => effect === 'act')
  return !acts.some((tool) => tool.instruments.some((each) => lines.includes(each)))
}

function formSchemaOf(input: LabWorkflow['input']) {
  return jsonSchemaOf(input, { hints: true })
}

function describeDetectors(instrument: string, { toolbox }: ConnectedLab) {
  const own = toolbox.detectors.filter((detector) => detector.instrument === instrument)

  return own.map(({ id, name, unit, driver }) => {
    const countedWith = own
      .filter((it) => it.driver.trigger === driver.trigger)
      .map((it) => it.name)
    return { id, name, unit, description: driver.description, countedWith }
  })
}

function describeImager(name: string, imager: Imager, { toolbox }: ConnectedLab) {
  const { unit, axes = null, defaultField, isCamera = false, isSizeGuessed = false } = imager
  const joined = toolbox.imagers.find((each) => each.name === name)
  const along = (axis: Axis) => (joined && limitsAlong(joined, axis).limits) ?? null

  return {
    unit,
    axes,
    defaultField,
    isCamera,
    isSizeGuessed,
    limits: { x: along('x'), y: along('y') },
  }
}

function describeParameter(parameter: LabParameter): ParameterDescription {
  const { id, name, driver, unit, limits = null, tolerance } = parameter
  const common = { id, name, description: driver.description, writable: isWritable(parameter) }

  switch (driver.kind) {
    case 'number':
      return { ...common, kind: 'number', unit, limits, tolerance }
    case 'choice':
      return { ...common, kind: 'choice', choices: driver.choices }
    case 'text':
      return { ...common, kind: 'text', maxBytes: driver.maxBytes ?? null }
  }
}
