import { z } from 'zod'
import { shapeOfField } from '../../common/frames/geometry.ts'

/**
 * An instant instrument that keeps a ledger of all that it is sent. A test changes how it behaves
 * by replacing a member of `on`, and moves it by hand through `values`.
 */
export function makeRig(options = {}) {
  const { overshoot, timeoutMs, canStop = true, noReadback = false, more = {} } = options
  const rig = {
    values: { x: 0, y: 0, z: 0, shutter: 'open' },
    quality: {},
    ledger: [],
    stops: 0,
    on: {
      write: async (name, target, _operation) => {
        rig.values[name] = target
      },
      read: async (name) => rig.values[name],
      expose: async (_operation) => {},
      stop: async () => {},
    },
    driver: { options: z.strictObject({}), connect: async (_options, { name }) => connect(name) },
  }

  const read = (name) => async () => {
    return { value: await rig.on.read(name), at: Date.now(), quality: rig.quality[name] ?? 'good' }
  }
  const write = (name) => (target, operation) => {
    rig.ledger.push(`${name}=${target}`)
    return rig.on.write(name, target, operation)
  }
  const axis = (name, extra = {}) => {
    const described = { kind: 'number', description: name, unit: 'um', limits: [-50, 50] }
    return { ...described, timeoutMs, read: read(name), write: write(name), ...extra }
  }

  async function acquire(field, _settings, operation) {
    rig.ledger.push(`image@${field.x},${field.y}`)
    Object.assign(rig.values, { x: field.x, y: field.y })
    await rig.on.expose(operation)

    const shape = shapeOfField(field, 'um')
    const pixels = new Uint16Array(shape.width * shape.height).fill(100 + rig.values.z)
    return { ...shape, dtype: 'uint16', channels: [{ name: 'counts', pixels }] }
  }

  async function dose({ amount }, operation) {
    rig.ledger.push(`dose ${amount}`)
    await rig.on.expose(operation)
    return { given: amount }
  }

  function stop() {
    rig.stops++
    return rig.on.stop()
  }

  const connect = (name) => ({
    description: 'A rig with a ledger',
    parameters: {
      x: axis('x'),
      y: axis('y'),
      z: axis('z', { overshoot }),
      shutter: {
        kind: 'choice',
        description: 'shutter',
        choices: ['closed', 'open'],
        read: read('shutter'),
        write: write('shutter'),
        ...(noReadback && remembering(write('shutter'))),
      },
      ...more,
      signal: {
        kind: 'number',
        description: 'Twice z',
        unit: 'V',
        read: async () => {
          const value = 2 * (await rig.on.read('z'))
          return { value, at: Date.now(), quality: rig.quality.signal ?? 'good' }
        },
      },
    },
    imager: {
      unit: 'um',
      axes: { x: `${name}.x`, y: `${name}.y` },
      defaultField: { width: 8, height: 8, step: 1 },
      timeoutMs,
      acquire,
    },
    tools: [
      { name: 'dose', description: 'Doses', input: z.object({ amount: z.number() }), run: dose },
    ],
    stop: canStop ? stop : undefined,
  })

  return rig
}

/** Knows only what it has written since it was connected. */
function remembering(write) {
  let last = { value: 'unknown', quality: 'stale' }

  return {
    noReadback: true,
    read: async () => ({ ...last, at: Date.now() }),
    async write(value, operation) {
      await write(value, operation)
      last = { value, quality: 'good' }
    },
  }
}

/** For `rig.on`: goes on until the call is aborted. */
export function untilAborted(...args) {
  const { signal } = args.at(-1)
  return new Promise((_resolve, reject) => {
    signal.addEventListener('abort', () => reject(signal.reason))
  })
}

/** Makes the `nth` use of a member of `rig.on` from now behave differently. */
export function once(rig, member, behaviour, nth = 1) {
  const usual = rig.on[member]
  let uses = 0
  rig.on[member] = (...args) => (++uses === nth ? behaviour(...args) : usual(...args))
}
