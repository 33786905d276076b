/** What the engine is asked to do, and what a right result of that is. */
import { join } from 'node:path'
import { patternOf } from '../../instruments/simulated/pattern.ts'
import { BEST_FOCUS, SAMPLE, signalAt } from './instrument.ts'
import { HUNG_AFTER_MS } from './ledger.ts'

/** The lab file's limits. The driver's own are far wider. */
export const LIMITS = { x: [-130, 130], y: [-130, 130], z: [-20, 20] }

const PYTHON = process.env.FIDUCIAL_TEST_PYTHON

const here = (file) => join(import.meta.dirname, file)

/** The same instrument, but for its camera and its dose, as ophyd's devices. */
function throughBridge() {
  const axis = { tolerance: 1e-6, timeoutMs: HUNG_AFTER_MS }
  const parameters = { x: axis, y: axis, z: axis, shutter: { timeoutMs: HUNG_AFTER_MS } }
  const scope = { driver: 'ophyd', module: here('devices.py'), parameters }
  return { python: PYTHON, instruments: { scope, traps: { driver: here('trap-driver.ts') } } }
}

export function labFor({ isBridged }, url, model, isGuarded) {
  return {
    ...(isBridged
      ? throughBridge()
      : { instruments: { scope: { driver: here('driver.ts'), url } } }),
    limits: { 'scope.x': LIMITS.x, 'scope.y': LIMITS.y, 'scope.z': LIMITS.z },
    interlocks: [{ parameter: 'scope.pressure', within: [0, 1] }],
    ...(isGuarded && { safeState: { 'scope.shutter': 'closed' } }),
    models: [model],
  }
}

/** The operator denies whatever has this number in it, and approves all else. */
export const UNWANTED = 13

const set = (targets) => ({ name: 'scope_set', arguments: targets })
const dose = (amount) => ({ name: 'scope_dose', arguments: { amount } })
const image = (field) => ({ name: 'scope_acquire_image', arguments: field })
const sweep = (from, to) => ({
  axes: [{ parameter: 'scope.z', from, to, points: 2 }],
  measure: 'scope.signal',
})

export const SCRIPTS = {
  Explore: [
    [set({ shutter: 'open' }), set({ z: { by: 2 } }), dose(1), set({ x: 5, y: -5 })],
    [set({ z: 40 }), dose(2)],
    [image({ x: 3, y: 4 }), dose(UNWANTED), set({ z: 9 })],
    [set({ z: { by: 2 } }), set({ z: { by: 17 } })],
    [{ name: 'scan', arguments: sweep(12, UNWANTED) }],
    [dose(3), image({ x: 128, y: 0 })],
  ],
  Prepare: [
    [set({ shutter: 'open' }), set({ z: { by: -1 } }), dose(4), set({ z: UNWANTED })],
    [set({ x: -200 })],
  ],
  Think: [],
  Finish: [[image({ x: -2, y: 2 }), dose(5)]],
}

export const FLOW = {
  agents: { worker: {} },
  mode: 'parallel',
  tasks: [
    { name: 'think', agent: 'worker', prompt: 'Think' },
    { name: 'prepare', agent: 'worker', prompt: 'Prepare' },
    { name: 'check', gate: 'Scan now?', dependsOn: ['prepare'] },
    { name: 'sweep', workflow: 'scan', input: sweep(1, 2), dependsOn: ['check'] },
    { name: 'finish', agent: 'worker', prompt: 'Finish {sweep}', dependsOn: ['sweep', 'think'] },
  ],
}

const { landmark } = patternOf(SAMPLE.seed)
const ANYWHERE = ['first-write', 'write', 'commit', 'send', 'read', 'timer']
const IMAGING = ['exposure', 'torn', 'synced', 'pixels']
const TALKING = ['move', 'dose', 'reply', 'question']

const isNear = (value, wanted, within) => Math.abs(value - wanted) < within
const outcomesOf = (calls) => calls.map(({ status }) => status).join(' ')
const dosesIn = (ledger) => ledger.flatMap(({ input }) => input.amount ?? []).join()

const GRID = {
  axes: [
    { parameter: 'scope.z', from: 1, to: 2, points: 2 },
    { parameter: 'scope.x', from: -3, to: 3, points: 3 },
  ],
  measure: 'scope.signal',
  returnToStart: true,
}

function hasWholeGrid({ measurements }) {
  const isTrue = ({ position: [z, x], values: [signal] }) =>
    signal.value === signalAt({ x: x.value, z: z.value })
  return measurements.length === 6 && measurements.every(isTrue)
}

/**
 * `kinds` are the moments that a job has. `isRight` judges a run that met no fault, which the
 * others must then equal. A job that `isNumerical` can't open a shutter, so that is done by hand
 * before it. It minds a move by hand, and is sometimes given one.
 */
export const JOBS = {
  chat: {
    input: { message: 'Explore' },
    kinds: [...ANYWHERE, ...IMAGING, ...TALKING],
    isRight: ({ result, calls, ledger }) =>
      result.reply === 'Explore is done.' &&
      dosesIn(ledger) === '1,3' &&
      outcomesOf(calls.filter(({ status }) => status !== 'succeeded')) ===
        'refused skipped denied skipped refused refused',
  },

  scan: {
    input: { ...GRID, imager: 'scope' },
    kinds: [...ANYWHERE, ...IMAGING, 'move'],
    isNumerical: true,
    isRight: hasWholeGrid,
  },

  bridged: {
    workflow: 'scan',
    input: GRID,
    kinds: [...ANYWHERE.filter((kind) => kind !== 'send'), 'move'],
    isNumerical: true,
    isBridged: true,
    isRight: hasWholeGrid,
  },

  autofocus: {
    input: { imager: 'scope', parameter: 'scope.z', range: [-10, 10] },
    kinds: [...ANYWHERE, ...IMAGING, 'move'],
    isNumerical: true,
    isRight: ({ result }) => result.outcome === 'focused' && isNear(result.value, BEST_FOCUS, 0.5),
  },

  'roi-search': {
    input: {
      imager: 'scope',
      area: { x: [landmark.x - 30, landmark.x + 30], y: [landmark.y - 30, landmark.y + 30] },
      field: { width: 25.6, step: 0.2 },
      target: { image: 'example:cross-in-ring' },
      zoomOut: 1,
    },
    kinds: [...ANYWHERE, ...IMAGING],
    isNumerical: true,
    isRight: ({ result }) => isNear(result.x, landmark.x, 0.3) && isNear(result.y, landmark.y, 0.3),
  },

  optimize: {
    input: {
      parameters: { 'scope.z': [-10, 10] },
      measure: 'scope.signal',
      goal: 'max',
      budget: 9,
    },
    kinds: [...ANYWHERE, 'move'],
    isNumerical: true,
    isRight: ({ result }) => isNear(result.best['scope.z'], BEST_FOCUS, 0.5),
  },

  flow: {
    input: { file: 'flow.yaml' },
    kinds: [...ANYWHERE, ...IMAGING, ...TALKING],
    isRight: ({ result, measurements, ledger }) =>
      result.output === 'Finish is done.' && measurements.length === 2 && dosesIn(ledger) === '4,5',
  },
}

/** Windows doesn't tell a process that its parent has died, which devices.py goes by. */
const canBridge = Boolean(PYTHON) && process.platform !== 'win32'

export const POSSIBLE_JOBS = Object.keys(JOBS).filter((name) => canBridge || !JOBS[name].isBridged)
