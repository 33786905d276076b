import { expect, test } from 'vitest'
import { ContactLost } from '../../../common/errors.ts'
import { isPlanned } from '../../../common/frames/planned.ts'
import { makeColourRig } from '../../support/colour-rig.ts'
import { openLab } from '../../support/open-lab.ts'
import { once, untilAborted } from '../../support/rig.ts'

const blue = { name: 'DAPI', set: { 'rig.filter': 'blue', 'rig.exposure': 20 } }
const green = { name: 'FITC', set: { 'rig.filter': 'green' } }
const stack = { parameter: 'rig.z', range: [-1, 1], points: 3 }
const during = { 'rig.shutter': 'open' }
const sites = [
  { name: 'a', x: 1, y: 0 },
  { name: 'b', x: 2, y: 0, set: { 'rig.z': 10 } },
]
const usual = { imager: 'rig', sites, channels: [blue, green], stack, during }

const open = (options = {}) => openLab({ rig: makeColourRig(), ...options })
const shown = ({ x, filter, exposure, z }) => `${x} ${filter} ${exposure} ${z}`
const indicesOf = ({ store }) => store.frames.where(`role = 'data'`).map(({ index }) => index)

async function survey(lab, input) {
  return lab.settled(await lab.approved('survey', { ...usual, ...input }))
}

test('takes each channel and plane about its site’s focus, and nothing carries over', async () => {
  const lab = await open()
  await lab.call('rig.set', { z: 4 })
  const channels = [blue, { ...green, offset: 0.5, stack: false, everyNth: 2 }]
  const run = await survey(lab, { channels, times: 3 })

  const stacked = (x, z) => [-1, 0, 1].map((dz) => `${x} blue 20 ${z + dz}`)
  const both = [...stacked(1, 4), '1 green 10 4.5', ...stacked(2, 10), '2 green 10 10.5']
  expect(run.result).toEqual({ sites: 2, rounds: 3, images: 22, marked: 0 })
  expect(lab.rig.shots.map(shown)).toEqual([...both, ...stacked(1, 4), ...stacked(2, 10), ...both])
  expect(lab.rig.shots.every(({ shutter }) => shutter === 'open')).toBe(true)
  expect(lab.rig.litMoves).toEqual([])
  expect(lab.rig.values).toMatchObject({ shutter: 'closed', z: 10 })

  expect(lab.store.frames.get(4)).toMatchObject({
    index: { round: 0, site: 0, channel: 1, plane: 1 },
    labels: { site: 'a', round: 1, channel: 'FITC' },
  })
  expect(run.presentation.frames).toEqual({
    role: 'data',
    axes: ['round', 'site', 'channel', 'plane'],
    sizes: { round: 3, site: 2, channel: 2, plane: 3 },
    channels: [
      { name: 'DAPI', everyNth: 1, offset: 0 },
      { name: 'FITC', everyNth: 2, offset: 0.5, onlyPlane: 1 },
    ],
    planes: { parameter: 'rig.z', unit: 'um', values: [-1, 0, 1], step: 1 },
  })
})

test('sends only what changes, and an instrument’s settings in one call', async () => {
  const lab = await open()
  const run = await survey(lab, { sites: [sites[0]], stack: { ...stack, points: 2 } })

  expect(lab.calls(run).map(({ tool, asked }) => (tool === 'rig.set' ? asked : 'image'))).toEqual([
    ...[{ exposure: 20, z: -1, x: 1 }, { shutter: 'open' }, 'image', { z: 1 }, 'image'],
    ...[{ filter: 'green' }, { exposure: 10, z: -1 }, 'image', { z: 1 }, 'image'],
    ...[{ shutter: 'closed' }, { z: 0 }],
  ])
})

test('a preset keeps its own exposure, lends it to no other, and does not move the planes', async () => {
  const lab = await open()
  const red = { name: 'Cy5', set: { 'rig.filter': 'red' } }
  const brief = { name: 'Brief', set: { 'rig.filter': 'red', 'rig.exposure': 5 } }
  const planes = { parameter: 'rig.z', values: [0.001, 0] }
  await survey(lab, { sites: [sites[0]], channels: [brief, red, green], stack: planes })

  expect(lab.rig.shots.map(shown)).toEqual(
    ['red 5', 'red 77', 'green 10'].flatMap((channel) => [`1 ${channel} 0.001`, `1 ${channel} 0`]),
  )
})

