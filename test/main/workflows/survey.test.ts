import { expect, test } from 'vitest'
import { ContactLost } from '../../../common/errors.ts'
import { openLab } from '../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'

const row = (count) => Array.from({ length: count }, (_, index) => ({ x: index + 1, y: 0 }))
const visitsOf = ({ store }) => store.measurements.where(`series = 'survey' ORDER BY id`)
const minutes = (ms) => ms / 60_000

async function jam() {
  throw new Error('The detector jammed.')
}

async function survey(lab, input) {
  return lab.settled(await lab.approved('survey', { imager: 'rig', ...input }))
}

test('visits each site in each round with its own values, labels the frames, and goes back', async () => {
  const lab = await openLab()
  const sites = [
    { x: 1, y: 2, name: 'edge', set: { 'rig.z': 3, 'rig.shutter': 'open' } },
    { x: -4, y: 5, set: { 'rig.z': 6, 'rig.shutter': 'closed' } },
  ]
  const { result } = await survey(lab, { sites, times: 2, returnToStart: true })

  expect(result).toEqual({ sites: 2, rounds: 2, images: 4, marked: 0 })
  expect(
    lab.store.frames.where('1').map(({ labels, parameters }) => [labels, parameters['rig.z']]),
  ).toEqual([
    [{ site: 'edge', round: 1 }, 3],
    [{ site: 2, round: 1 }, 6],
    [{ site: 'edge', round: 2 }, 3],
    [{ site: 2, round: 2 }, 6],
  ])
  expect(lab.store.frames.where(`role = 'data'`).map(({ index }) => index)).toEqual(
    [0, 1].flatMap((round) => [0, 1].map((site) => ({ round, site }))),
  )
  expect(lab.rig.ledger.slice(0, 5)).toEqual([
    'z=3',
    'image@1,2',
    'z=6',
    'shutter=closed',
    'image@-4,5',
  ])
  expect(lab.rig.values).toEqual({ x: 0, y: 0, z: 0, shutter: 'open' })
})

test('a text is a named position, as it was when the run was made', async () => {
  const lab = await openLab()
  const save = (name, values) => lab.call('position.save', { name, values, replace: true })
  await save('Home', { 'rig.x': 7, 'rig.y': -3, 'rig.z': 4 })
  await save('Height', { 'rig.z': 4 })
  await lab.call('rig.set', { z: 1 })

  const input = { imager: 'rig', sites: ['home', { name: 'b', x: 40, y: -25 }] }
  const run = await lab.api.start({ workflow: 'survey', input })
  expect(run.input.sites[0]).toEqual({ name: 'Home', x: 7, y: -3, set: { 'rig.z': 4 } })
  await lab.api.cancel({ run: run.id })

  await survey(lab, input)
  expect(lab.rig.ledger).toEqual(['z=1', 'z=4', 'image@7,-3', 'z=1', 'image@40,-25'])
  await expect(survey(lab, { sites: ['hom'] })).rejects.toThrow(/no position "hom".*Home/)
  await expect(survey(lab, { sites: ['height'] })).rejects.toThrow('"Height" has no rig.x')
  await expect(survey(lab, { sites: [{ x: 1 }] })).rejects.toThrow('sites.0.y is missing')
})

test('covers an area in snake order, up to the very limits', async () => {
  const lab = await openLab()
  await survey(lab, { area: { x: [34, 50], y: [-50, -34] }, overlap: 0 })
  expect(lab.rig.ledger).toEqual(['image@38,-46', 'image@46,-46', 'image@46,-38', 'image@38,-38'])
})

const focus = { parameter: 'rig.z', range: [-5, 5] }
const square = (side) => ({ x: [-side / 2, side / 2], y: [-side / 2, side / 2] })

