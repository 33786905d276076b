import { setTimeout as sleep } from 'node:timers/promises'
import { describe, expect, test, vi } from 'vitest'
import { grbl } from '../../../../instruments/serial/grbl/grbl.ts'
import { grblBoard } from '../../../support/grbl-board.ts'
import { openLab } from '../../../support/open-lab.ts'
import { scriptedDevice } from '../../../support/pty.ts'
import { eventually } from '../eventually.ts'

async function labOn(path, keys = {}) {
  const instruments = { stage: { driver: 'grbl', path, ...keys } }
  const connect = vi.fn(grbl.connect)
  const drivers = { grbl: async () => ({ ...grbl, connect }) }
  const lab = await openLab({ keys: { instruments, limits: { 'stage.x': [-100, 20] } }, drivers })

  async function ended({ id }) {
    await eventually(() => lab.store.runs.get(id).status).not.toMatch(/running|queued/)
    return lab.calls({ id }).at(-1)
  }
  const begin = (tool, input = {}) => lab.api.call({ tool: `stage.${tool}`, input })
  const call = async (tool, input) => ended(await begin(tool, input))
  const read = async () => (await call('read')).result
  const offline = async () => (await lab.api.lab()).instruments[0].offline
  /** Past the queue, as the console reads. */
  const watch = () => connect.mock.settledResults[0].value.parameters.x.read()
  return { ...lab, begin, ended, call, read, watch, offline }
}

async function bench(context, { keys, isHomed = true, ...options } = {}) {
  const board = await grblBoard(context, { bootMs: 150, ...options })
  const lab = await labOn(board.path, keys)
  if (isHomed) expect(await lab.call('home')).toMatchObject({ status: 'succeeded' })

  /** Starts a call, and returns once the stage is on its way. */
  async function underWay(tool, input) {
    const run = await lab.begin(tool, input)
    await eventually(() => board.position.x).toBeLessThan(-1.05)
    return run
  }
  const jogs = () => board.lines.filter((line) => line.startsWith('$J'))
  return { ...lab, board, underWay, jogs }
}

const slow = { keys: { feed: 120 } }
const unreferenced = { quality: { x: 'unreferenced' } }

describe('connecting', () => {
  test('waits out a deaf board, moves nothing, and refuses moves until homed', async (context) => {
    const { board, call, read } = await bench(context, { bootMs: 2000, isHomed: false })
    expect(await read()).toMatchObject(unreferenced)
    expect(await call('set', { x: -5 })).toMatchObject({ status: 'refused' })
    expect([board.lines, board.signals]).toEqual([['$$', '$N'], []])

    expect((await call('home')).result).toEqual({ x: -1, y: -1, z: -1 })
    expect(await read()).toEqual({ x: -1, y: -1, z: -1 })
  })

  test('neither homes nor unlocks a board whose startup line moves, until that is cleared', async (context) => {
    const startup = ['G21 G92 X0 Y0', 'G0 X-150']
    const { board, call } = await bench(context, { startup, isHomed: false })

    for (const tool of ['home', 'unlock']) {
      expect((await call(tool)).reason).toMatch(/"\$N1=G0 X-150".*send "\$N1="/)
    }
    expect([board.lines, board.signals]).toEqual([['$$', '$N'], []])

    await call('send', { command: '$N1=' })
    expect(await call('home')).toMatchObject({ status: 'succeeded' })
  })

  test('finds a board that does not reset, whose next offset is reports away', async (context) => {
    const board = await grblBoard(context, { bootMs: 0, settings: { 10: 0, 22: 0 } })
    const first = await labOn(board.path, { axes: ['x'] })
    await first.engine.close()
    board.position.x = 4

    const { read } = await labOn(board.path, { axes: ['x'] })
    expect(await read()).toEqual({ x: 4, ...unreferenced })
  })

  test('says why an old GRBL, or another device, is offline', async (context) => {
    const old = await grblBoard(context, { version: '0.9j', bootMs: 1000 })
    const other = await scriptedDevice(context, () => '', {
      onBytes: (_bytes, device) => void device.send('echo:Unknown command\n'),
    })
    const reasons = [old, other].map(async ({ path }) => (await labOn(path)).offline())

    expect(await Promise.all(reasons)).toEqual([
      expect.stringContaining('runs GRBL 0.9'),
      expect.stringContaining('It sent "echo:Unknown command"'),
    ])
  })
})