test.for([
  ['round', 'site', 'plane', 'channel'],
  ['round', 'channel', 'site', 'plane'],
  ['site', 'round', 'channel', 'plane'],
  ['plane', 'channel', 'round', 'site'],
])('goes in the order %s, %s, %s, %s', async (order) => {
  const lab = await open()
  const channels = [blue, { ...green, stack: false, everyNth: 2 }]
  const run = await survey(lab, { channels, order, times: 2, stack: { ...stack, points: 2 } })

  const all = order.reduce(
    (indices, axis) => indices.flatMap((index) => [0, 1].map((at) => ({ ...index, [axis]: at }))),
    [{}],
  )
  const expected = all.filter(({ round, channel, plane }) => !channel || (!round && plane))
  expect(indicesOf(lab)).toEqual(expected)
  expect(all.filter((index) => isPlanned(run.presentation.frames, index))).toEqual(expected)
  expect(lab.rig.litMoves).toEqual([])
})

test('a site that fails mid-stack is marked, with what it lacks, and the light goes off', async () => {
  const lab = await open()
  once(lab.rig, 'expose', () => Promise.reject(new Error('The camera jammed.')), 3)
  const { result } = await survey(lab, {})

  expect(result).toEqual({ sites: 2, rounds: 1, images: 8, marked: 1, missing: 4 })
  expect(lab.store.measurements.get(1).mark).toBe('The camera jammed. It has 2 of its 6 images.')
  expect(lab.rig.litMoves).toEqual([])
})

const safeState = { 'rig.shutter': 'closed' }

/** Each interrupts the third exposure, and gives what takes the run up again. */
const INTERRUPTIONS = {
  pause: (lab) => async () => void (await lab.api.pause({})),
  stop: (lab) => (operation) => Promise.all([untilAborted(operation), lab.api.stop()]),
  doubt: () => () => Promise.reject(new ContactLost('The line went dead.')),
  refusal: (lab) => async () => {
    lab.rig.quality.z = 'unreferenced'
  },
}

test.for(
  Object.keys(INTERRUPTIONS).flatMap((how) => [[how, {}] as const, [how, { safeState }] as const]),
)(
  'the light is off after a %s, and on again for the rest of the stack, with %j',
  async ([how, keys]) => {
    const lab = await open({ keys })
    const { expose } = lab.rig.on
    const interrupt = INTERRUPTIONS[how](lab)
    once(lab.rig, 'expose', (operation) => interrupt(operation).then(() => expose(operation)), 2)
    let run = await survey(lab, {})

    expect(run.status).not.toBe('completed')
    await expect.poll(() => lab.rig.values.shutter).toBe('closed')

    // The operator has a look through another filter, and leaves it in.
    lab.rig.quality = {}
    Object.assign(lab.rig.values, { filter: 'green', x: 9 })
    while (run.status !== 'completed') {
      const kind = lab.store.questions.open()[0]?.body.kind
      if (kind) await lab.answer(kind === 'moved' ? 'keep' : 'retry')
      run = await (run.status === 'waiting' ? lab.settled(run) : lab.resume(run))
    }

    const planes = (x, z) =>
      ['blue 20', 'green 10'].flatMap((it) => [-1, 0, 1].map((dz) => `${x} ${it} ${z + dz}`))
    expect(lab.rig.shots.map(shown)).toEqual([...planes(1, 0), ...planes(2, 10)])
    expect(lab.rig.shots.every(({ shutter }) => shutter === 'open')).toBe(true)
    expect(indicesOf(lab)).toHaveLength(12)
    expect([lab.rig.values.shutter, lab.rig.litMoves]).toEqual(['closed', []])
  },
)

