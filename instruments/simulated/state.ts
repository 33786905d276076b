import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { z } from 'zod'
import { InputError } from '../../common/errors.ts'
import { whenFreeSync } from '../../common/when-free.ts'
import { emptyFaultLog, FaultLog } from './faults.ts'

/** The readback comes from the motor. The sample rides on the carriage, which lags by backlash. */
const AxisState = z.object({ motor: z.number(), carriage: z.number() })
export type AxisState = z.infer<typeof AxisState>

/** `Pattern` is the sample's own contrast, and the others are dyes. */
export const ChannelChoice = z.enum(['Pattern', 'DAPI', 'FITC'])

const Halvings = z.record(z.string(), z.number())

/** All that the light of one exposure depends on, but for the beam. */
const Conditions = z.object({
  x: AxisState,
  y: AxisState,
  z: AxisState,
  exposureMs: z.number(),
  shutterOpen: z.boolean(),
  channel: ChannelChoice.default('Pattern'),
  /** Advances by travel and exposure, never by wall time. */
  clockMs: z.number(),
})

const Exposure = Conditions.extend({ hasBeam: z.boolean() })
export type Exposure = z.infer<typeof Exposure>

const State = Conditions.extend({
  /** How many frames were delivered. With the seed, this is the random state. */
  frames: z.int(),
  faults: FaultLog,
  /** What a camera that lags has yet to hand over, oldest first. */
  heldBack: z.array(Exposure).default([]),
  /** How many times the light has halved each cell's dyes, by the cell's id. */
  bleached: z.object({ DAPI: Halvings, FITC: Halvings }).default({ DAPI: {}, FITC: {} }),
  /** What the light covers: the field that was last taken of a dye. */
  litField: z.object({ width: z.number(), height: z.number() }).default({ width: 25, height: 25 }),
  focusLock: z
    .object({ isOn: z.boolean(), offset: z.number() })
    .default({ isOn: false, offset: 0 }),
})
export type State = z.infer<typeof State>

export const initialState = State.parse({
  x: { motor: 0, carriage: 0 },
  y: { motor: 0, carriage: 0 },
  z: { motor: 0, carriage: 0 },
  exposureMs: 10,
  shutterOpen: true,
  clockMs: 0,
  frames: 0,
  faults: emptyFaultLog,
})

export function exposureOf(state: State, hasBeam: boolean): Exposure {
  return { ...Conditions.parse(state), hasBeam }
}

export function loadState(file: string): State {
  return readState(file, State, initialState)
}

export function readState<Saved>(file: string, schema: z.ZodType<Saved>, initial: Saved): Saved {
  if (!existsSync(file)) return initial

  const text = readFileSync(file, 'utf8')
  try {
    return schema.parse(JSON.parse(text))
  } catch {
    throw new InputError(`${file}: the simulator's state is damaged. Delete it to start afresh.`)
  }
}

/** The rename is atomic, so a process that is killed leaves either the old state or the new. */
export function saveState(file: string, state: object): void {
  writeFileSync(`${file}.new`, JSON.stringify(state))
  whenFreeSync(() => renameSync(`${file}.new`, file))
}
