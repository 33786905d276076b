import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { workbench } from '../../main/cli/workbench.ts'
import { checkout } from '../../support/child-process.ts'
import { openLab } from '../../support/open-lab.ts'
import { bridgePython } from '../../support/peers.ts'
import { bridgedHutch } from './hutch.ts'

test.for([
  ['pymeasure', 'smu.source_voltage', 'smu.current', [1.25e-6, 1.25e-6, 1.25e-6]],
  ['qcodes', 'sample.x', 'sample.parabola', [1, 0, 1]],
])('the example lab of %s runs a scan', async ([name, parameter, measure, values], context) => {
  const folder = join(checkout, 'resources/labs', name)
  const bench = workbench()
  const text = readFileSync(join(folder, 'lab.yaml'), 'utf8')
  const lab = `${text.replace('keithley2400.yaml', join(folder, '$&'))}python: ${bridgePython(context)}`
  writeFileSync(bench.lab, lab)

  const input = JSON.stringify({ axes: [{ parameter, from: -1, to: 1, points: 3 }], measure })
  expect(await bench.fiducial('run', 'scan', '--input', input, '--approve', 'all')).toMatchObject({
    code: 0,
  })
  const { json } = await bench.fiducial('show', '1', '--json')
  expect(json.measurements.map((point) => point.values[0].value)).toEqual(values)
})

test('a value that measures is read when it is asked for, and not for a display', async (context) => {
  const hutch = bridgedHutch(context)
  const smu = {
    driver: 'pymeasure',
    class: 'Keithley2400',
    args: ['GPIB::24'],
    kwargs: {
      visa_library: `${join(checkout, 'resources/labs/pymeasure/keithley2400.yaml')}@sim`,
      read_termination: '\n',
      write_termination: '\n',
    },
    parameters: { source_voltage: { unit: 'V', limits: [-2, 2] }, current: { unit: 'A' } },
  }
  const bench = workbench({ ...hutch.keys, instruments: { smu } })

  expect((await bench.fiducial('check')).stdout).toMatch(/smu.current +not measured/)
  const { json } = await bench.fiducial('call', 'smu.read', '--json')
  expect(json.result).toEqual({ source_voltage: 0, current: 1.25e-6 })
})

test("a station's ramp is ended by Stop between steps, and its initial value is not sent", async (context) => {
  const hutch = bridgedHutch(context)
  const gate = { initial_value: 3, step: 0.01, inter_delay: 0.02, limits: [-2, 2] }
  const dac = { type: 'gates.Gates', init: { ledger: hutch.at('ledger') }, parameters: { gate } }
  hutch.put('station.yaml', JSON.stringify({ instruments: { dac } }))

  const instruments = { fridge: { driver: 'qcodes', station: hutch.at('station.yaml') } }
  const lab = await openLab({ keys: { ...hutch.keys, instruments } })
  expect((await lab.call('fridge.set', { dac_gate: 2.5 })).error).toMatch(/-2 to 2 V/)
  expect(hutch.sent()).toEqual([])

  const run = await lab.api.call({ tool: 'fridge.set', input: { dac_gate: 2 } })
  await expect.poll(() => hutch.sent().length).toBeGreaterThan(2)
  await lab.api.stop()
  await expect.poll(() => lab.outcomes(run)).toEqual(['stopped'])

  const sent = hutch.sent().map(Number)
  expect(sent.slice(0, 3)).toEqual([0.01, 0.02, 0.03])
  expect((await lab.call('fridge.read', {})).result.dac_gate).toBeCloseTo(sent.at(-1))
  expect(sent.at(-1)).toBeLessThan(2)
})