test.for([{}, { safeState }])(
  'an interlock holds it in the dark, and it goes on lit, with %j',
  async (keys) => {
    const interlocks = [{ parameter: 'rig.signal', within: [-40, 40] }]
    const lab = await open({ keys: { ...keys, interlocks } })
    const { expose } = lab.rig.on
    const trip = async () => void Object.assign(lab.rig.quality, { signal: 'overload' })
    once(lab.rig, 'expose', () => trip().then(expose), 2)
    const run = await lab.approved('survey', usual)

    await lab.sent('shutter=closed')
    expect(lab.rig.shots).toHaveLength(2)
    lab.rig.quality = {}

    expect((await lab.settled(run)).result).toMatchObject({ images: 12, marked: 0 })
    expect(lab.rig.shots.every(({ shutter }) => shutter === 'open')).toBe(true)
    expect([lab.rig.values.shutter, lab.rig.litMoves]).toEqual(['closed', []])
  },
)

test('cancelling puts the light back', async () => {
  const lab = await open()
  once(lab.rig, 'expose', untilAborted)
  const run = await lab.approved('survey', usual)
  await lab.sent('image@1,0')
  await lab.api.cancel({ run: run.id })

  expect(lab.rig.ledger.slice(-3)).toEqual(['shutter=open', 'image@1,0', 'shutter=closed'])
})

test('so does giving up a run that a crash has left lit', async () => {
  const lab = await open()
  const run = await survey(lab, {})
  lab.store.runs.update(run.id, { status: 'interrupted' })
  lab.store.positions.update([run.id], during)
  lab.rig.values.shutter = 'open'

  await lab.api.cancel({ run: run.id })
  expect(lab.rig.values.shutter).toBe('closed')
})

test('a pause during any one act changes no exposure', async () => {
  const input = { sites: [sites[1]], stack: { ...stack, points: 2 }, times: 2 }
  const unbroken = await open()
  await survey(unbroken, input)

  const lab = await open()
  const { write, expose } = lab.rig.on
  lab.rig.on.write = (...given) =>
    (given[0] === 'shutter' ? Promise.resolve() : lab.api.pause({})).then(() => write(...given))
  lab.rig.on.expose = () => lab.api.pause({}).then(expose)

  let [run, pauses] = [await survey(lab, input), 0]
  for (; run.status === 'paused'; pauses++, run = await lab.resume(run)) {
    expect(lab.rig.values.shutter).toBe('closed')
  }
  expect([run.status, lab.rig.shots]).toEqual(['completed', unbroken.rig.shots])
  expect(pauses).toBeGreaterThan(16)
})

test('a shutter that was open at the start is closed between sites all the same', async () => {
  const lab = await open()
  lab.rig.values.shutter = 'open'
  await survey(lab, {
    channels: undefined,
    stack: undefined,
    sites: [
      { x: 0, y: 0 },
      { x: 5, y: 5 },
    ],
  })

  expect([lab.rig.values.shutter, lab.rig.litMoves]).toEqual(['closed', []])
  expect(lab.rig.ledger[0]).toBe('shutter=closed')
  expect(indicesOf(lab)).toEqual([0, 1].map((site) => ({ round: 0, site })))
})

test('a shutter that will not close ends the run before the stage moves, and the operator is told', async () => {
  const lab = await open()
  const { write } = lab.rig.on
  lab.rig.on.write = (name, target) =>
    target === 'closed' ? Promise.reject(new Error('It is stuck.')) : write(name, target)
  const run = await survey(lab, {})

  expect([run.status, run.error, lab.rig.litMoves]).toEqual(['failed', 'It is stuck.', []])
  expect(lab.store.messages.where('1').at(-1).body).toMatchObject({
    text: expect.stringContaining('The light may still be on.'),
    urgent: true,
  })
})

test('a stack is about where the run began, and not where it was approved', async () => {
  const lab = await open()
  const run = await lab.api.start({ workflow: 'survey', input: { ...usual, sites: [sites[0]] } })
  expect((await lab.question()).body.lines).toContain(
    'Set rig.z within -1 to 1 um from where it begins (now within -1 to 1 um).',
  )

  await lab.call('rig.set', { z: 20 })
  await lab.answer('approve')
  await lab.settled(run)
  expect(lab.rig.shots.map(({ z }) => z)).toEqual([19, 20, 21, 19, 20, 21])
})