describe('moving', () => {
  test('a move ends when the stage is idle, and is sent in plain digits', async (context) => {
    const { board, call, jogs } = await bench(context, { keys: { feed: 1200 } })
    expect((await call('set', { x: -6.00004, y: 1e-7 })).result).toEqual({ x: -6, y: 0 })
    expect(board).toMatchObject({ state: 'Idle', position: { x: -6, y: 0 } })

    expect(await call('set', { x: 20.0006 })).toMatchObject({ status: 'refused' })
    expect(jogs()).toEqual(['$J=G21 G90 G53 X-6.000 F1200.000', '$J=G21 G90 G53 Y0.000 F1200.000'])
  })

  test('reads mm from work positions in inches, to within a coarse step', async (context) => {
    const settings = { 10: 0, 13: 1, 100: 10 }
    const { board, call } = await bench(context, { settings, workOffset: { x: 7, y: 0, z: 0 } })

    const { status, result } = await call('set', { x: -12.34 })
    expect([status, board.position.x]).toEqual(['succeeded', -12.3])
    expect(result.x).toBeCloseTo(-12.3, 2)
  })

  test('runs a scan', async (context) => {
    const { approved, ended, store, jogs } = await bench(context)
    const axes = [{ parameter: 'stage.x', from: -2, to: -4, points: 3 }]
    const run = await approved('scan', { axes, measure: 'stage.x' })
    await ended(run)

    expect(store.runs.get(run.id)).toMatchObject({ status: 'completed', result: { points: 3 } })
    expect(
      jogs()
        .slice(0, 3)
        .map((line) => line.split(' ')[3]),
    ).toEqual(['X-2.000', 'X-3.000', 'X-4.000'])
  })

  test("explains the board's own refusal", async (context) => {
    const { call } = await bench(context, { settings: { 20: 1 } })
    const { status, reason } = await call('set', { x: 5 })
    expect([status, reason]).toEqual(['failed', expect.stringMatching(/error 15: .*soft limits/)])
  })
})

describe('Stop', () => {
  test('is a feed hold, keeps the position, and the move never resumes', async (context) => {
    const { api, board, underWay, ended, call, read } = await bench(context, slow)
    const run = await underWay('set', { x: -90 })

    expect(await api.stop()).toEqual({ problems: [] })
    expect([board.signals, board.state]).toEqual([['!'], 'Idle'])
    expect(await ended(run)).toMatchObject({ status: 'stopped' })

    const { x } = board.position
    expect(await call('set', { y: -1.1 })).toMatchObject({ status: 'succeeded' })
    expect(board.position.x).toBeCloseTo(x, 2)
    expect(await read()).toEqual({ x: expect.closeTo(x, 2), y: -1.1, z: -1 })
  })

  test('drops held G-code by a reset, only once at rest', async (context) => {
    const { api, board, underWay, read } = await bench(context)
    await underWay('send', { command: 'G1 X-90 F120' })

    expect(await api.stop()).toEqual({ problems: [] })
    expect([board.signals, board.state]).toEqual([['!', '\x18'], 'Idle'])

    const { x } = board.position
    board.press('~')
    await sleep(150)
    expect(await read()).toEqual({ x: expect.closeTo(x, 2), y: -1, z: -1 })
  })

  test('drops a move that the board has not yet answered', async (context) => {
    const { board, call, jogs } = await bench(context)
    board.isStalled = true
    expect(await call('set', { x: -50 })).toMatchObject({ status: 'in-doubt' })

    board.isStalled = false
    expect(await call('set', { y: -2 })).toMatchObject({ status: 'succeeded' })
    expect([board.position.x, jogs().length]).toEqual([-1, 2])
  })

  test('leaves an idle board alone', async (context) => {
    const { api, board } = await bench(context)
    expect(await api.stop()).toEqual({ problems: [] })
    expect(board.signals).toEqual([])
  })

  test('ends homing, during which reads still answer', async (context) => {
    const { api, board, begin, ended, read, watch } = await bench(context, {
      homingMs: 60_000,
      isHomed: false,
    })
    const run = await begin('home')
    await eventually(() => board.state).toBe('Home')
    expect(await watch()).toMatchObject({ value: 0 })

    expect(await api.stop()).toEqual({ problems: [] })
    expect([(await ended(run)).status, board.state]).toEqual(['stopped', 'Alarm'])
    expect(await read()).toMatchObject(unreferenced)
  })

  test("a hold by the board's own button takes no further line", async (context) => {
    const { board, call, jogs } = await bench(context)
    board.press('!')
    expect((await call('set', { x: -5 })).reason).toMatch(/feed hold.*Nothing was sent/)
    expect((await call('send', { command: 'G0 X-5' })).reason).toMatch(/feed hold/)
    expect(jogs()).toEqual([])

    await call('unlock')
    expect(await call('set', { x: -5 })).toMatchObject({ status: 'succeeded' })
  })
})

