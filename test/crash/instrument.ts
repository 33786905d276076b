/** A microscope that outlives every engine, and keeps a ledger of the commands that reach it. */
import { hash } from 'node:crypto'
import { deserialize, serialize } from 'node:v8'
import { shapeOfField } from '../../common/frames/geometry.ts'
import { seededRandom } from '../../common/random.ts'
import { effectsOf } from '../../instruments/simulated/effects.ts'
import { MicroscopeOptions } from '../../instruments/simulated/options.ts'
import { renderFrame } from '../../instruments/simulated/render.ts'
import { initialState } from '../../instruments/simulated/state.ts'
import { viewOf } from '../../instruments/simulated/view.ts'
import { serveOnLoopback } from './loopback.ts'

export const BEST_FOCUS = 1.3
export const SAMPLE = { kind: 'pattern', seed: 1 } as const

const EFFECTS = effectsOf(
  MicroscopeOptions.parse({ focusShift: false, bestFocus: BEST_FOCUS }),
  0.2,
)

export function signalAt({ x, z }) {
  return 100 - (z - BEST_FOCUS) ** 2 - (x - 2) ** 2
}

export function digestOf({ channels }) {
  const bytesOf = ({ buffer, byteOffset, byteLength }) =>
    Buffer.from(buffer, byteOffset, byteLength)
  return hash('sha1', Buffer.concat(channels.map(({ pixels }) => bytesOf(pixels))))
}

/**
 * `reach(kind)` resolves to true if it has killed the engine. `startedCalls()` is what the database
 * says is being sent, which is noted beside each command as it arrives.
 */
export async function startInstrument({ reach, startedCalls, random }) {
  const position = { x: 0, y: 0, z: 0 }
  const ledger = []

  async function carryOut({ kind, input }) {
    const entry = { kind, input, started: startedCalls(), isComplete: false }
    ledger.push(entry)

    // Some instruments finish without their client, and some halt where they are.
    const isCutShort = (await reach(kind)) && random.between(0, 1) < 0.5
    for (const axis of Object.keys(position).filter((each) => each in input)) {
      position[axis] = isCutShort ? (position[axis] + input[axis]) / 2 : input[axis]
    }
    if (isCutShort) return null

    entry.isComplete = true
    if (kind !== 'exposure') return input

    const frame = expose(input, position.z)
    entry.digest = digestOf(frame)
    return frame
  }

  async function read({ parameter }) {
    await reach('read')
    return parameter === 'signal' ? signalAt(position) : position[parameter]
  }

  const server = await serveOnLoopback(async (body, response) => {
    const command = deserialize(body)
    await reach('timer')
    response.end(serialize(await (command.kind === 'read' ? read(command) : carryOut(command))))
  })

  return { ...server, position, ledger }
}

/** Even the noise depends only on the place, so a run that is broken off sees what a whole one does. */
function expose(field, z) {
  const frames = seededRandom(field.x, field.y, z).bits() >>> 0
  const view = viewOf({ ...initialState, z: { motor: z, carriage: z }, frames }, EFFECTS)
  return renderFrame(SAMPLE, shapeOfField(field, 'um'), view)
}
