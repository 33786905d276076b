import { expect, test } from 'vitest'
import { gridOf } from '../../renderer/plots/grid.ts'
import { curveOf } from '../../renderer/plots/measured.ts'
import { Series, withPoints } from '../../renderer/plots/series.ts'

const axis = (parameter, from, to, points) => ({ parameter, from, to, points })

function point(position, value, mark = null) {
  const quantities = Object.entries(position).map(([name, value]) => ({ name, value }))
  return { position: quantities, values: [{ name: 'I', value }], mark }
}

const seriesOf = (points) =>
  new Series('scan').with(points.map((each, at) => ({ ...each, id: at + 1 })))

test('a downward scan is drawn rising, with a gap at a marked point', () => {
  const points = [point({ z: 2 }, 5), point({ z: 1 }, 9, 'stale'), point({ z: 0 }, 7)]

  expect(curveOf(seriesOf(points), 'I')).toMatchObject([
    { x: 0, y: 7 },
    { x: 1, y: null },
    { x: 2, y: 5 },
  ])
})

test('readbacks near a grid point share its cell, and x lies across', () => {
  const points = [
    point({ 's.x': 0.01, 's.y': 9.98 }, 1),
    point({ 's.x': -0.01, 's.y': 0.02 }, 2),
    point({ 's.x': 0.99, 's.y': -0.01 }, 3),
  ]
  const grid = gridOf(seriesOf(points), 'I', [axis('s.x', 0, 1, 2), axis('s.y', 10, 0, 2)])

  expect(grid.x.parameter).toBe('s.x')
  expect([...grid.values]).toEqual([2, 3, 1, Number.NaN])
})

test('of three axes, the map shows the slice in hand', () => {
  const points = [point({ a: 0, b: 0, c: 0 }, 1), point({ a: 1, b: 0, c: 1 }, 2)]
  const grid = gridOf(seriesOf(points), 'I', [
    axis('a', 0, 1, 2),
    axis('b', 0, 0, 1),
    axis('c', 0, 1, 2),
  ])

  expect([...grid.values]).toEqual([Number.NaN, 2])
})

test('an uneven axis gives each place the strips nearest to it, and a relative one is moved', () => {
  const points = [0, 1, 5].map((a) => point({ b: 99, a: a + 0.01 }, a))
  const grid = gridOf(seriesOf(points), 'I', [
    { ...axis('b', -1, 1, 2), relative: true },
    { ...axis('a', 0, 5, 3), values: [0, 1, 5] },
  ])
  const shareOf = (value) => grid.values.filter((each) => each === value).length / grid.x.points

  expect(grid.y).toMatchObject({ from: 99, to: 101 })
  expect([0, 1, 5].map(shareOf)).toEqual([1, 2.5, 4].map((span) => expect.closeTo(span / 7.5, 2)))
})

test('a long curve is drawn with few points, and keeps its ends, spikes, gap and picked point', () => {
  const odd = { 12345: [9], 54321: [-9], 70001: [0, 'stale'] }
  const points = Array.from({ length: 100_000 }, (_, z) =>
    point({ z }, ...(odd[z] ?? [Math.sin(z)])),
  )
  const curve = curveOf(seriesOf(points), 'I', 33_333)
  const drawn = new Map(curve.map(({ x, y }) => [x, y]))

  expect(curve.length).toBeLessThan(5000)
  expect([12_345, 54_321, 70_001].map((x) => drawn.get(x))).toEqual([9, -9, null])
  expect([0, 33_333, 99_999].filter((x) => !drawn.has(x))).toEqual([])
})

test('a series gives each point back as it came, once, and an earlier series stays as it was', () => {
  const z = (value) => [{ name: 'z', unit: 'um', value }]
  const site = { name: 'site', unit: '', value: 'A' }
  const shared = { series: 'scan', at: 1e12, frame: null, mark: null }
  const points = [
    { ...shared, id: 3, position: z(0.5), values: z(null), mark: 'Lost' },
    { ...shared, id: 4, position: z(1), values: z(2), series: 'hits' },
    { ...shared, id: 8, position: [], values: [site, ...z(-1)], frame: 7 },
  ]

  const earlier = withPoints([], points.slice(0, 2))
  const [scan, hits] = withPoints(earlier, points)
  expect([scan.find(3), hits.find(4), scan.find(8), scan.find(4)]).toEqual([...points, undefined])
  expect([scan.length, hits.length, earlier[0].length]).toEqual([2, 1, 1])
})