test('the estimate goes by the exposures and by what calls have taken, and sends nothing', async () => {
  const lab = await open()
  const channels = [
    { ...blue, set: { ...blue.set, 'rig.exposure': 1000 } },
    { ...green, everyNth: 2 },
  ]
  const estimate = (input) =>
    lab.api.estimate({ workflow: 'survey', input: { ...usual, channels, times: 4, ...input } })

  // At each of two sites, three planes of 1 s in each round and of 10 ms in every other.
  const first = await estimate({ every: 0.1 })
  expect(first).toMatchObject({ images: 36, bytes: 36 * 128, isLeastTime: true, isRefused: false })
  expect(first.seconds).toBeCloseTo(24.12)
  expect(first.problems).toEqual([expect.stringContaining('A round takes at least 6.1 s')])
  expect(first.lines).toContain(
    'FITC gives no rig.exposure, so it has that as the run finds it, now 10 ms.',
  )
  expect((await estimate({ every: 1 })).problems).toEqual([])
  expect(await estimate({ channel: 'RFP' })).toMatchObject({
    isRefused: true,
    problems: [expect.stringContaining('no channel "RFP"')],
  })
  expect([lab.store.runs.where('1'), lab.rig.ledger]).toEqual([[], []])

  // An image takes 0.5 s beyond its exposure, and the filter 2 s, which turns four times a round.
  await lab.call('rig.acquire_image', {})
  await lab.call('rig.set', { filter: 'green' })
  for (const [id, ms] of [
    [1, 510],
    [2, 2000],
  ]) {
    lab.store.calls.update(id, { startedAt: lab.store.calls.get(id).endedAt - ms })
  }
  expect((await estimate({ times: 1 })).seconds).toBeCloseTo(6.06 + 12 * 0.5 + 4 * 2)
})

test('rounds keep to whole intervals, however long the instruments take to read', async () => {
  const lab = await open()
  const input = {
    sites: [sites[0]],
    channels: undefined,
    stack: undefined,
    times: 5,
    every: 2 / 60,
  }
  const run = await lab.approved('survey', { ...usual, ...input })
  const { read } = lab.rig.on
  lab.rig.on.read = (name) => lab.clock.sleep(name === 'x' ? 120 : 0).then(() => read(name))

  await lab.pass(15_000)
  expect((await lab.settled(run)).result).toEqual({ sites: 1, rounds: 5, images: 5, marked: 0 })
  const dues = lab.store.checkpoints.where(`label LIKE '%begins'`).map(({ state }) => state.due)
  expect(dues.map((due) => due - dues[0])).toEqual([0, 2000, 4000, 6000, 8000])
})

test('a result says that the interval was not kept', async () => {
  const lab = await open()
  once(lab.rig, 'expose', () => lab.pass(3000))
  const { result, presentation } = await survey(lab, {
    stack: undefined,
    sites: [sites[0]],
    times: 2,
    every: 1 / 60,
  })

  expect(presentation.frames.interval).toBe(1)
  expect(result).toMatchObject({ late: 1, warning: expect.stringMatching(/1 round started late/) })
})

test.for([
  [{ channels: [{ name: 'A', set: { 'rig.filter': 'gren' } }] }, /no choice "gren". It has blue/],
  [{ channels: [{ name: 'A', set: { 'rig.filtre': 'green' } }] }, /Did you mean rig.filter/],
  [{ channels: [blue, blue] }, /a name of its own/],
  [{ channel: 'TRITC' }, /no channel "TRITC"/],
  [{ stack: { ...stack, range: [-1, 45] } }, /rig.z: 55 um is outside the limits/],
  [{ channels: [{ ...blue, offset: -49.5 }] }, /rig.z: -50.5 um is outside the limits/],
  [{ channels: [{ name: 'A', set: { 'rig.z': 1 } }] }, /Give the channel an offset/],
  [{ channels: [{ ...blue, stack: false, plane: 3 }] }, /no plane 3/],
  [{ stack: { parameter: 'rig.z', range: [0, 1] } }, /range and points/],
  [{ during: { 'rig.filter': 'red' } }, /is in during/],
  [{ during: { 'rig.shutter': 'ajar' } }, /no choice "ajar"/],
  [{ order: ['site', 'site'] }, /names an axis twice/],
])('refuses %j before a run is made', async ([input, message]) => {
  const lab = await open()
  const starting = lab.api.start({ workflow: 'survey', input: { ...usual, ...input } })

  await expect(starting).rejects.toThrow(message)
  expect([lab.store.runs.where('1'), lab.rig.ledger]).toEqual([[], []])
})
