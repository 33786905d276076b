import { expect, test } from 'vitest'
import { READ_ONLY, returning, scriptedLab, taking } from './servers.ts'

const number = { type: 'number' }

const TOOLS = {
  get_state: { listed: READ_ONLY, tells: 'state' },
  move_sample: { listed: taking({ axis: { type: 'string' }, position: number }), sets: true },
  move_xy: { listed: taking({ x: number, y: number }), sets: true },
  set_parameters: { listed: taking({ parameters: { type: 'array', items: number } }), sets: true },
  set_shutter: { listed: taking({ shutter: { type: 'boolean' } }), sets: true },
  scan: { blocks: true },
  abort: {},
}

const read = (path) => ({ tool: 'get_state', path })
const setZ = { tool: 'move_sample', arg: 'position', with: { axis: 'z' } }
const z = { unit: 'mm', limits: [-5, 5], set: setZ, read: read('z') }
const shutter = {
  values: [false, true],
  set: { tool: 'set_shutter', arg: 'shutter' },
  read: read('shutter'),
}

function probeLab(keys, tools = {}, more = {}) {
  const instruments = { probe: { driver: 'mcp', server: 'rig', ...keys } }
  return scriptedLab({ ...TOOLS, ...tools }, { instruments, ...more })
}

async function underWay(lab, tool, input, remote) {
  const run = await lab.api.call({ tool, input })
  await expect.poll(() => lab.server.callsOf(remote)).toHaveLength(1)
  return run
}

test('sets and reads a number and a choice, within limits', async () => {
  const lab = await probeLab({ parameters: { z, shutter, height: { read: read('parameters.1') } } })

  expect((await lab.send('probe.set', { z: 6 })).reason).toContain('outside the limits -5 to 5 mm')
  expect((await lab.send('probe.set', { z: 3, shutter: 'false' })).status).toBe('succeeded')
  expect(lab.server.callsOf('move_sample')).toEqual([{ axis: 'z', position: 3 }])
  expect(lab.server.callsOf('set_shutter')).toEqual([{ shutter: false }])
  expect((await lab.send('probe.read')).result).toEqual({ z: 3, shutter: 'false', height: 2 })
})

test('a mapped tool is not offered raw, even for the axes that are not mapped', async () => {
  const lab = await probeLab({ parameters: { z }, stop: { tool: 'abort' } })

  const names = (await lab.toolsOf()).map(({ name }) => name)
  expect(names).toEqual(['rig.move_xy', 'rig.set_parameters', 'rig.set_shutter', 'rig.scan'])
  await lab.send('rig.move_sample', { axis: 'z', position: 99 }).catch(() => {})
  expect(lab.server.callsOf('move_sample')).toEqual([])
})

test('a server that reports success without moving has failed', async () => {
  const lab = await probeLab({ parameters: { z } }, { move_sample: {} })

  expect(await lab.send('probe.set', { z: 3 })).toMatchObject({
    status: 'failed',
    reason: 'probe.z: was sent to 3 mm, but reads 0 mm.',
  })
})

test('parameters that share one call are each kept where they are', async () => {
  const shared = (tool, arg) => ({ set: { tool, arg }, read: read(arg) })
  const lab = await probeLab({
    parameters: {
      a: shared('set_parameters', 'parameters.0'),
      b: shared('set_parameters', 'parameters.1'),
      x: shared('move_xy', 'x'),
      y: shared('move_xy', 'y'),
    },
  })
  await lab.send('probe.set', { b: 7, x: 3, y: 4 })

  expect(lab.server.callsOf('set_parameters')).toEqual([{ parameters: [1, 7] }])
  expect(lab.server.callsOf('move_xy')).toEqual([
    { x: 3, y: 0 },
    { x: 3, y: 4 },
  ])
})

test.each([
  [0, { x: 3, y: 4 }],
  [null, { x: 3 }],
])('an argument left out with the default %s does not move', async (usual, sent) => {
  const optional = { type: ['number', 'null'], default: usual }
  const listed = { inputSchema: { properties: { x: optional, y: optional } } }
  const axis = (arg) => ({ set: { tool: 'move_xy', arg }, read: read(arg) })
  const tools = { move_xy: { listed, sets: true } }
  const lab = await probeLab({ parameters: { x: axis('x'), y: axis('y') } }, tools)

  await lab.send('probe.set', { y: 4 })
  await lab.send('probe.set', { x: 3 })
  expect(lab.server.callsOf('move_xy')[1]).toEqual(sent)
})

