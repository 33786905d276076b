import { expect, test } from 'vitest'
import { driftOfSites, driftOfTracks } from '../../renderer/plots/drift.ts'
import { remember } from '../../renderer/plots/readback-history.ts'
import { Series } from '../../renderer/plots/series.ts'

test("each site has its own drift, and a failed visit's is unknown", () => {
  function visit(at, site, x, mark = null) {
    const values = Object.entries({ 'drift x': x, 'drift y': -x, site }).map(([name, value]) => ({
      name,
      value,
    }))
    return { id: at, at, mark, values, position: [{ unit: 'um' }] }
  }
  const visits = [visit(1, 'a', 1), visit(2, 'b', 5), visit(3, 'a', 1, 'Lost')]
  const [first, second] = driftOfSites(new Series('survey').with(visits))

  expect(first.offsets).toEqual([
    { at: 1, x: 1, y: -1 },
    { at: 3, x: Number.NaN, y: Number.NaN },
  ])
  expect(second).toEqual({ name: 'site b', unit: 'um', offsets: [{ at: 2, x: 5, y: -5 }] })
})

test('tracks of one reference count from where the first began', () => {
  function track(id, reference, began, x) {
    const result = { found: true, x, y: 0, drift: { x: x - began, y: 0 } }
    return {
      id,
      status: 'completed',
      updatedAt: id,
      presentation: { units: { drift: 'mm' }, drift: { kind: 'result', subject: `${reference}` } },
      result,
    }
  }
  const runs = [track(1, 7, 10, 11), track(2, 8, 0, 50), track(3, 7, 11, 13)]

  expect(driftOfTracks(runs[2], runs)).toMatchObject([
    { unit: 'mm', offsets: [{ x: 1 }, { x: 3 }] },
  ])
  expect(driftOfTracks({ id: 9 }, runs)).toEqual([])
})

test('a strip chart breaks at an error, a stale reading and a silence, and forgets the old', () => {
  const history = new Map()
  const read = (now, z, charted = []) => remember(history, { z }, { now, charted })
  const values = () => history.get('z').map(({ y }) => y)

  read(0, { value: 1, quality: 'good' })
  read(1, { error: 'Offline' })
  read(2, { value: 1, quality: 'stale' })
  read(3, { value: 2, quality: 'good' })
  read(700, { value: 3, quality: 'good' }, ['z'])
  expect(values()).toEqual([1, null, null, 2, null, 3])

  read(701, { value: 4, quality: 'good' })
  read(702, { value: 9.9e37, quality: 'overload' })
  expect(values()).toEqual([null, 3, 4, null])
})
