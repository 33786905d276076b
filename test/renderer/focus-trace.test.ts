import { expect, test } from 'vitest'
import { shapeOfField } from '../../common/frames/geometry.ts'
import { wholeOf } from '../../common/frames/thin.ts'
import { bestOf, withPicture } from '../../renderer/viewer/live/focus-trace.ts'

function picture(seconds, sharpness, { x = 0, filter = 'DAPI' } = {}) {
  const frame = shapeOfField({ x, y: 0, width: 100, height: 100, step: 1 }, 'um')
  return {
    frame: { ...frame, at: 1000 * seconds },
    patch: wholeOf(frame),
    channels: [{ name: 'intensity' }],
    position: { x, y: 0 },
    parameters: { 'scope.filter': filter },
    sharpness,
  }
}

const bestAfter = (pictures) => bestOf(pictures.reduce(withPicture, undefined).points).sharpness

test('the best focus is forgotten with its scene, and outlasts a small jog', () => {
  const after = (change) => bestAfter([picture(0, 9), picture(1, 2, change)])
  expect([{ x: 2 }, { x: 20 }, { filter: 'FITC' }].map(after)).toEqual([9, 2, 2])
})

test('it is that of the last 30 s, or of the last frames of a slow scanner', () => {
  const later = (count, step) => Array.from({ length: count }, (_, i) => picture(step * (i + 1), 2))
  const after = (count, step) => bestAfter([picture(0, 9), ...later(count, step)])
  expect([after(29, 1), after(31, 1), after(10, 60)]).toEqual([9, 2, 9])
})
