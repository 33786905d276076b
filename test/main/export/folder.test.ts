import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { statfs } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { exportRun } from '../../../main/export/export-run.ts'
import { writeAll } from '../../../main/export/writers.ts'
import { needsPosix } from '../../support/child-process.ts'
import { openLab, sweep } from '../../support/open-lab.ts'
import { scratchFolder } from '../../support/scratch.ts'

vi.mock('node:fs/promises', async (original) => {
  const real = await original()
  return { ...real, statfs: vi.fn(real.statfs) }
})

const keys = { approval: { '*': 'allow' } }

async function labWithScan(field) {
  const lab = await openLab({ keys })
  const input = sweep(2, { imager: 'rig', field })
  return { ...lab, run: await lab.settled(await lab.api.start({ workflow: 'scan', input })) }
}

test('a disk with too little room is found out before anything is written, or taken', async () => {
  const field = { width: 50, height: 50, step: 0.1 }
  const { database, run, api, rig } = await labWithScan(field)
  const folder = scratchFolder()
  const { statfs: real } = await vi.importActual('node:fs/promises')
  const small = { blocks: 1e9, bavail: 1.5e6, bsize: 1 }
  statfs.mockImplementation(async (path) => (path.startsWith(folder) ? small : real(path)))
  onTestFinished(() => statfs.mockReset())

  await expect(writeAll({ database, run: run.id, format: 'frames' }, folder)).rejects.toThrow(
    /needs 2(\.0)? MB, and that disk has 1.5 MB free/,
  )
  expect(readdirSync(folder)).toEqual([])

  const sent = rig.ledger.length
  const input = { imager: 'rig', field, sites: [{ x: 0, y: 0 }], times: 10 }
  await expect(api.start({ workflow: 'survey', input, saveTo: { folder } })).rejects.toThrow(
    /has 1.5 MB free, and the run will need about 5/,
  )
  expect(rig.ledger).toHaveLength(sent)

  await expect(
    writeAll({ database, run: run.id, format: 'ome-tiff' }, folder),
  ).resolves.toMatchObject({ frames: 2 })
})

test('an export that is cancelled leaves no folder', async () => {
  const { database, run } = await labWithScan()
  const folder = join(scratchFolder(), 'out')
  const cancel = new AbortController()

  const exporting = exportRun(database, run.id, folder, {
    format: 'ome-zarr',
    signal: cancel.signal,
  })
  cancel.abort()

  await expect(exporting).rejects.toThrow('nothing was exported: It was cut short.')
  expect(existsSync(folder)).toBe(false)
})

test("a run's workspace is exported, without links or its copies of frames", async (context) => {
  needsPosix(context)
  const table = { path: 'tables/cells.csv', text: 'cell,area\r\n1,20.5\r\n' }
  const write = { calls: [{ name: 'workspace_write_file', arguments: table }] }
  const lab = await openLab({ keys, replies: [write, { text: 'Written.' }] })
  const run = await lab.settled(await lab.chat())

  const workspace = `${lab.database}.workspaces/run-1`
  mkdirSync(join(workspace, 'frames'))
  writeFileSync(join(workspace, 'frames/1.npy'), '')
  symlinkSync(lab.database, join(workspace, 'link.csv'))

  for (const format of ['frames', 'ome-tiff']) {
    const { folder, report } = await lab.api.export({ run: run.id, folder: format, format })
    const copy = join(folder, 'workspace')

    expect(readdirSync(copy, { recursive: true })).toEqual(['tables', table.path])
    expect(readFileSync(join(copy, table.path), 'utf8')).toBe(table.text)
    expect(readFileSync(report, 'utf8')).toContain('own files: tables/cells.csv.')
  }
})
