import { expect, test } from 'vitest'
import { fromLibraryFields, toLibraryFields } from '../../renderer/setup/libraries.ts'
import { firstPicks, NO_RULE, optionsWith, ruleEdits } from '../../renderer/setup/picks.ts'

const EMPTY = { limits: [], safeState: [] }

const parameter = (name, more = {}) => ({
  id: `it.${name}`,
  name,
  kind: 'number',
  writable: true,
  ...more,
})
const offer = (option, name, parts = []) => ({ option, name, description: '', parts })
const found = (parameters, offers, detectors = []) => ({
  instrument: { parameters, detectors },
  offers,
})

test('a new shutter is closed in the safe state, but only where a word says which way that is', () => {
  const choice = (name, choices) => parameter(name, { kind: 'choice', choices })
  const parameters = [
    choice('LED Shutter', ['Open', 'Closed']),
    choice('autoshutter', ['on', 'closed']),
    parameter('fast_shutter'),
  ]
  const findings = found(parameters, [])
  const edits = (isNew) => ruleEdits(findings, firstPicks(findings, {}, EMPTY, isNew), EMPTY)

  expect(edits(true)).toEqual([
    { action: 'add', section: 'safeState', name: 'it.LED Shutter', value: 'Closed' },
  ])
  expect(edits(false)).toEqual([])
})

test('a device that is left out takes its limits and tunings with it, and no other', () => {
  const offers = [offer('devices', 'slit', ['slit_gap']), offer('devices', 'theta', ['theta'])]
  const findings = found([parameter('slit_gap'), parameter('theta')], offers)
  const options = { module: 'm', parameters: { slit_gap: { settleMs: 5 }, theta: { wraps: 360 } } }
  const limits = ['it.slit_gap', 'it.theta'].map((name) => ({ name, value: [0, 1] }))
  const sections = { ...EMPTY, limits }
  const picks = firstPicks(findings, options, sections, false)
  expect([optionsWith(options, findings, picks), ruleEdits(findings, picks, sections)]).toEqual([
    options,
    [],
  ])

  const fewer = { ...picks, chosen: new Set([offers[1]]) }
  expect(optionsWith(options, findings, fewer)).toEqual({
    module: 'm',
    devices: ['theta'],
    parameters: { theta: { wraps: 360 } },
  })
  expect(ruleEdits(findings, fewer, sections)).toEqual([
    { action: 'remove', section: 'limits', name: 'it.slit_gap' },
  ])
})

test('a property keeps its name, and a new one gets a name that is free', () => {
  const wanted = ['Cam.Gain', 'Cam.Objective', 'A.Power (%)', 'B.Power (%)', 'Cam.Readout Time']
  const offers = wanted.map((name) => offer('properties', name))
  const findings = found([parameter('Objective')], offers)
  const picks = { chosen: new Set(offers), rules: {} }

  expect(
    Object.keys(optionsWith({ properties: { g: 'Cam.Gain' } }, findings, picks).properties),
  ).toEqual(['g', 'Cam_Objective', 'A_Power', 'B_Power', 'Readout_Time'])
})

test("to give one of a class's values a unit leaves the others offered", () => {
  const offers = [
    offer('parameters', 'v', ['v']),
    offer('parameters', 'f', ['f']),
    offer('detectors', 'i', ['i']),
  ]
  const findings = found([parameter('v'), parameter('f')], offers, [{ name: 'i' }])
  const picks = {
    ...firstPicks(findings, {}, EMPTY, true),
    rules: { v: { ...NO_RULE, unit: 'V' } },
  }

  expect(optionsWith({}, findings, picks)).toEqual({
    parameters: { v: { unit: 'V' }, f: {} },
    detectors: { i: {} },
  })
})

test.each([[['GPIB::24']], [['COM3', 9600]], [[24, 'a']]])(
  'the arguments %j come back from the form as they were',
  (args) => {
    const connection = { options: { class: 'K', args }, python: null }
    expect(fromLibraryFields(toLibraryFields(connection))).toEqual(connection)
  },
)
