import { expect, test } from 'vitest'
import { simulationLabel } from '../../common/text/simulation-label.ts'
import { NUMERICAL } from '../../main/tasks/declaration.ts'
import { presentationOf, presentationWith } from '../../main/tasks/presentation.ts'
import { workflows } from '../../main/workflows/catalogue.ts'
import { resultLines } from '../../renderer/timeline/result-lines.ts'

const known = {
  'scope.z': { id: 'scope.z', unit: 'um', tolerance: 0.001 },
  'meter.current': { id: 'meter.current', unit: 'nA', tolerance: 0 },
}
const lab = {
  parameters: Object.values(known),
  detectors: [],
  parameter: (id) => known[id],
  measurable: (id) => known[id],
  imager: () => ({ driver: { unit: 'mm', defaultField: { step: 0.002 } } }),
}

function linesOf(name, input, result) {
  const workflow = workflows.find((each) => each.name === name) ?? {}
  const run = { policy: NUMERICAL, presentation: presentationOf(workflow, input, lab) }
  const presentation = presentationWith(result, run, lab)
  return resultLines({ result, presentation }).map((line) => {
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
  expect(
    linesOf('optimize', { measure: 'meter.current', goal: 'max', parameters: {} }, best),
  ).toEqual(['best: scope.z 1.235 µm', 'value: 0.1235 nA'])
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
