import { execFileSync } from 'node:child_process'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { channelAt, exposures, heightOf, planOf } from '../../../main/workflows/survey/plan.ts'
import { minutesAfter } from '../../../main/workflows/survey/survey-input.ts'
import { beads, openScope } from '../../support/micro-manager.ts'
import { bridgePython } from '../../support/peers.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { openSimulator } from '../../support/survey-sources.ts'

const CASES = 300

/** Channel, exposure, x, y, z and time. */
const shown = ([channel, ...numbers]) =>
  [channel, ...numbers.map((it) => Math.round((it ?? 0) * 1e4 + 0.123) / 1e4)].join(' ')

function eventsOf(survey) {
  const plan = planOf(survey, survey.sites.length)
  const starts = [0]
  for (let round = 1; round < survey.times; round++) {
    starts.push(starts.at(-1) + 60 * minutesAfter(survey, round))
  }

  return Array.from(exposures(plan), (index) => {
    const { x, y, set } = survey.sites[index.site]
    const { 'scope.Channel': channel, 'scope.exposure': ms } = channelAt(plan, index.channel).set
    return [channel, ms, x, y, (set['scope.z'] ?? 0) + heightOf(plan, index), starts[index.round]]
  })
}

async function reader(options?) {
  const lab = await openSimulator(options)
  const read = (text, more = {}) => lab.filledIn({ sequence: lab.saved('mda.yaml', text), ...more })
  return { ...lab, read }
}

test('gives the exposures that useq itself does, in its order', async (context) => {
  const args = ['-W', 'ignore', 'test/python/useq_cases.py', String(CASES)]
  const printed = execFileSync(bridgePython(context), args, {
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  })
  const cases = JSON.parse(printed)
  const { read } = await reader()

  expect(cases).toHaveLength(CASES)
  for (const { text, events } of cases) {
    expect(eventsOf(await read(text)).map(shown), text).toEqual(events.map(shown))
  }
}, 120_000)

test("has none of useq's traps", async () => {
  const lab = await reader()
  await lab.call('scope.set', { x: 100, y: 50 })

  expect((await lab.read('z_plan: { bottom: 0, top: 5, step: 3 }')).stack.values).toEqual([0, 3])
  expect(await lab.read('z_plan: { range: 2, step: 1 }')).toMatchObject({
    sites: [{ x: 100, y: 50 }],
    stack: { parameter: 'scope.z', values: [-1, 0, 1] },
  })
  expect((await lab.read('grid_plan: { rows: 1, columns: 2 }')).sites).toMatchObject([
    { name: '1-1', x: 87.2, y: 50 },
    { name: '1-2', x: 112.8, y: 50 },
  ])
  expect((await lab.read('channels: [{ config: FITC, z_offset: 2 }]')).channels[0].offset).toBe(2)
})

test('reads what people type, and leaves their text as it is', async () => {
  const { read } = await reader()
  for (const time of ['90', "'90'", '0:01:30', 'PT1M30S', '{ minutes: 1, seconds: 30 }']) {
    expect(await read(`time_plan: { interval: ${time}, loops: 4 }`)).toMatchObject({
      times: 4,
      every: 1.5,
    })
  }

  const variable = ['$', '{HOME}'].join('')
  const { sites } = await read(
    `uid: 1f\nstage_positions: [[1, 2, 3], { name: 007, x: 1, y: 1, z: 0 }, { name: "${variable}", z: 1 }]`,
  )
  expect(sites.map(({ name }) => name)).toEqual([undefined, '007', variable])

  const plate =
    'stage_positions: { plate: 24-well, a1_center_xy: [0, 0], selected_wells: [1, [0, -1]] }'
  expect((await read(plate)).sites).toMatchObject([
    { name: 'B1', x: 0, y: -19_000 },
    { name: 'B6', x: 95_000, y: -19_000 },
  ])
})

