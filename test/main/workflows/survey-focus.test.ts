import { expect, test } from 'vitest'
import { makeColourRig } from '../../support/colour-rig.ts'
import { openLab } from '../../support/open-lab.ts'
import { once } from '../../support/rig.ts'

const stack = { parameter: 'rig.z', range: [-1, 1], points: 3 }
const open = () => openLab({ rig: makeColourRig() })
const placesOf = ({ rig }) => rig.shots.map(({ x, y, z }) => `${x},${y},${z}`)
const marksOf = ({ store }) => store.measurements.where('1').map(({ mark }) => mark)
const start = (lab, input) => lab.approved('survey', { imager: 'rig', ...input })
const survey = async (lab, input) => lab.settled(await start(lab, input))

/** The glass is at a tenth of x. */
const offsetSites = [
  { x: 10, y: 0, set: { 'rig.focusOffset': 2 } },
  { x: 30, y: 0, set: { 'rig.focusOffset': -1 } },
]

test('holds the focus at each site with that site’s offset, and marks a lock that is lost', async () => {
  const lab = await open()
  const { expose } = lab.rig.on
  const lose = (operation) => {
    lab.rig.glassAt = () => undefined
    return expose(operation)
  }
  once(lab.rig, 'expose', lose, 4)
  const { result } = await survey(lab, { sites: offsetSites, hold: true, times: 2, every: 0.001 })

  expect(result).toMatchObject({ images: 4, marked: 1 })
  expect(placesOf(lab)).toEqual(['10,0,3', '30,0,2', '10,0,3', '30,0,2'])
  expect(lab.rig.shots.every(({ continuousFocus }) => continuousFocus === 'on')).toBe(true)
  expect(marksOf(lab)).toEqual([null, null, null, 'The focus lock was lost.'])
})

test('lets go for a stack, which is about the lock, or about the last one if there is none', async () => {
  const lab = await open()
  lab.rig.values.continuousFocus = 'on'
  lab.rig.glassAt = ({ x }) => (x === 30 && lab.rig.shots.length > 6 ? undefined : x / 10)
  await survey(lab, { sites: offsetSites, hold: { timeout: 0.01 }, stack, times: 2 })

  expect(lab.rig.shots.map(({ z }) => z)).toEqual([2, 3, 4, 1, 2, 3, 2, 3, 4, 1, 2, 3])
  expect(marksOf(lab)).toEqual([null, null, null, 'The focus did not lock within 0.01 s.'])
  expect(lab.rig.values.continuousFocus).toBe('on')
})

test('a lock outside its range is not followed', async () => {
  const lab = await open()
  await survey(lab, { sites: offsetSites.toReversed(), hold: { range: [0, 2.5] }, stack })

  expect(lab.rig.shots.map(({ z }) => z)).toEqual([1, 2, 3, 1, 2, 3])
  expect(marksOf(lab)).toEqual([null, 'The focus locked at 3 um, outside 0 to 2.5 um.'])
})

const area = { x: [0, 16], y: [0, 16] }
const onSlope = (x, y, off = 0) => ({ x, y, z: 1 + x / 4 - y / 2 + off })
const corners = [onSlope(0, 0), onSlope(20, 0), onSlope(0, 20)]

test('tiles follow a plane through given points and named positions', async () => {
  const lab = await open()
  const { x, y, z } = onSlope(20, 20)
  await lab.call('position.save', { name: 'far', values: { 'rig.x': x, 'rig.y': y, 'rig.z': z } })
  const focusPlane = { parameter: 'rig.z', points: [...corners, 'far'] }
  const { result } = await survey(lab, { area, overlap: 0, focusPlane })

  expect(placesOf(lab)).toEqual(['4,4,0', '12,4,2', '12,12,-2', '4,12,-4'])
  expect(result.focusPlane).toEqual({ points: 4, perX: 0.25, perY: -0.5, residual: 0 })
})

test('the card tells how far the points are from their plane', async () => {
  const lab = await open()
  const focusPlane = { parameter: 'rig.z', points: [...corners, onSlope(20, 20, 2)] }
  const input = { imager: 'rig', area, overlap: 0, focusPlane, stack }

  const { lines } = await lab.api.estimate({ workflow: 'survey', input })
  expect(lines.join(' ')).toContain('through 4 points. The furthest is 0.5 um from it.')
  expect((await survey(lab, input)).result).toMatchObject({ images: 12, marked: 0 })
})

