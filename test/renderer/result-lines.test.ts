import { expect, test } from 'vitest'
import { simulationLabel } from '../../common/text/simulation-label.ts'
import { resultLines } from '../../renderer/timeline/result-lines.ts'

const z = { id: 'scope.z', kind: 'number', unit: 'um', tolerance: 0.001 }
const current = { id: 'meter.current', kind: 'number', unit: 'nA', tolerance: 0 }
const imager = { unit: 'mm', defaultField: { step: 0.002 } }
const instruments = [{ name: 'scope', parameters: [z, current], imager }]

function linesOf(workflow, input, result) {
  return resultLines({ workflow, input, result }, { instruments }).map((line) => {
    return line.join(': ').replaceAll('\u00a0', ' ')
  })
}

test('a result has the units of what its input names, and the digits that mean something', () => {
  const focused = { value: 3.9123456, x: 112.3456789, y: -0.00001, acquisitions: 12345 }
  expect(linesOf('autofocus', { imager: 'scope', parameter: 'scope.z' }, focused)).toEqual([
    'value: 3.912 µm',
    'x: 112.3457 mm',
    'y: 0.0000 mm',
    'acquisitions: 12345',
  ])

  const best = { best: { 'scope.z': 1.23456 }, value: 0.123456 }
  expect(linesOf('optimize', { measure: 'meter.current' }, best)).toEqual([
    'best: scope.z 1.235 µm',
    'value: 0.1235 nA',
  ])
  expect(linesOf('roi-search', {}, { coverage: 0.9999 })).toEqual(['coverage: 99%'])
  expect(linesOf('own', { imager: 'scope' }, { x: 7112.25 })).toEqual(['x: 7112.25'])
})

test('a lab is called simulated only if all of it is', () => {
  const [real, made] = [
    { name: 'stage', simulated: false },
    { name: 'scope', simulated: true },
  ]
  expect([[], [real], [made], [real, made]].map(simulationLabel)).toEqual([
    undefined,
    undefined,
    'Simulated',
    'Real, except scope',
  ])
})
