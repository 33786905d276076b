import type { Clock } from '../../common/clock.ts'
import { InputError } from '../../common/errors.ts'
import type { Point } from '../../common/frames/frame.ts'
import { shapeOfField, shapeOfLine } from '../../common/frames/geometry.ts'
import {
  defineDriver,
  type Imager,
  type InstrumentTool,
  type Operation,
  type Parameter,
  type Range,
} from '../contract.ts'
import { goodReading } from '../reading.ts'
import { type Effects, effectsOf } from './effects.ts'
import { FaultRequest, requestFault } from './faults.ts'
import type { Grid } from './grid.ts'
import { asMounted } from './mounting.ts'
import { FOCUS_LIMITS, MicroscopeOptions } from './options.ts'
import { defaultFieldOf, openSample, type Sample, travelLimitsOf } from './sample.ts'
import { scaler } from './scaler.ts'
import { renderOffThread, Simulation } from './simulation.ts'
import { ChannelChoice, type State } from './state.ts'
import { type Camera, streamFrames } from './stream.ts'
import type { Axis } from './travel.ts'
import { viewOf } from './view.ts'

const MOST_PIXELS = 8192 * 8192
const LONGEST_SIDE = 65_536

/** An exposure that fills most of a pixel's range, from which a count rate is taken. */
const GLANCE_MS = 500

export const microscope = defineDriver({
  options: MicroscopeOptions,

  async connect(options, { name, stateFile, clock, resolvePath }) {
    const sample = await openSample(options, resolvePath)
    const effects = effectsOf(options, defaultFieldOf(sample).step)
    const simulation = new Simulation({ sample, effects, faults: options.faults, stateFile, clock })

    return {
      description: 'A simulated scanning microscope, with a signal and a transmission channel.',
      simulated: true,
      readsDuringCalls: true,
      parameters: {
        ...stageOf(simulation, sample, options),
        ...illuminationOf(simulation),
        ...(sample.kind === 'pattern' && { Channel: channelOf(simulation) }),
        ...(options.focusLock && focusLockOf(simulation)),
      },
      detectors: counterOf(simulation, sample, effects, clock),
      imager: {
        ...imagerOf({ ...options, simulation, sample }, name),
        timeoutMs: options.timeoutMs,
      },
      tools: [faultTool(simulation)],
      stop: () => simulation.stop(),
      close: () => simulation.close(),
    }
  },
})

function stageOf(simulation: Simulation, sample: Sample, options: MicroscopeOptions) {
  const motor = (axis: Axis, description: string, limits: Range): Parameter => ({
    kind: 'number',
    description,
    unit: 'um',
    limits,
    tolerance: Math.min(0.001, defaultFieldOf(sample).step / 100),
    overshoot: options.overshoot,
    timeoutMs: options.timeoutMs,
    read: async () => goodReading(simulation.position(axis)),
    write: (target, operation) => simulation.move({ [axis]: target }, operation),
  })

  return {
    x: motor('x', 'Stage position, growing to the right in an image.', travelLimitsOf(sample)),
    y: motor('y', 'Stage position, growing downward in an image.', travelLimitsOf(sample)),
    z: motor('z', 'Focus.', FOCUS_LIMITS),
  }
}

function illuminationOf(simulation: Simulation): Record<string, Parameter> {
  return {
    exposure: {
      kind: 'number',
      description: 'Exposure time of an image or a line scan.',
      unit: 'ms',
      limits: [0.01, 10_000],
      tolerance: 0.001,
      read: async () => goodReading(simulation.state.exposureMs),
      write: async (exposureMs) => simulation.update({ exposureMs }),
    },
    shutter: {
      kind: 'choice',
      description: 'Lets the beam reach the sample.',
      choices: ['closed', 'open'],
      read: async () => goodReading(simulation.state.shutterOpen ? 'open' : 'closed'),
      write: async (choice) => simulation.update({ shutterOpen: choice === 'open' }),
    },
    beam: {
      kind: 'number',
      description: 'Beam intensity before the shutter.',
      unit: '%',
      read: async () => goodReading(simulation.hasBeam ? 100 : 0),
    },
  }
}

