import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import {
  resultWithUnits,
  roundedResult,
  summaryOf,
  warningOf,
} from '../../../common/presentation.ts'
import { presentationOf } from '../../../main/tasks/presentation.ts'
import { checkout } from '../../support/child-process.ts'
import { openLab, resultsIn } from '../../support/open-lab.ts'
import { workbench } from '../cli/workbench.ts'
import { makeFocusRig } from './autofocus/focus-rig.ts'

/** A run's `workflow` in a comparison, a switch, a search of a list or the look-up of a table. */
const COMPARISON =
  /\bworkflow [!=]==|[!=]== (\w+\??\.)*workflow\b|(switch |includes|has)\((\w+\??\.)*workflow\)|\[(\w+\??\.)*workflow\]/

/** These only check that the lab has a workflow which they would start, or find its earlier runs. */
const STARTERS = [
  'renderer/forms/presets.tsx',
  'renderer/runs/run-tools.tsx',
  'renderer/runs/suggestions.ts',
]

test("the console, the export and the command line compare no workflow's name", () => {
  const files = globSync('{renderer,main/export,main/cli}/**/*.{ts,tsx}', { cwd: checkout })
  const comparing = files.filter((file) =>
    COMPARISON.test(readFileSync(join(checkout, file), 'utf8')),
  )
  expect(comparing.map((file) => file.replaceAll('\\', '/')).sort()).toEqual(STARTERS)
})

test('a unit holds below its key, and a summary that lacks a value is left out', () => {
  const presentation = {
    units: { drift: { unit: 'um', tolerance: 0.01 }, humidity: '%', result: 'V' },
    summary: 'Drifted by {drift.x}',
  }
  const found = { presentation, result: { drift: { x: -0.001 }, humidity: 45.678 } }

  expect(resultWithUnits(found)).toEqual({ drift: { x: '0.00 um' }, humidity: '45.68 %' })
  expect(resultWithUnits({ presentation, result: 1.23456 })).toBe('1.235 V')
  expect(summaryOf(found)).toBe('Drifted by 0.00 um')
  expect(summaryOf({ presentation, result: { drift: null } })).toBeUndefined()
})

test('a model, which may move to a number, is given every digit that a stage can tell', () => {
  const presentation = { units: { x: { unit: 'um', tolerance: 0.01 }, energy: 'eV' } }
  const result = { x: 1234.56789, energy: 7112.35 }
  expect(roundedResult({ presentation, result })).toEqual({ x: 1234.57, energy: 7112.35 })
})

test.for([
  [{ found: true, note: 'By the way.' }, undefined],
  [{ found: false }, 'Nothing was found.'],
  [{ reliable: false, reason: 'It slipped.' }, 'It slipped.'],
  [{ confirmed: false }, 'The result is not confirmed.'],
  [{ confirmed: false, note: 'Too faint.', warning: 'It lags.' }, 'Too faint. It lags.'],
  [{ confirmed: true, warning: 'At the edge.' }, 'At the edge.'],
])('the result %j warns: %s', ([result, warning]) => {
  expect(warningOf(result)).toBe(warning)
})

test('a malformed presentation is refused before it is stored', () => {
  const workflow = { name: 'ramp', presentation: () => ({ summary: () => 'Done' }) }
  expect(() => presentationOf(workflow, {}, {})).toThrow(/The presentation of ramp.*summary/s)
})

test('the command line prints a result with its units, and --json keeps every digit', async () => {
  const { fiducial } = workbench()
  const input = '{ imager: scope, parameter: scope.z, range: [-10, 10] }'
  const { stdout } = await fiducial('run', 'autofocus', '--input', input, '--approve', 'all')
  const [, printed] = stdout.match(/^ {2}value: (-?\d+\.\d{1,3}) um$/m)
  expect(stdout).toContain(`Left scope.z at ${printed} um`)

  const { value } = (await fiducial('show', '1', '--json')).json.result
  expect(value).toBeCloseTo(Number(printed), 1)
  expect(value).not.toBe(Number(printed))
  expect(stdout).not.toContain('warning')
})

test('the command line gives a focus at the edge of the range as a warning, once', async () => {
  const { fiducial } = workbench()
  const input = '{ imager: scope, parameter: scope.z, range: [-12, -2], field: { width: 9.6 } }'
  const { stdout } = await fiducial('run', 'autofocus', '--input', input, '--approve', 'all')

  expect(stdout).toMatch(/Run 1 completed with a warning\.\n.*end of the range/)
  expect(stdout.match(/end of the range/g)).toHaveLength(1)
  expect((await fiducial('runs')).stdout).toMatch(/1 +warning/)
})

test('a model is told of a focus at the edge of the range as a warning', async () => {
  const input = { imager: 'rig', parameter: 'rig.z', range: [-10, 0] }
  const replies = [{ calls: [{ name: 'autofocus', arguments: input }] }, { text: 'Done' }]
  const lab = await openLab({ rig: makeFocusRig(), keys: { approval: { '*': 'allow' } }, replies })
  await lab.chat()
  await lab.engine.idle()

  const [told] = resultsIn(lab.model.requests[1])
  expect(told).toMatch(/^completed with a warning: .*end of the range.*\n.*"at-edge"/)
})
