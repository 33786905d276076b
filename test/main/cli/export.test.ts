import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { workbench } from './workbench.ts'

const SURVEY = `{ imager: scope, field: { width: 8, height: 8, step: 1 },
  sites: [{ name: left, x: 0, y: 0 }, { name: right, x: 9, y: 0 }] }`

test('a run is exported when it ends, by whichever command ends it, and again by hand', async () => {
  const { folder, fiducial } = workbench()
  const run = (...flags) => fiducial('run', 'survey', '--input', SURVEY, ...flags)
  const stacksIn = (name) => readdirSync(join(folder, name, 'stacks'))

  const refused = await run('--export', '.', '--approve', 'all')
  expect(refused).toMatchObject({ code: 2, stderr: expect.stringContaining('is not empty') })

  expect((await run('--export', 'out')).code).toBe(3)
  expect(await fiducial('resume', '--approve', 'all', '--json')).toMatchObject({
    code: 0,
    json: { run: 1, export: { folder: expect.stringMatching(/out$/), problem: null } },
  })
  expect(stacksIn('out')).toEqual(['left.ome.tif', 'right.ome.tif'])

  const again = await fiducial('export', '1', '--out', 'again', '--format', 'ome-zarr')
  expect(again).toMatchObject({ code: 0, stdout: expect.stringMatching(/stacks +2/) })
  expect(stacksIn('again')).toEqual(['left.ome.zarr', 'right.ome.zarr'])
})
