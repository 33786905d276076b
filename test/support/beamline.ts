import { expect } from 'vitest'
import { openLab } from './open-lab.ts'
import { makeRig } from './rig.ts'

/** A lab in which ring.z, the beam current, must be 10 or more. ring.shutter is its safe state. */
export async function beamline({ interlock = {}, keys = {}, current = 20, ...options } = {}) {
  const ring = makeRig()
  ring.values.z = current

  const lab = await openLab({
    drivers: { ring: async () => ring.driver },
    keys: {
      instruments: { rig: { driver: 'rig' }, ring: { driver: 'ring' } },
      interlocks: [{ parameter: 'ring.z', within: [10, 50], ...interlock }],
      safeState: { 'ring.shutter': 'closed' },
      ...keys,
    },
    ...options,
  })

  const dump = async () => void Object.assign(ring.values, { z: 0 })
  const refill = (z = 20) => Object.assign(ring.values, { z })
  const shutterIs = (state) => expect.poll(() => ring.values.shutter).toBe(state)
  return { ...lab, ring, dump, refill, shutterIs }
}