test('with no read tool, a value is known only while the last set stands', async () => {
  const lab = await probeLab({ parameters: { z: { ...z, read: undefined } } })
  const reading = async () => (await lab.send('probe.read')).result

  expect((await lab.toolsOf('probe'))[0].schema.properties.z.description).toContain('Not measured')
  expect(await reading()).toMatchObject({ quality: { z: 'stale' } })
  expect((await lab.send('probe.set', { z: { by: 1 } })).status).toBe('refused')
  expect((await lab.send('probe.set', { z: 2 })).summary).toBe('Set probe.z unknown → 2 mm')
  expect(await reading()).toEqual({ z: 2 })

  // What was remembered must not pass for a readback that settles the doubt.
  lab.server.rescript({ ...TOOLS, move_sample: { exits: true } })
  expect((await lab.send('probe.set', { z: 2 })).status).toBe('in-doubt')
  await expect.poll(() => lab.offline('probe')).toBeNull()
  expect(await reading()).toEqual({ z: 2, quality: { z: 'stale' } })
})

test.each([
  [{ z: { ...z, set: { ...setZ, tool: 'move_sampel' } } }, /z.set: .*Did you mean "move_sample"/],
  [{ z: { ...z, set: { ...setZ, arg: 'pos' } } }, /no argument "pos". It takes axis, position/],
  [{ z: { ...z, set: { ...setZ, with: {} } } }, /also needs "axis"/],
  [
    { x: { set: { tool: 'move_xy', arg: 'x' } }, y: { set: { tool: 'move_xy', arg: 'y' } } },
    /also sets y, which needs a "read"/,
  ],
])("a mapping that doesn't fit the server keeps the lab from loading", async (parameters, why) => {
  await expect(probeLab({ parameters })).rejects.toThrow(why)
})

test('a server that comes back without a mapped tool leaves the instrument offline', async () => {
  const lab = await probeLab({ parameters: { z } })
  lab.server.rescript({ get_state: TOOLS.get_state })
  process.kill(lab.server.pid())

  await expect.poll(() => lab.offline('probe')).toContain('rig has no tool "move_sample"')
  expect(await lab.offline('rig')).toBeNull()
})

test.each([
  [{ stage: { z: 1 } }, 'there is no "z" in {"stage":{"z":1}}'],
  [{ z: '' }, 'not a number'],
])('a reading that is not a number says what came', async (state, reason) => {
  const lab = await probeLab({ parameters: { z } }, { get_state: returning(state) })
  expect((await lab.send('probe.read')).reason).toContain(reason)
})

test('polling leaves one request with a blocked server, and shows the last value as stale', async () => {
  const lab = await probeLab({ parameters: { z, shutter } })
  lab.watch()
  await expect.poll(() => lab.readback('probe.z')).toMatchObject({ value: 0, quality: 'good' })
  const run = await underWay(lab, 'rig.scan', {}, 'scan')

  const polls = lab.eventsOf('readbacks').length
  await expect.poll(() => lab.eventsOf('readbacks').length).toBeGreaterThan(polls + 5)
  const tools = lab.server.received('tools/call').map(({ params }) => params.name)
  expect(tools.slice(tools.indexOf('scan'))).toEqual(['scan', 'get_state'])
  expect(lab.readback('probe.z')).toMatchObject({ value: 0, quality: 'stale' })

  lab.server.release()
  await lab.settled(run)
  await expect.poll(() => lab.readback('probe.z').quality).toBe('good')
})

test.each([
  ['probe.set', { z: 1 }, 'move_sample'],
  ['rig.scan', {}, 'scan'],
])('Stop calls the abort tool once, during %s', async (tool, input, remote) => {
  const waiting = { [remote]: { waits: true } }
  const lab = await probeLab({ parameters: { z }, stop: { tool: 'abort' } }, waiting)
  const run = await underWay(lab, tool, input, remote)

  expect(await lab.api.stop()).toEqual({ problems: [] })
  expect(lab.outcomes(run)).toEqual(['stopped'])
  expect(lab.server.callsOf('abort')).toEqual([{}])
  await expect.poll(() => lab.server.received('notifications/cancelled')).toHaveLength(1)
})