test('refuses by name what a survey would not do', async () => {
  const { read } = await reader({ focusLock: false })
  const two = 'stage_positions: [[0, 0], [9, 9]]\nchannels: [DAPI, FITC]\n'
  const refused = {
    'channels:\n  - { config: DAPI, exposur: 5 }':
      'line 2: channels[0].exposur: Unknown key. Did you mean "exposure"?',
    'channels: [DAPI]\nzplan: {}': 'Did you mean "z_plan"?',
    'channels: [{ config: DAPI, camera: Left }]': "A channel's own camera isn't supported",
    'channels: [{ config: DAPI, group: Filters }]': 'scope has no group "Filters"',
    'grid_plan: { num_points: 3, max_width: 9 }': "random points isn't supported",
    'grid_plan: { rows: 3 }': 'A grid takes rows and columns',
    'stage_positions: [{ x: 1, y: 1, sequence: { z_plan: { range: 1, step: 1 } } }]':
      "own z plan isn't supported",
    'z_plan: { range: 4 }': 'z_plan: give a step',
    'z_plan: { top: 0, bottom: 5, step: 1 }': 'top is below bottom',
    'time_plan: { interval: 0, duration: 9 }': 'an interval above 0',
    'time_plan: { interval: soon, loops: 2 }': 'Expected seconds',
    [`${two}axis_order: tpz`]: 'it lacks c, for channels',
    [`${two}axis_order: pcg\ngrid_plan: { rows: 2, columns: 1 }`]: 'an axis between p and g',
    [`${two}autofocus_plan: { axes: [c] }`]: 'Autofocus at each channel',
    [`${two}autofocus_plan: { axes: [p] }`]: 'scope has no hardware autofocus',
  }
  for (const [text, message] of Object.entries(refused)) {
    await expect(read(text), text).rejects.toThrow(message)
  }
  await expect(read(two, { channels: [{ name: 'a' }] })).rejects.toThrow(
    'The sequence gives channels',
  )
})

test("holds the focus at each position's offset, and keeps the interval of each phase", async () => {
  const lab = await openSimulator({ bestFocus: 4, travelMs: false })
  const text = `
    autofocus_plan: { axes: [p, t], autofocus_motor_offset: 1 }
    stage_positions:
      - { x: 100, y: 0 }
      - { x: 0, y: 0, sequence: { autofocus_plan: { axes: [p], autofocus_motor_offset: -2 } } }
    time_plan: [{ interval: 20, loops: 3 }, { interval: 50, loops: 2 }]`
  const input = {
    imager: 'scope',
    sequence: lab.saved('mda.yaml', text),
    field: { width: 1, height: 1 },
  }
  expect((await lab.api.estimate({ workflow: 'survey', input })).seconds).toBeCloseTo(90, 0)

  const run = await lab.approved('survey', input)
  while (lab.store.runs.get(run.id).status !== 'completed') await lab.pass(500)

  const frames = lab.store.frames.where(`role = 'data'`)
  const starts = frames.filter(({ index }) => index.site === 0).map(({ at }) => at - frames[0].at)
  expect(frames.slice(0, 2).map(({ parameters }) => parameters['scope.z'])).toEqual([6, 2])
  expect(starts.map((ms) => Math.round(ms / 10_000))).toEqual([0, 2, 4, 9])
})

test("runs on Micro-Manager's demo adapters", async (context) => {
  const lab = await openScope(context, beads(32))
  const sequence = join(scratchFolder(), 'mda.useq.json')
  const file = {
    axis_order: 'pzc',
    stage_positions: [{ name: 'a', x: 30, y: 15, z: 5 }],
    channels: [
      { config: 'DAPI', exposure: 2 },
      { config: 'Cy5', exposure: 3, z_offset: 0.5 },
    ],
    z_plan: { range: 2, step: 2, go_up: false },
    keep_shutter_open_across: ['c', 'z'],
  }
  writeFileSync(sequence, JSON.stringify(file))
  expect(await lab.run('survey', { imager: 'scope', sequence })).toMatchObject({
    images: 4,
    marked: 0,
  })

  const seen = lab.store.frames.where(`role = 'data'`).map(({ parameters }) => {
    return ['Channel', 'exposure', 'x', 'z', 'shutter']
      .map((it) => parameters[`scope.${it}`])
      .join(' ')
  })
  expect(seen).toEqual([
    'DAPI 2 30 6 open',
    'Cy5 3 30 6.5 open',
    'DAPI 2 30 4 open',
    'Cy5 3 30 4.5 open',
  ])
  expect(await lab.peek('shutter')).toBe('closed')
}, 120_000)
