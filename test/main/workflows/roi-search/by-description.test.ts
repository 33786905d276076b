import { expect, test } from 'vitest'
import { seededRandom } from '../../../../common/random.ts'
import { patternOf } from '../../../../instruments/simulated/pattern.ts'
import { killAndResume } from '../../../support/kill-and-resume.ts'
import { scriptedModel } from '../../../support/model-server.ts'
import { distance, markedLab, placeAt, ring, STEP } from './marked-sample.ts'

const target = { description: 'a bright ring' }

/**
 * Plays a model that knows where the features are, and reads the picture's extent from its caption.
 * It points 5 to 40 pixels off in 256, misjudges sizes, and sees things in some empty tiles.
 */
function sloppyModel(places, size, falseAlarms = 0.3) {
  return ({ messages }) => {
    const text = JSON.stringify(messages.at(-1).content)
    const [caption, ...ends] = /x runs from (\S+) to (\S+) .*?y from (\S+) to (\S+) /.exec(text)
    const [left, right, top, bottom] = ends.map(Number)
    const random = seededRandom('model', caption)

    const seen = places.filter(({ x, y }) => x > left && x < right && y > top && y < bottom)
    if (seen.length === 0 && !text.includes('resembles') && random.between(0, 1) < falseAlarms) {
      seen.push({ x: random.between(left, right), y: random.between(top, bottom) })
    }

    const features = seen.map(({ x, y }) => {
      const error = (random.between(5, 40) * (right - left)) / 256
      const angle = random.between(0, 2 * Math.PI)
      const pointed = { x: x + error * Math.cos(angle), y: y + error * Math.sin(angle) }
      return { ...pointed, size: size * random.between(0.75, 1.3), confidence: 0.9 }
    })
    return { calls: [{ name: 'answer', arguments: { features } }] }
  }
}

test.for([
  ['a scanner', undefined],
  ['a turned and flipped camera', { columns: 72, rows: 56, degrees: 80, flipped: true }],
])('centres %s on what a sloppy model points at', async ([, camera]) => {
  const at = { x: -15.3, y: 17.1 }
  const lab = await markedLab(placeAt(ring, at), { camera, replies: sloppyModel([at], 4) })
  const { result } = await lab.search({ target })

  expect(result.found).toBe(true)
  expect(distance(lab.rig.values, at)).toBeLessThan(STEP)
  expect(lab.model.requests).toHaveLength(result.acquisitions)
  expect(lab.fields.every(({ width }) => width === 16)).toBe(true)
})

test('a false alarm that the second look does not bear out is no find', async () => {
  const lab = await markedLab([], { replies: sloppyModel([], 4) })
  const { result } = await lab.search({ target })

  expect(result).toMatchObject({ found: false, coverage: 1 })
  expect(result.acquisitions).toBeGreaterThan(16)
})

test('lists each feature once, however the pointing varies', async () => {
  const places = [
    { x: -10.7, y: 0.2 },
    { x: 9, y: 11 },
    { x: 15.5, y: 11 },
  ]
  const spots = places.flatMap((at) => placeAt(ring, at))
  const lab = await markedLab(spots, { replies: sloppyModel(places, 4) })
  const { sites } = (await lab.search({ target, all: true })).result

  const near = ({ x, y }) => ({ x: expect.closeTo(x, 0), y: expect.closeTo(y, 0) })
  expect(sites.toSorted((a, b) => a.x - b.x)).toEqual(places.map(near))
})

test('shows the model the chosen channel', async () => {
  const lab = await markedLab([], { replies: sloppyModel([], 4, 0) })
  await lab.search({ target, channel: 'blank', budget: 1 })
  expect(JSON.stringify(lab.model.requests[0].messages)).toContain('Channel blank')
})

test('does not move on a position that is off the picture', async () => {
  const features = [{ x: 300, y: 200, size: 4, confidence: 1 }]
  const replies = () => ({ calls: [{ name: 'answer', arguments: { features } }] })
  const lab = await markedLab([], { replies })

  expect((await lab.search({ target })).error).toContain('features.0.x is off the x axis')
  expect(lab.fields).toHaveLength(1)
})

test('finds the landmark among its neighbours, also if the engine is killed midway', async () => {
  const { landmark } = patternOf(1)
  const model = await scriptedModel(sloppyModel([landmark], 12))
  const scope = { driver: 'simulated-microscope', travelMs: false, focusShift: false }
  const area = { x: [landmark.x - 30, landmark.x + 30], y: [landmark.y - 30, landmark.y + 12] }
  const input = { imager: 'scope', area, field: { step: 0.2 }, target }

  const keys = { instruments: { scope } }
  const result = await killAndResume({ keys, workflow: 'roi-search', input, model })
  expect(distance(result, landmark)).toBeLessThan(0.2)
})