const inLine = [onSlope(0, 0), onSlope(10, 10), onSlope(20, 20.1)]
const measured = { parameter: 'rig.z', points: 3, range: [-5, 5] }

test.for([
  [{ area, focusPlane: { parameter: 'rig.z', points: inLine } }, /lie in a line/],
  [{ area: { x: [0, 40], y: [0, 8] }, focusPlane: measured }, /sites lie in a line/],
  [{ area, focusPlane: { parameter: 'rig.z', points: 4 } }, /needs a range/],
  [
    {
      area: { x: [-40, 40], y: [-40, 40] },
      focusPlane: { parameter: 'rig.z', points: corners.with(1, onSlope(20, 0, 40)) },
    },
    /rig.z: .* is outside the limits/,
  ],
  [{ area, hold: true, focusPlane: measured }, /both find the focus/],
  [{ area, hold: { status: 'rig.filter' } }, /never reads "locked"/],
  [{ area, hold: { switch: 'rig.pfs' } }, /no parameter "rig.pfs"/],
])('refuses %j', async ([input, message]) => {
  const lab = await open()
  await expect(start(lab, input)).rejects.toThrow(message)
})

const row = ['a', 'b', 'c'].map((name, at) => ({ name, x: 10 * at, y: 0, set: { 'rig.z': at } }))

async function pausedAtFirstImage(input) {
  const lab = await open()
  const { expose } = lab.rig.on
  once(lab.rig, 'expose', (operation) => lab.api.pause({}).then(() => expose(operation)))
  const run = await survey(lab, input)
  return { lab, run, change: (change) => lab.api.amend({ run: run.id, change }) }
}

test('a site is moved to where the operator has found it, another is dropped, and nothing is asked', async () => {
  const planes = { parameter: 'rig.z', values: [0, 1] }
  const input = { sites: row, stack: planes, times: 2, leeway: { xy: 5 } }
  const { lab, run, change } = await pausedAtFirstImage(input)

  await lab.call('rig.set', { x: 12, y: 4, z: 1.5 })
  const { body } = await change({ site: 'b', here: true })
  await change({ site: 3, drop: true })
  await change({ site: 'a', x: -5 })

  expect(body.text).toBe('You moved site b to x 12 um, y 4 um, z 1.5 um.')
  expect((await lab.resume(run)).result).toMatchObject({ images: 8, marked: 0, dropped: 1 })
  expect(placesOf(lab)).toEqual([
    ...['0,0,0', '0,0,1', '12,4,1.5', '12,4,2.5'],
    ...['-5,0,0', '-5,0,1', '12,4,1.5', '12,4,2.5'],
  ])
  await expect(change({ site: 'a', drop: true })).rejects.toThrow('is completed')
})

test('a dropped site’s own time lapse is not waited through', async () => {
  const input = { sites: [row[0]], order: ['site', 'round'], times: 3, every: 60 }
  const { lab, run, change } = await pausedAtFirstImage(input)

  await change({ site: 'a', drop: true })
  expect((await lab.resume(run)).result).toMatchObject({ images: 1, dropped: 1 })
})

test('a change beyond the grant is refused, and leaves no trace', async () => {
  const { lab, run, change } = await pausedAtFirstImage({ sites: row, stack })

  await expect(change({ site: 'b', x: 21 })).rejects.toThrow(/rig.x at 21 um.* granted 0 to 20 um/)
  await expect(change({ site: 'b', z: 2.5 })).rejects.toThrow(/from 1.5 to 3.5 um.* -1 to 3 um/)
  await expect(change({ site: 'bb', x: 1 })).rejects.toThrow('Did you mean b?')
  await expect(change({ site: 'b' })).rejects.toThrow('give a place')

  await change({ site: 'c', drop: true })
  await change({ site: 'c', drop: false })
  expect((await lab.resume(run)).result).toEqual({ sites: 3, rounds: 1, images: 9, marked: 0 })
})
