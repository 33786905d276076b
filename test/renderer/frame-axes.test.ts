import { expect, test } from 'vitest'
import { ticksOf } from '../../common/frames/axis.ts'
import { shapeOfField } from '../../common/frames/geometry.ts'
import { axesOf } from '../../renderer/viewer/frame-axes.ts'

const frame = shapeOfField({ x: 100, y: -20, width: 40, height: 10, step: 0.5 }, 'um')
const turned = (change) => ({ ...frame, geometry: { ...frame.geometry, ...change } })

test('axes run from edge to edge of the field, in stage units', () => {
  expect(axesOf(frame)).toEqual({
    x: { title: 'x (µm)', from: 80, to: 120 },
    y: { title: 'y (µm)', from: -25, to: -15 },
    aspect: 4,
  })
})

test('the ticks of a flipped camera fall from left to right', () => {
  const { x } = axesOf(turned({ origin: { x: 119.75, y: 0 }, perColumn: { x: -0.5, y: 0 } }))

  expect(ticksOf(x, 400)).toContainEqual({ label: '110', offset: 100 })
})

test('a rotated frame shows distances, and claims no stage coordinates', () => {
  const { x } = axesOf(turned({ perColumn: { x: 0, y: 0.5 }, perRow: { x: -0.5, y: 0 } }))

  expect(x).toEqual({ title: 'across (µm)', from: 0, to: 40 })
})