test.for([
  [{ sites: [...row(2), { x: 47, y: 0 }] }, /field's edge at 51 um is outside the limits/],
  [{ area: square(120) }, /outside the limits/],
  [{ sites: [{ x: 0, y: 0, set: { 'rig.z': 70 } }] }, /outside the limits/],
  [{ sites: [{ x: 0, y: 0, set: { 'rig.shutter': 'ajar' } }] }, /closed, open/],
  [{ sites: [{ x: 0, y: 0, set: { 'rig.z': 1 } }, ...row(1)] }, /for every site or for none/],
  [{ sites: [{ x: 0, y: 0, set: { 'rig.z': 9 } }], focus }, /outside the focus range/],
  [{ sites: [0, 1].map((z) => ({ x: 0, y: 0, set: { 'rig.z': z } })), focus }, /only in height/],
  [{ sites: row(1), focus: { ...focus, range: [0, 80] } }, /outside the limits/],
  [{ sites: row(1), area: square(10) }, /either an area or sites/],
  [{ sites: row(1), every: 5 }, /every needs times/],
  [{ area: square(90), field: { width: 0.01 } }, /tiles, and the limit is 100000/],
  [
    { area: square(96), field: { width: 2, step: 0.0005 }, stitch: true },
    /would be 192000 x 192000 pixels/,
  ],
  [{ area: square(96), field: { step: 0.001 }, times: 1e6 }, /needs at least \d+ TB/],
])('refuses %j before a run is made', async ([input, message]) => {
  const lab = await openLab()
  const starting = lab.api.start({ workflow: 'survey', input: { imager: 'rig', ...input } })

  await expect(starting).rejects.toThrow(message)
  expect(lab.store.runs.where('1')).toEqual([])
})

test('the approval card says what its estimate rests on', async () => {
  const lab = await openLab()
  async function card() {
    await lab.api.start({
      workflow: 'survey',
      input: { imager: 'rig', sites: row(40), times: 25, every: 0.5 },
    })
    const { body } = await lab.question()
    await lab.answer('deny')
    return body.lines.join('\n')
  }

  const guessed = await card()
  expect(guessed).toContain('40 sites in 25 rounds: 1000 images.')
  expect(guessed).toContain('Time: at least 12 min. Take one image')
  expect(guessed).toMatch(/Disk: about 130 kB of .* if frames have one 16-bit channel/)

  await lab.call('rig.acquire_image', {})
  const call = lab.store.calls.first('1')
  lab.store.calls.update(call.id, { startedAt: call.endedAt - 3000 })
  await lab.call('rig.acquire_image', { width: 4 })

  const measured = await card()
  expect(measured).toContain(
    'Time: about 50 min, going by 1 earlier image of this size at 3 s each.',
  )
  expect(measured).toContain('A round takes about 2 min, so rounds will start late.')
})

test('a site that fails is marked and skipped, and tried again in the next round', async () => {
  const lab = await openLab()
  once(lab.rig, 'expose', jam, 2)
  const { result } = await survey(lab, { sites: row(3), times: 2 })

  expect(result).toMatchObject({ images: 5, marked: 1 })
  expect(visitsOf(lab)[1]).toMatchObject({ frame: null, mark: 'The detector jammed.' })
  expect(visitsOf(lab)[4]).toMatchObject({ frame: 4, mark: null })
})

test('after three failures in a row it asks, and sends nothing until it is answered', async () => {
  const lab = await openLab()
  lab.rig.on.expose = jam
  const run = await survey(lab, { sites: row(5) })

  expect(run.status).toBe('waiting')
  expect((await lab.question()).text).toContain('site 3: The detector jammed.')
  expect(lab.rig.ledger).toHaveLength(3)

  lab.rig.on.expose = async () => {}
  await lab.answer({ kind: 'text', text: 'Mended' })
  expect((await lab.settled(run)).result).toMatchObject({ images: 2, marked: 3 })
})

test('a refusal ends the run rather than marking every site, and resuming goes on from there', async () => {
  const lab = await openLab()
  once(lab.rig, 'expose', async () => (lab.rig.quality.y = 'unreferenced'))
  const run = await survey(lab, { sites: row(3) })
  expect(run).toMatchObject({ status: 'failed', error: expect.stringContaining('Home it first') })

  lab.rig.quality = {}
  expect((await lab.resume(run)).result).toMatchObject({ images: 3, marked: 0 })
  expect(lab.rig.ledger).toEqual(['image@1,0', 'image@2,0', 'image@3,0'])
})

test('Stop marks no site, and nothing follows it', async () => {
  const lab = await openLab()
  once(lab.rig, 'expose', untilAborted, 2)
  const run = await lab.approved('survey', { imager: 'rig', sites: row(3), returnToStart: true })
  await lab.sent('image@2,0')
  await lab.api.stop()

  expect((await lab.settled(run)).status).toBe('stopped')
  expect(visitsOf(lab).map(({ mark }) => mark)).toEqual([null])
  expect(lab.rig.ledger).toEqual(['image@1,0', 'image@2,0'])
})

test('an image in doubt is retaken as often as was granted, and then the operator is asked', async () => {
  const lab = await openLab()
  lab.rig.on.expose = () => Promise.reject(new ContactLost('The line went dead.'))
  await survey(lab, { sites: row(2), retakes: 1 })

  expect((await lab.question()).body.kind).toBe('in-doubt')
  expect(lab.rig.ledger).toEqual(['image@1,0', 'image@1,0'])
  expect(visitsOf(lab)).toEqual([])
})

test('a round that overruns is not made up for by a burst', async () => {
  const lab = await openLab()
  once(lab.rig, 'expose', () => lab.pass(1000))
  await survey(lab, { sites: row(1), times: 4, every: minutes(300) })

  // The first round ends after the other three were due. They still keep their distance.
  const [first, , third, fourth] = lab.store.calls.where('1')
  expect(third.startedAt - first.endedAt).toBeGreaterThanOrEqual(300)
  expect(fourth.startedAt - first.endedAt).toBeGreaterThanOrEqual(600)
})

test('between rounds it holds nothing, so another run can use the instrument', async () => {
  const lab = await openLab()
  const run = await lab.approved('survey', { imager: 'rig', sites: row(1), times: 2, every: 60 })
  await expect
    .poll(() => lab.store.checkpoints.first('1 ORDER BY id DESC').label)
    .toMatch(/next is due/)

  expect((await survey(lab, { sites: [{ x: 9, y: 9 }] })).status).toBe('completed')
  expect(lab.store.runs.get(run.id).status).toBe('running')
  expect(lab.rig.ledger).toEqual(['image@1,0', 'image@9,9'])
})

test('its state is no larger after many sites and rounds', async () => {
  const lab = await openLab({ rig: makeRig() })
  await survey(lab, { sites: row(10), times: 3 })

  const sizes = lab.store.checkpoints
    .where('step > 0')
    .map(({ state }) => JSON.stringify(state).length)
  expect(sizes.length).toBeGreaterThan(30)
  expect(Math.max(...sizes) - Math.min(...sizes)).toBeLessThan(4)
})

test('one that took no image at all does not look like a success', async () => {
  const lab = await openLab()
  lab.rig.on.expose = jam

  const { ending, result } = await survey(lab, { sites: row(2) })
  expect([ending, result.warning]).toEqual(['warning', expect.stringContaining('jammed')])
})
