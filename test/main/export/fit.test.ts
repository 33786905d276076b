import { expect, test } from 'vitest'
import { hutch } from '../../support/hutch.ts'
import { bell } from '../analysis/scan-curves.ts'
import { readBack } from './read-back.ts'

test("a scan's derived signal, errors, fit and sample are in every file", async (context) => {
  const lab = await hutch({
    rates: ({ z, nth }) => ({ det: 100 * bell(z, 0.5, 3) + (nth % 2 ? 12 : 8), i0: 2 }),
  })
  const run = await lab.run('scan', {
    axes: [
      { parameter: 'rig.z', from: -5, to: 5, points: 11 },
      { parameter: 'rig.x', from: -10, to: 10, points: 11, together: true },
    ],
    repeats: 2,
    derive: { ratio: 'io-1.det / io-1.i0' },
    fit: { shape: 'peak' },
    sample: 'foil 3',
  })
  const { csv, nexus, report } = await readBack(context, lab, run)
  const firstRow = (name) => {
    const [headings, row] = csv[`measurements/run_1_${name}.csv`]
    return Object.fromEntries(
      headings.map((heading, index) => [heading, +row[index] || row[index]]),
    )
  }

  expect(firstRow('scan')).toMatchObject({
    ratio: run.result.data.ratio[0],
    'ratio error': expect.closeTo(1),
    'io-1.det error (counts)': expect.closeTo(2),
    sample: 'foil 3',
  })
  expect(firstRow('fit')).toMatchObject({
    reliable: 'true',
    'centre (um)': expect.closeTo(0.5, 6),
    'centre error (um)': run.result.fit.centreError,
    'fwhm (um)': expect.closeTo(3, 6),
  })
  expect(firstRow('fitted_curve')).toMatchObject({ 'rig.z (um)': -5, ratio: expect.closeTo(5, 1) })

  expect(nexus.entry).toMatchObject({
    '@default': 'run_1_scan',
    sample: { name: { value: 'foil 3' } },
    run_1_scan: {
      '@signal': 'ratio',
      '@axes': ['rig_z'],
      ratio_errors: { value: run.result.errors.ratio },
    },
    run_1_fit: { centre: { '@units': 'um', value: [run.result.fit.centre] } },
  })

  expect(report.text).toMatch(/Sample\s*foil 3/)
  expect(report.text).toContain('bars are standard errors · Peak at 0.5 µm, FWHM 3 µm')
  expect(report.attributes.filter((each) => each === 'class=curve fit')).toHaveLength(1)
})
