import * as fs from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { backUp } from '../../main/export/backup.ts'
import { workbench } from '../main/cli/workbench.ts'
import { openLab, sweep } from '../support/open-lab.ts'
import { scratchFolder } from '../support/scratch.ts'

const DAMAGE = {
  'has one byte changed': [
    (file) => fs.writeFileSync(file, fs.readFileSync(file).fill(0xa5, 77, 78)),
    /Frame 3 is damaged: its pixels in \S+\.pixels fail their checksum/,
  ],
  'is cut short': [
    (file) => fs.truncateSync(file, fs.statSync(file).size - 1),
    /Frame 3 is damaged: \S+\.pixels is cut short/,
  ],
  'is missing': [fs.rmSync, /Frame 3 is missing: there is no \S+\.pixels/],
}

/** A lab whose frames 1 and 2 are in one file, and frame 3, of the same scan, in another. */
async function labWith(damage, options = {}) {
  const first = await openLab(options)
  const run = await first.approved('scan', sweep(3, { imager: 'rig' }))
  const leave = first.store.onCommit(() => {
    if (first.store.measurements.where('true').length < 2) return
    leave()
    first.engine.tasks.halting.pause(run.id)
  })
  await first.settled(run)

  const second = await first.reopen()
  expect(await second.resume(run)).toMatchObject({ status: 'completed' })
  const [{ file }] = second.store.frames.planesOf(3)
  await second.engine.close()

  damage(join(`${second.database}.frames`, file))
  return second.reopen()
}

test.for(Object.keys(DAMAGE))(
  'a frame whose file %s is named by a tool, an export and a backup, which have the others',
  async (kind) => {
    const [damage, message] = DAMAGE[kind]
    const lab = await labWith(damage)
    const damaged = [{ frame: 3, reason: expect.stringMatching(message) }]

    expect((await lab.call('image.inspect', { image: 3 })).error).toMatch(message)
    expect((await lab.call('image.inspect', { image: 2 })).error).toBeNull()

    const folder = scratchFolder()
    const textOf = (name) => fs.readFileSync(join(folder, name), 'utf8')
    expect(await lab.api.export({ run: 1, folder })).toMatchObject({ frames: 2, damaged })
    expect(fs.readdirSync(join(folder, 'frames'))).toHaveLength(2)
    expect(textOf('frames.csv')).toMatch(message)
    expect(textOf('report.html')).toMatch(message)

    const made = await backUp(lab.database, join(scratchFolder(), 'copy.db'))
    expect(made.damaged).toEqual(damaged)
    const copy = await openLab({ database: made.database })
    expect(await copy.store.frames.load(2)).toEqual(await lab.store.frames.load(2))
  },
)

test('the commands keep what is whole, name the rest, and exit with 1', async () => {
  const [damage, message] = DAMAGE['has one byte changed']
  const { database } = await labWith(damage)
  const { fiducial } = workbench()

  const ended = await Promise.all([
    fiducial('export', '1', '--db', database, '--out', 'home', '--json'),
    fiducial('backup', '--db', database, '--out', 'copy.db', '--json'),
  ])
  for (const { code, stderr, json } of ended) {
    expect({ code, damaged: json.damaged }).toMatchObject({ code: 1, damaged: [{ frame: 3 }] })
    expect(stderr).toMatch(message)
  }
})

test('a conversation goes on without a damaged picture, and the model is told', async () => {
  const lab = await labWith(fs.rmSync, { replies: [{ text: 'Seen' }] })
  const input = { message: 'Compare them', frames: [2, 3] }
  const run = await lab.settled(await lab.api.start({ workflow: 'chat', input }))

  expect(run).toMatchObject({ status: 'completed', error: null })
  const request = JSON.stringify(lab.model.requests[0])
  expect(request).toContain("Frame 3 is damaged, and can't be shown")
  expect(request.match(/data:image/g)).toHaveLength(1)
})