test('Stop can set a parameter instead', async () => {
  const stop = { parameter: 'probe.shutter', value: 'false' }
  const lab = await probeLab({ parameters: { shutter }, stop }, { scan: { waits: true } })
  await underWay(lab, 'rig.scan', {}, 'scan')
  await lab.api.stop()

  expect(lab.server.callsOf('set_shutter')).toEqual([{ shutter: false }])
})

test("with neither, Stop says that it can't reach the instrument", async () => {
  const lab = await probeLab({ parameters: { z } }, { move_sample: { waits: true } })
  const run = await underWay(lab, 'probe.set', { z: 1 }, 'move_sample')

  expect((await lab.api.stop()).problems.join()).toContain("Stop can't reach probe")
  expect(lab.outcomes(run)).toEqual(['in-doubt'])
})

test('a raw tool that takes a mapped axis past its limits fails', async () => {
  const x = { limits: [-5, 5], set: { ...setZ, with: { axis: 'x' } }, read: read('x') }
  const lab = await probeLab({ parameters: { x } })

  expect((await lab.send('rig.move_xy', { x: 4, y: 0 })).status).toBe('succeeded')
  expect(await lab.send('rig.move_xy', { x: 9, y: 0 })).toMatchObject({
    status: 'failed',
    reason: 'It left probe.x at 9, outside the limits -5 to 5.',
  })
})

test.each([
  ['reads out of range', returning({ z: 9 }), 'probe.beam read 9'],
  ['starts to fail', { error: { code: -32000, message: 'No sensor' } }, 'No sensor'],
])('an interlock whose slow sensor %s trips during a long call', async (_name, answer, reason) => {
  const slow = (does) => ({ get_beam: { listed: READ_ONLY, ticks: 4, ...does } })
  const tools = { ...slow(returning({ z: 1 })), scan: { waits: true } }
  const parameters = { shutter, beam: { read: { tool: 'get_beam', path: 'z' } } }
  const interlocks = [{ parameter: 'probe.beam', within: [0, 5] }]
  const safeState = { 'probe.shutter': 'false' }
  const lab = await probeLab({ parameters }, tools, { interlocks, safeState })

  await underWay(lab, 'rig.scan', {}, 'scan')
  lab.server.rescript({ ...TOOLS, ...tools, ...slow(answer) })
  await expect.poll(() => lab.server.callsOf('set_shutter')).toContainEqual({ shutter: false })
  expect(lab.engine.guard.interlocks.reason).toContain(reason)
  lab.server.release()
})

const erring = (text) => ({ result: { isError: true, content: [{ type: 'text', text }] } })

test.each([
  ['Timed out after 30 s waiting for the motor', 'in-doubt'],
  ["Error calling tool 'move_sample': TimeoutError", 'in-doubt'],
  ['Connection lost to the controller', 'in-doubt'],
  ["Error calling tool 'move_sample': ", 'in-doubt'],
  ['The motor did not reach its target within 2.5 s', 'in-doubt'],
  ['The dwell must be within 5 s', 'failed'],
  ['The motor is disabled', 'failed'],
  ['1 validation error: timeout must be positive', 'failed'],
])('a server that answers "%s" leaves the act %s', async (text, status) => {
  const lab = await probeLab({ parameters: { z } }, { move_sample: erring(text) })
  expect((await lab.send('probe.set', { z: 3 })).status).toBe(status)
})

test("a server's own timeout is settled by a readback that has arrived", async () => {
  const move_sample = { ...erring('Timeout'), sets: true }
  const lab = await probeLab({ parameters: { z } }, { move_sample })
  expect(await lab.send('probe.set', { z: 3 })).toMatchObject({ status: 'succeeded' })
})