/** It is named as in Micro-Manager's demo configuration, so that one survey runs on both. */
function channelOf(simulation: Simulation): Parameter {
  return {
    kind: 'choice',
    description: 'The test pattern, or a dye of the cells.',
    choices: ChannelChoice.options,
    read: async () => goodReading(simulation.state.channel),
    write: async (choice) => simulation.update({ channel: ChannelChoice.parse(choice) }),
  }
}

function focusLockOf(simulation: Simulation): Record<string, Parameter> {
  function change(changes: Partial<State['focusLock']>, operation: Operation) {
    simulation.update({ focusLock: { ...simulation.state.focusLock, ...changes } })
    return simulation.move({}, operation)
  }

  function status() {
    if (!simulation.state.focusLock.isOn) return 'off'
    return simulation.heldFocus() === simulation.position('z') ? 'locked' : 'searching'
  }

  return {
    continuousFocus: {
      kind: 'choice',
      description: 'Whether z follows the slide by itself.',
      choices: ['off', 'on'],
      read: async () => goodReading(simulation.state.focusLock.isOn ? 'on' : 'off'),
      write: (choice, operation) => change({ isOn: choice === 'on' }, operation),
    },
    focusLock: {
      kind: 'choice',
      description: 'Whether continuous focus has found the slide.',
      choices: ['off', 'searching', 'locked'],
      read: async () => goodReading(status()),
    },
    focusOffset: {
      kind: 'number',
      description: 'How far above the cells continuous focus holds z.',
      unit: 'um',
      limits: [-20, 20],
      tolerance: 0.001,
      read: async () => goodReading(simulation.state.focusLock.offset),
      write: (offset, operation) => change({ offset }, operation),
    },
  }
}

/** The photons from the spot at which the stage is. */
function counterOf(simulation: Simulation, sample: Sample, effects: Effects, clock: Clock) {
  const { seed, noise } = effects
  const { step } = defaultFieldOf(sample)

  async function rates() {
    const { state, hasBeam } = simulation
    const spot = { x: state.x.motor, y: state.y.motor, width: step, height: step, step }
    const seen = viewOf({ ...state, exposureMs: GLANCE_MS }, effects, hasBeam)
    const view = {
      ...seen,
      detector: { ...seen.detector, noise: 0, hotPixels: 0, flaws: undefined },
    }
    const [signal] = (await renderOffThread(sample, shapeOfField(spot, 'um'), view)).channels
    return { counts: (1000 * (signal?.pixels[0] ?? 0)) / GLANCE_MS }
  }

  const channels = { counts: 'The signal from the spot at which the stage is.' }
  return scaler({ channels, rates, clock, seed, noise })
}

function imagerOf(camera: Camera, name: string): Imager {
  const { simulation, sample, mounting } = camera

  function checkSize({ width, height }: Grid): void {
    if (width * height > MOST_PIXELS || Math.max(width, height) > LONGEST_SIDE) {
      throw new InputError(
        `${name}: ${width} x ${height} pixels is more than the simulator scans: 8192 x 8192 in ` +
          `all, and ${LONGEST_SIDE} on a side. Nothing moved.`,
      )
    }
  }

  async function scan({ x, y }: Point, grid: Grid, operation: Operation) {
    checkSize(grid)
    const seen = asMounted(grid, { x, y }, mounting)
    return { ...(await simulation.acquire({ x, y }, seen, operation)), geometry: grid.geometry }
  }

  return {
    unit: 'um',
    axes: { x: `${name}.x`, y: `${name}.y` },
    defaultField: defaultFieldOf(sample),
    bytesPerPixel: 4,
    acquire: (field, _settings, operation) => scan(field, shapeOfField(field, 'um'), operation),
    lineScan: (line, _settings, operation) => scan(line, shapeOfLine(line, 'um'), operation),
    async *stream(field, _settings, request, operation) {
      checkSize(shapeOfField(field, 'um'))
      yield* streamFrames(camera, field, request, operation)
    },
  }
}

function faultTool(simulation: Simulation): InstrumentTool {
  return {
    name: 'fault',
    description: 'Makes the simulator fail from its next move or acquisition on, or repairs it.',
    input: FaultRequest,
    async run(input) {
      const request = FaultRequest.parse(input)
      simulation.update({ faults: requestFault(simulation.state.faults, request) })
      return { fault: request.kind }
    },
  }
}
