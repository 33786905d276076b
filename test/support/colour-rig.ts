import { makeRig } from './rig.ts'

/** Where each filter's preset puts other parameters. */
const PRESETS = { blue: {}, green: {}, red: { exposure: 77, z: 30 } }

/**
 * A rig with a filter, an exposure and a hardware autofocus, whose shutter starts closed. `shots`
 * has its values at each exposure, and `litMoves` the stage's moves with the shutter open.
 */
export function makeColourRig() {
  const parameter = (name, described) => ({
    description: name,
    read: async () => ({ value: await rig.on.read(name), at: Date.now(), quality: 'good' }),
    write(target, operation) {
      rig.ledger.push(`${name}=${target}`)
      return rig.on.write(name, target, operation)
    },
    ...described,
  })
  const choice = (name, choices, more = {}) => parameter(name, { kind: 'choice', choices, ...more })

  const rig = makeRig({
    more: {
      filter: choice('filter', Object.keys(PRESETS), {
        alsoChanges: { exposure: { red: 77 }, z: { red: 30 } },
      }),
      exposure: parameter('exposure', { kind: 'number', unit: 'ms', limits: [1, 1000] }),
      continuousFocus: choice('continuousFocus', ['off', 'on']),
      focusLock: choice('focusLock', ['off', 'searching', 'locked'], { write: undefined }),
      focusOffset: parameter('focusOffset', { kind: 'number', unit: '', limits: [-9, 9] }),
    },
  })

  const focusing = { continuousFocus: 'off', focusOffset: 0 }
  Object.assign(rig.values, { shutter: 'closed', filter: 'blue', exposure: 10, ...focusing })
  Object.assign(rig, { shots: [], litMoves: [], glassAt: ({ x }) => x / 10 })

  /** Where the autofocus holds z, if it is on and has glass under it. */
  function held() {
    const glass = rig.values.continuousFocus === 'on' ? rig.glassAt(rig.values) : undefined
    if (glass !== undefined) rig.values.z = glass + rig.values.focusOffset
    return glass !== undefined
  }

  rig.on.read = async (name) => {
    const lock = held() ? 'locked' : { on: 'searching', off: 'off' }[rig.values.continuousFocus]
    return name === 'focusLock' ? lock : rig.values[name]
  }
  rig.on.write = async (name, target) => {
    const { shutter, continuousFocus } = rig.values
    if (name === 'z' && continuousFocus === 'on') throw new Error('The autofocus has z.')
    if (['x', 'y'].includes(name) && shutter === 'open') rig.litMoves.push(`${name}=${target}`)
    Object.assign(rig.values, { [name]: target }, name === 'filter' && PRESETS[target])
  }
  rig.on.expose = async () => {
    held()
    rig.shots.push({ ...rig.values })
  }
  return rig
}
