import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { openLab, sweep } from '../../support/open-lab.ts'
import { once, untilAborted } from '../../support/rig.ts'

const IMAGES = sweep(3, { imager: 'rig' })

async function openSavingLab() {
  const lab = await openLab({ keys: { approval: { '*': 'allow' } } })
  const folderOf = (name) => join(dirname(lab.database), 'exports', name)
  const start = (input, saveTo, queue = false) => {
    return lab.api.start({ workflow: 'scan', input, saveTo, queue })
  }
  return { ...lab, folderOf, start }
}

async function saved({ api }, { id }) {
  const outcome = async () => (await api.saving({ run: id })).saved
  return vi.waitUntil(outcome, { timeout: 30_000, interval: 10 })
}

const planesIn = (folder) =>
  readFileSync(join(folder, 'planes.csv'), 'utf8').trim().split('\n').length - 1

test('queued runs are saved as they end, each in the format that suits it or was asked for', async () => {
  const lab = await openSavingLab()
  await lab.api.queue.hold()
  const runs = [
    await lab.start(IMAGES, { folder: 'a' }, true),
    await lab.start(IMAGES, { folder: 'b', format: 'ome-zarr' }, true),
    await lab.start(sweep(2), { folder: 'c' }, true),
  ]
  await lab.api.cancel({ run: (await lab.start(IMAGES, { folder: 'd' }, true)).id })
  await expect(lab.start(IMAGES, { folder: 'a/inner' })).rejects.toThrow('Run 1 will be saved to')

  await lab.api.queue.start()
  for (const run of runs) expect(await saved(lab, run)).toMatchObject({ problem: null })

  expect(readdirSync(lab.folderOf(''))).toEqual(['a', 'b', 'c'])
  expect(readdirSync(lab.folderOf('a/stacks'))).toEqual(['rig.ome.tif'])
  expect(readdirSync(lab.folderOf('b/stacks'))).toEqual(['rig.ome.zarr'])
  expect(readdirSync(lab.folderOf('c/measurements'))).toEqual(['run_3_scan.csv'])
  expect(lab.store.messages.first('run = 1').body.text).toBe(`Saved to ${lab.folderOf('a')}.`)
})

test('a folder that is taken or is no folder is refused before there is a run', async () => {
  const lab = await openSavingLab()

  await expect(lab.start(IMAGES, { folder: dirname(lab.database) })).rejects.toThrow('is not empty')
  await expect(lab.start(IMAGES, { folder: join(lab.database, 'out') })).rejects.toThrow(
    "can't be used as a folder",
  )
  await expect(lab.start({ axes: [] }, { folder: 'free' })).rejects.toThrow('axes')

  expect(lab.store.runs.where('true')).toEqual([])
  expect(lab.rig.ledger).toEqual([])
  expect(existsSync(lab.folderOf('free'))).toBe(false)
})

test('a run that is stopped is saved once it has been resumed, after a restart', async () => {
  const lab = await openSavingLab()
  once(lab.rig, 'write', untilAborted, 2)
  const run = await lab.start(IMAGES, { folder: 'night' })
  await lab.sent('z=2')

  const later = await lab.reopen()
  expect(existsSync(lab.folderOf('night'))).toBe(false)
  await later.resume(run)

  await saved(later, run)
  expect(planesIn(lab.folderOf('night'))).toBe(3)
})

test('a failed run is saved, and when it ends again that export is kept beside the last', async () => {
  const lab = await openSavingLab()
  once(lab.rig, 'expose', () => Promise.reject(new Error('No light')), 3)
  const run = await lab.start(IMAGES, { folder: 'twice' })
  await saved(lab, run)
  writeFileSync(lab.folderOf('twice/notes.txt'), 'mine')

  expect(await lab.resume(run)).toMatchObject({ status: 'completed' })
  await saved(lab, run)

  expect(planesIn(lab.folderOf('twice'))).toBe(3)
  expect(planesIn(lab.folderOf('twice-earlier'))).toBe(2)
  expect(readFileSync(lab.folderOf('twice-earlier/notes.txt'), 'utf8')).toBe('mine')
})

test('an export that a crash cut short is begun again by the next start', async () => {
  const lab = await openSavingLab()
  const run = await lab.settled(await lab.start(IMAGES))
  const folder = lab.folderOf('cut')
  mkdirSync(join(folder, 'INCOMPLETE/stacks'), { recursive: true })
  lab.store
    .sql('INSERT INTO destinations (run, folder, begun) VALUES (?, ?, 1)')
    .run(run.id, folder)

  await saved(await lab.reopen(), run)

  expect(readdirSync(folder)).not.toContain('INCOMPLETE')
  expect(planesIn(folder)).toBe(3)
})
