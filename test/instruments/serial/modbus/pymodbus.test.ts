import { spawn, spawnSync } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { drivers } from '../../../../instruments/drivers.ts'
import { openLab } from '../../../support/open-lab.ts'
import { ptyPair } from '../../../support/pty.ts'
import { eventually } from '../eventually.ts'

const PYTHON = '/usr/bin/python3'
const hasPymodbus = spawnSync(PYTHON, ['-c', 'import pymodbus, serial_asyncio']).status === 0

async function labOnPymodbus(context, parameters, keys = {}) {
  context.skip(!hasPymodbus, 'python3-pymodbus and python3-serial-asyncio are not installed')
  const { path, farPath } = await ptyPair(context)
  const server = spawn(PYTHON, [join(import.meta.dirname, 'server.py'), farPath])
  onTestFinished(() => void server.kill())
  await once(server.stdout, 'data')

  const instruments = { plc: { driver: 'modbus', path, parameters, ...keys } }
  const lab = await openLab({ keys: { instruments }, drivers })

  async function call(tool, input = {}) {
    const run = await lab.api.call({ tool: `plc.${tool}`, input })
    await eventually(() => lab.store.runs.get(run.id).status).not.toMatch(/running|queued/)
    return lab.calls(run).at(-1)
  }
  return { ...lab, call }
}

describe('against pymodbus', () => {
  test('reads every type, in both word orders, from two units', async (context) => {
    const low = { unitId: 2, wordOrder: 'low-first' }
    const { call } = await labOnPymodbus(context, {
      count: { input: 0 },
      cold: { input: 1, type: 'int16', scale: 0.1, offset: 273.15, unit: 'K' },
      big: { input: 2, type: 'uint32' },
      signed: { input: 4, type: 'int32' },
      float: { input: 6, type: 'float32' },
      signed2: { input: 4, type: 'int32', ...low },
      float2: { input: 6, type: 'float32', ...low },
      door: { discrete: 1, values: ['open', 'shut'] },
    })

    expect((await call('read')).result).toEqual({
      ...{ count: 65_000, cold: 260.65, big: 4e9, signed: -70_000, float: 21.7 },
      ...{ signed2: -70_000, float2: 21.7, door: 'shut' },
    })
  })

  test('writes registers, coils and choices, and refuses what would wrap', async (context) => {
    const { api, call } = await labOnPymodbus(
      context,
      {
        trim: { holding: 0, type: 'int16', scale: 0.1 },
        gain: { holding: 2, type: 'float32', wordOrder: 'low-first' },
        mode: { holding: 4, values: { manual: 0, auto: 7 } },
        heater: { coil: 1 },
        rawTrim: { holding: 0, readOnly: true },
        rawGain: { holding: 3, readOnly: true },
        rawMode: { holding: 4, readOnly: true },
      },
      { stop: { parameter: 'heater', value: 'off' } },
    )
    const targets = { trim: -0.3, gain: 1.5, mode: 'auto', heater: 'on' }
    expect((await call('set', { ...targets, trim: -0.26 })).result).toEqual(targets)

    expect((await call('set', { trim: 3276.8 })).reason).toMatch(/outside the limits/)
    expect((await call('set', { gain: 1e39 })).reason).toMatch(/does not fit.*Nothing was sent/)
    await expect(call('set', { rawTrim: 1 })).rejects.toThrow(/rawTrim/)

    await api.stop()
    expect((await call('read')).result).toEqual({
      ...{ ...targets, heater: 'off' },
      ...{ rawTrim: 65_533, rawGain: 0x3fc0, rawMode: 7 },
    })
  })

  test('a scan waits at each point for a separate readback', async (context) => {
    const heat = { holding: 10, readback: { input: 10 }, scale: 0.5, limits: [0, 50] }
    const { approved, store, api } = await labOnPymodbus(context, { heat })
    const axes = [{ parameter: 'plc.heat', from: 10, to: 20, points: 2 }]
    const { id } = await approved('scan', { axes, measure: 'plc.heat' })

    await eventually(() => store.runs.get(id).status).toBe('completed')
    const { calls } = await api.record({ run: id })
    const reads = calls.filter(({ tool }) => tool === 'plc.read')
    expect(reads.map(({ result }) => result.heat)).toEqual([10, 20])
  })

  test('explains an exception, and a missing unit holds up no other', async (context) => {
    const { call } = await labOnPymodbus(
      context,
      {
        count: { input: 0 },
        wrong: { holding: 40_001 },
        absent: { input: 0, unitId: 9 },
      },
      { replyTimeoutMs: 500 },
    )
    const read = (name) => call('read', { parameters: [name] })

    expect((await read('wrong')).reason).toMatch(/holding 40001.*exception 2: .*count from 0/)
    expect((await read('absent')).reason).toMatch(/unit 9 did not answer/)
    expect((await read('count')).result).toEqual({ count: 65_000 })
  })
})
