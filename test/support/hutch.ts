import { z } from 'zod'
import { openLab } from './open-lab.ts'
import { makeRig } from './rig.ts'

/**
 * A lab with the rig's axes, and a scaler `io-1` whose channels `det` and `i0` count together. A test
 * says what they count in `rates`, which is given the rig's values and the trigger's number.
 */
export async function hutch({ rates, rig = makeRig(), ...options } = {}) {
  const scaler = { times: [], seconds: 1, counts: {}, quality: {} }
  const trigger = async () => {
    scaler.counts = rates({ ...rig.values, nth: scaler.times.length, seconds: scaler.seconds })
    scaler.times.push(scaler.seconds)
  }
  const setCountTime = async (seconds) => void Object.assign(scaler, { seconds })

  const channel = (name) => ({
    description: name,
    unit: 'counts',
    trigger,
    setCountTime,
    read: async () => {
      return { value: scaler.counts[name], at: Date.now(), quality: scaler.quality[name] ?? 'good' }
    },
  })
  const detectors = { det: channel('det'), i0: channel('i0') }
  const connect = async () => ({ description: 'A scaler', parameters: {}, detectors })

  const lab = await openLab({
    rig,
    drivers: { scaler: async () => ({ options: z.strictObject({}), connect }) },
    keys: { instruments: { rig: { driver: 'rig' }, 'io-1': { driver: 'scaler' } } },
    ...options,
  })
  const run = async (workflow, input) => lab.settled(await lab.approved(workflow, input))
  return { ...lab, scaler, run }
}
