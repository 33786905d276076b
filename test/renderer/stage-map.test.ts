import { expect, test } from 'vitest'
import { geometryAround } from '../../common/frames/matrix.ts'
import { reducePlane } from '../../main/analysis/reduce-plane.ts'
import { reducedFrames } from '../../main/server/reduced-frames.ts'
import { fieldFor, fitsInOne } from '../../renderer/map/acquisition.ts'
import { inSight } from '../../renderer/map/in-sight.ts'
import { bestFrameOf, placeFrames } from '../../renderer/map/placed.ts'
import { stagesOf } from '../../renderer/map/stage.ts'
import { trailOf } from '../../renderer/map/trail.ts'
import { proposalOf } from '../../renderer/map/waiting.ts'
import { moves, openLab } from '../support/open-lab.ts'
import { once } from '../support/rig.ts'

const NO_RUNS = new Map()
const AXES = { x: 'stage.x', y: 'stage.y' }

const imager = (name, unit, axes) => ({ name, parameters: [], imager: { unit, axes } })
const [scope, overview, other] = stagesOf([
  imager('scope', 'um', AXES),
  imager('overview', 'mm', AXES),
  imager('other', 'um', null),
])

/** 10 x 10 pixels of size `step`, turned by `angle`. */
function frame(id, { x = 0, y = 0, step = 1, angle = 0, source = 'scope', unit = 'um' } = {}) {
  const perColumn = { x: step * Math.cos(angle), y: step * Math.sin(angle) }
  const matrix = { perColumn, perRow: { x: -perColumn.y, y: perColumn.x } }
  const size = { width: 10, height: 10 }
  return { id, run: 1, source, ...size, geometry: geometryAround({ x, y }, size, matrix, unit) }
}

const idsOf = (items) => items.map((each) => each.frame.id)

test('imagers on the same axes share a map, finer over coarser, whatever their units', () => {
  const frames = [
    frame(1, { step: 0.1 }),
    frame(2, { source: 'overview', unit: 'mm', x: 0.5, step: 0.01 }),
    frame(3, { source: 'other' }),
    frame(4, { step: 0.1001 }),
    { ...frame(5), geometry: null },
  ]
  const placed = placeFrames(frames, scope, NO_RUNS)

  expect(idsOf(placed)).toEqual([2, 1, 4])
  expect(placed[0].bounds.x).toEqual([expect.closeTo(450), expect.closeTo(550)])
  expect(placeFrames(frames, overview, NO_RUNS)[1].bounds.x[1]).toBeCloseTo(0.0005, 9)
  expect(idsOf(placeFrames(frames, other, NO_RUNS))).toEqual([3])
})

test('a frame that is off the screen or under others is not loaded, unless a corner shows', () => {
  const frames = [frame(1, { angle: Math.PI / 4 }), frame(2), frame(3), frame(4, { x: 99 })]
  const speck = frame(5, { x: 7, y: 7, step: 1e-6 })
  const view = { centre: { x: 0, y: 0 }, scale: 10 }

  const placed = placeFrames([...frames, speck], scope, NO_RUNS)
  expect(idsOf(inSight(placed, view, { width: 200, height: 200 }))).toEqual([5, 3, 1])
})

test('a crop is cut from the finest frame that holds all of it', () => {
  const placed = placeFrames([frame(1, { step: 0.5 }), frame(2)], scope, NO_RUNS)
  const from = (x) => bestFrameOf(placed, { x, y: [0, 1] })

  expect(from([0, 2])).toMatchObject({ frame: { id: 1 }, isWhole: true })
  expect(from([0, 4])).toMatchObject({ frame: { id: 2 }, isWhole: true })
  expect(from([0, 9])).toMatchObject({ frame: { id: 2 }, isWhole: false })
  expect(from([6, 9])).toBeUndefined()
})

test("a scanner's field has whole pixels and stays inside the area", () => {
  const usual = { width: 25.6, height: 25.6, step: 0.1 }
  const field = fieldFor({ x: [-20, 40], y: [0.1, 10.3] }, usual)
  expect(field).toEqual({ x: 10, y: 5.2, width: 59.8, height: 10.12, step: 0.23 })
})