test("a server's detectors are triggered once, with the count time, and then read", async () => {
  const count = { listed: taking({ seconds: number }), ...returning({ i0: 7, it: 9.9e37 }) }
  const shared = { trigger: { tool: 'count', with: { seconds: 1 } }, countTime: { arg: 'seconds' } }
  const detectors = {
    i0: { ...shared, read: { path: 'i0' } },
    it: { ...shared, read: { path: 'it' } },
    height: { ...shared, read: read('parameters.1') },
  }
  const lab = await probeLab({ detectors }, { count })

  const { result } = await lab.send('probe.count', { countTime: 0.5 })
  expect(result).toEqual({ i0: 7, it: null, height: 2, quality: { it: 'overload' } })
  expect(lab.server.callsOf('count')).toEqual([{ seconds: 0.5 }])
  expect((await lab.toolsOf()).map(({ name }) => name)).not.toContain('rig.count')
})

const PROFILE = [1, 2, 9, 3, 1]
const pairs = (positions) => positions.map((position, index) => [position, PROFILE[index]])

test.each([
  ["two columns, in the stage's x", { values: pairs([98, 99, 100, 101, 102]) }],
  [
    'two columns, from the centre',
    { dtype: 'float64', shape: [5, 2], data: pairs([-2, -1, 0, 1, 2]) },
  ],
  ['two columns, from the start', { values: pairs([0.5, 1.5, 2.5, 3.5, 4.5]) }],
  ['two columns, backward', { values: pairs([98, 99, 100, 101, 102]).toReversed() }],
  ['two columns, under "data"', { data: pairs([98, 99, 100, 101, 102]) }],
  ['items', { values: PROFILE.map((value, index) => ({ position: 98 + index, value })) }],
  ['two lists', { positions: [98, 99, 100, 101, 102], values: PROFILE }],
  ['two rows', { dtype: 'float64', shape: [2, 5], data: [[98, 99, 100, 101, 102], PROFILE] }],
])('reads a line scan that comes as %s', async (_, answer) => {
  const lab = await lineLab(answer)
  const { result } = await lab.send('probe.line_scan', { x: 100, y: 50, length: 5, step: 1 })
  expect(result).toMatchObject({ values: PROFILE, positions: [-2, -1, 0, 1, 2] })
})

test("a line's values stay at their positions, though those are uneven and off centre", async () => {
  const lab = await lineLab({ values: pairs([97.5, 98, 99.5, 100.5, 101.5]) })
  const { result } = await lab.send('probe.line_scan', { x: 100, y: 50, length: 5, step: 1 })

  expect(result.positions).toEqual([-2.5, -1.5, -0.5, 0.5, 1.5])
  expect(result.values).toEqual([1, expect.closeTo(2 + 7 / 3), 9, 3, 1])
})

test("positions from a line's centre are not taken for those of a stage near its origin", async () => {
  const lab = await lineLab({ values: pairs([-2, -1, 0, 1, 2]) })
  const { result } = await lab.send('probe.line_scan', { x: 1, y: 0, length: 5, step: 1 })
  expect(result.positions).toEqual([-2, -1, 0, 1, 2])
})

test('a line may give one position twice', async () => {
  const lab = await lineLab({ values: pairs([98, 98, 100, 101, 102]) })
  const { result } = await lab.send('probe.line_scan', { x: 100, y: 50, length: 5, step: 1 })
  expect(result.values.slice(2)).toEqual([9, 3, 1])
})

test.each([
  [{ values: [1, 9.9e37, 9, 3, 1] }],
  [{ positions: [98, 99.3, 100, 101, 102], values: [1, -9.9e37, 9, 3, 1] }],
])('an overload on a line is a missing value: %j', async (answer) => {
  const lab = await lineLab(answer)
  const { result } = await lab.send('probe.line_scan', { x: 100, y: 50, length: 5, step: 1 })
  expect(result.values).toEqual([1, null, 9, 3, 1])
})

test('a word for an overload is one', async () => {
  const lab = await probeLab({ parameters: { z } }, { get_state: returning({ z: 'OVLD' }) })
  expect((await lab.send('probe.read', {})).result).toEqual({ z: null, quality: { z: 'overload' } })
})

function lineLab(answer) {
  const listed = taking({ x: number, y: number, size: number, step: number })
  const lineScan = { tool: 'line', args: ['x', 'y', 'size', 'step'] }
  const imager = { unit: 'um', tool: 'line', args: ['x', 'y', 'size', 'size', 'step'], lineScan }
  return probeLab({ imager }, { line: { listed, ...returning(answer) } })
}
