import { expect } from 'vitest'
import { openLab } from '../../../support/open-lab.ts'
import { makeFocusRig } from './focus-rig.ts'
import { paintDisc, SCENE_SIDE } from './optics.ts'

export const INPUT = { imager: 'rig', parameter: 'rig.z', range: [-10, 10] }

export const empty = () => new Float32Array(SCENE_SIDE ** 2)
export const oneDisc = (radius) => paintDisc(empty(), { x: 128, y: 128, radius }, 1)

/** Runs autofocus to its end, on a rig or on one that is made with these options. */
export async function focus(options = {}, input = {}) {
  const rig = options.driver ? options : makeFocusRig(options)
  const lab = await openLab({ rig })
  const run = await lab.approved('autofocus', { ...INPUT, ...input })
  await lab.engine.idle()

  const { status, error, result } = lab.store.runs.get(run.id)
  expect({ status, error }).toEqual({ status: 'completed', error: null })
  return { lab, rig, result }
}

export function expectFocused({ rig, result }, at = 3, within = 0.5) {
  expect(result).toMatchObject({ outcome: 'focused', value: rig.values.z })
  expect(Math.abs(rig.carriage - at)).toBeLessThan(within)
}