test('a turned camera holds less of an upright area', () => {
  const outline = (angle) => placeFrames([frame(1, { angle })], scope, NO_RUNS)[0].corners
  const square = (side) => ({ x: [0, side], y: [0, side] })

  expect(fitsInOne(square(10), outline(0))).toBe(true)
  expect(fitsInOne(square(7), outline(Math.PI / 4))).toBe(true)
  expect(fitsInOne(square(7.2), outline(Math.PI / 4))).toBe(false)
})

async function proposalIn(lab, here) {
  const question = await lab.question()
  const call = question.call ? lab.store.calls.get(question.call) : undefined
  const [stage] = stagesOf(lab.engine.description.instruments)
  return proposalOf({ question, call, run: lab.store.runs.get(question.run) }, stage, here)
}

test('a waiting search is drawn over its area, wherever the stage is', async () => {
  const lab = await openLab()
  const [area, target] = [{ x: [0, 20], y: [-20, -10] }, { image: 'example:cross-in-ring' }]
  await lab.api.start({ workflow: 'roi-search', input: { imager: 'rig', area, target } })

  expect(await proposalIn(lab, { x: -40, y: 40 })).toEqual({
    centres: area,
    reach: { x: [-4, 24], y: [-24, -6] },
  })
})

test("on a shared map, a waiting run is drawn with its own imager's field", () => {
  const [narrow, wide] = [2, 40].map((width) => {
    const defaultField = { width, height: width }
    return { name: `w${width}`, parameters: [], imager: { unit: 'um', axes: AXES, defaultField } }
  })
  const terms = [{ tool: 'w40.acquire_image', ranges: { 'stage.x': [0, 0], 'stage.y': [5, 5] } }]
  const asked = { question: { body: { kind: 'grant', terms } } }

  const [stage] = stagesOf([narrow, wide])
  expect(proposalOf(asked, stage).reach).toEqual({ x: [-20, 20], y: [-15, 25] })
})

test('a move of one axis is drawn at the present value of the other, and focus is not drawn', async () => {
  const lab = await openLab({ replies: [moves({ x: 5 }, { z: 1 })] })
  await lab.chat()
  expect((await proposalIn(lab, { x: 0, y: 7 })).centres).toEqual({ x: [5, 5], y: [7, 7] })

  await lab.answer('approve')
  expect(await proposalIn(lab, { x: 5, y: 7 })).toBeUndefined()
})

test("a survey's path goes through the site that failed", async () => {
  const lab = await openLab()
  once(lab.rig, 'expose', () => Promise.reject(new Error('No counts')), 2)
  const sites = [0, 10, 20].map((x) => ({ x, y: 5 }))
  const run = await lab.settled(await lab.approved('survey', { imager: 'rig', sites }))

  const { frames, measurements } = await lab.api.record({ run: run.id })
  const [stage] = stagesOf(lab.engine.description.instruments)
  const runs = new Map([[run.id, run]])
  const trail = trailOf(placeFrames(frames, stage, runs), measurements, stage, runs)

  expect(trail.path).toMatchObject(sites)
  expect(trail.failures).toMatchObject([sites[1]])
})

test('a reduced frame holds means, and a missing pixel spoils none', () => {
  const pixels = Float32Array.of(1, 3, Number.NaN, Number.NaN, 5, Number.NaN, Number.NaN, Infinity)
  const frame = { width: 4, height: 2, channels: [{ name: 'grey', pixels }] }
  expect([...reducePlane(frame, { width: 2, height: 1 })]).toEqual([3, Number.NaN])
})

test('reduced frames come one after another, and an odd request is refused', async () => {
  const lab = await openLab()
  await lab.call('rig.acquire_image', { width: 32, height: 1, step: 0.5 })
  lab.rig.values.z = 5
  await lab.call('rig.acquire_image', { width: 2, height: 1, step: 1 })
  const reduced = reducedFrames(lab.store.frames)

  const bytes = Uint8Array.from(await reduced({ ids: '2,1', side: '32' }))
  expect([...new Float32Array(bytes.buffer)]).toEqual([105, 105, ...Array(32).fill(100)])
  await expect(reduced({ ids: '1', side: '9000' })).rejects.toThrow('side')
  await expect(reduced({ ids: '1,x', side: '32' })).rejects.toThrow('ids')
})