describe('a position that is lost', () => {
  test('to a limit switch is explained, and found again by homing', async (context) => {
    const { board, underWay, ended, call, read } = await bench(context, slow)
    const run = await underWay('set', { x: -90 })
    board.hitLimit()

    expect((await ended(run)).reason).toMatch(/alarm 1: a limit switch was hit/)
    expect(await read()).toMatchObject(unreferenced)
    expect((await call('home')).result).toEqual({ x: -1, y: -1, z: -1 })
  })

  test('to failed homing stays lost, although the board says ok', async (context) => {
    const { board, call, read } = await bench(context)
    board.homingAlarm = 9
    expect((await call('home')).reason).toMatch(/alarm 9: homing found no limit switch/)
    expect(await read()).toMatchObject(unreferenced)
  })

  test('to a reset in mid-move fails the move, which is not sent again', async (context) => {
    const { board, underWay, ended, read, jogs } = await bench(context, slow)
    const run = await underWay('set', { x: -90 })
    board.settings[22] = 0
    board.powerCycle()

    expect((await ended(run)).reason).toMatch(/was reset/)
    expect(await read()).toMatchObject(unreferenced)
    expect(jogs()).toHaveLength(1)
  })

  test('to a pulled cable leaves the move in doubt, and not sent again', async (context) => {
    const { board, underWay, ended, read, offline, jogs } = await bench(context, slow)
    const run = await underWay('set', { x: -90 })
    await board.unplug()
    expect(await ended(run)).toMatchObject({ status: 'in-doubt' })
    expect(await offline()).toMatch(/disconnected|no such port/)

    board.settings[22] = 0
    await board.replug()
    await eventually(offline).toBeNull()
    expect(await read()).toMatchObject(unreferenced)
    expect(jogs()).toHaveLength(1)
  })

  test('is stale while a resetting board is deaf, and then unreferenced', async (context) => {
    const { board, watch } = await bench(context)
    board.settings[22] = 0
    board.powerCycle(2000)

    await eventually(watch).toMatchObject({ value: -1, quality: 'stale' })
    await eventually(watch).toMatchObject({ value: 0, quality: 'unreferenced' })
  })

  test('can be declared, axis by axis, until the next reset', async (context) => {
    const { board, call, read } = await bench(context, { settings: { 22: 0 }, isHomed: false })
    expect((await call('home')).reason).toMatch(/error 5: homing is switched off/)

    await call('declare_position', { x: 10 })
    expect((await call('set', { x: 12.5 })).result).toEqual({ x: 12.5 })
    expect(board.position.x).toBe(2.5)
    expect(await call('set', { y: 1 })).toMatchObject({ status: 'refused' })

    board.powerCycle()
    await eventually(read).toMatchObject({ x: 0, ...unreferenced })
  })

  test('is not restored by unlocking', async (context) => {
    const { board, call, read } = await bench(context, { isHomed: false })
    expect((await call('declare_position', { x: 0 })).reason).toMatch(/locked.*unlock/)
    await call('unlock')
    expect(board.state).toBe('Idle')
    expect(await read()).toMatchObject(unreferenced)
  })
})

describe('send', () => {
  test('returns replies and explains errors', async (context) => {
    const { call } = await bench(context)
    const send = (command) => call('send', { command })

    expect((await send('$I')).result.reply).toBe('[VER:1.1h.20190830:]\n[OPT:V,15,128]\nok')
    expect((await send('?')).result.reply).toMatch(/^<Idle\|MPos:-1.000,/)
    expect((await send('G99')).reason).toMatch(/error 20: the board does not know that G-code/)
  })

  test('never carries a resume, or a second line', async (context) => {
    const { board, begin } = await bench(context, { isHomed: false })
    for (const command of ['~', 'G0 X1 (about ~1)', '$X\nG0 X1', '\x18']) {
      await expect(begin('send', { command })).rejects.toThrow(/command/)
    }
    expect([board.lines, board.signals]).toEqual([['$$', '$N'], []])
  })

  test('a setting that changes what a position means needs homing again', async (context) => {
    const { call, read } = await bench(context)
    await call('send', { command: '$13 = 1' })
    expect(await read()).toMatchObject(unreferenced)
    expect((await call('home')).result.x).toBeCloseTo(-1, 2)

    await call('send', { command: '$100=10' })
    await call('home')
    expect(await call('set', { x: -2.04 })).toMatchObject({ status: 'succeeded' })
  })
})
