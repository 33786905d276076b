import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { drivers } from '../../../instruments/drivers.ts'
import { defineAssisted } from '../../../main/assistant/assisted-workflow.ts'
import { exportRun } from '../../../main/export/export-run.ts'
import { fillNewFolder } from '../../../main/export/new-folder.ts'
import { Snapshot } from '../../../main/export/snapshot.ts'
import { done } from '../../../main/tasks/workflow.ts'
import { scriptedModel } from '../../support/model-server.ts'
import { moves, openLab, sweep } from '../../support/open-lab.ts'
import { makeRig, once, untilAborted } from '../../support/rig.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { readBack } from './read-back.ts'

const ofType = (record, wanted) => record.filter(({ type }) => type === wanted)

test('a chat has who asked and who allowed, its child run, and no key', async (context) => {
  const scan = { calls: [{ name: 'scan', arguments: sweep(2, { imager: 'rig' }) }] }
  const model = await scriptedModel([moves({ z: 40 }), scan, { text: 'All done.' }])
  const config = { ...model.config, apiKey: 'sk-hunter2' }
  const lab = await openLab({ model, keys: { models: [config], limits: { 'rig.z': [-45, 45] } } })

  const run = await lab.chat('Find the edge')
  await lab.answer({ kind: 'deny', reason: 'Too far' })
  await lab.answer('approve')
  await lab.settled(run)
  await lab.call('rig.acquire_image', {})

  const { made, record, report, csv } = await readBack(context, lab, run)

  expect(made).toMatchObject({ status: 'completed', frames: 2, measurements: 2 })
  expect(csv['measurements/run_2_scan.csv']).toHaveLength(3)
  expect(ofType(record, 'lab')).toMatchObject([{ limits: { 'rig.z': [-45, 45] } }])
  expect(ofType(record, 'run').map(({ workflow }) => workflow)).toEqual(['chat', 'scan'])
  expect(ofType(record, 'question').map(({ answer }) => answer.kind)).toEqual(['deny', 'approve'])
  expect(ofType(record, 'call')).toEqual(
    lab.store.calls.where('run < 3 ORDER BY id').map((call) => ({ type: 'call', ...call })),
  )

  const order = record.flatMap(({ seq }) => seq ?? [])
  expect(order).toEqual(order.toSorted((a, b) => a - b))
  expect(report.text).toMatch(/Goal\s*Find the edge.*Result.*All done\./s)
  expect(report.text).toMatch(/ModelSet rig.z 0 → 40 um denied.*OperatorDenied.*Too far.*Approved/s)

  for (const file of readdirSync(made.folder, { recursive: true, withFileTypes: true })) {
    if (file.isFile())
      expect(readFileSync(join(file.parentPath, file.name)).includes('hunter2')).toBe(false)
  }
})

test('a branch has what came before its checkpoint, child runs too, and no more', async (context) => {
  const scan = { calls: [{ name: 'scan', arguments: sweep(2, { imager: 'rig' }) }] }
  const replies = [scan, scan, { text: 'Twice.' }, { text: 'Once.' }]
  const lab = await openLab({ replies, keys: { approval: { '*': 'allow' } } })
  const run = await lab.settled(await lab.chat())
  const checkpoint = lab.store.checkpoints.first('run = ? AND step = 1', run.id)
  const branch = await lab.settled(await lab.api.resume({ from: checkpoint.id }))

  const { record, report } = await readBack(context, lab, branch)

  expect(ofType(record, 'run').map(({ id }) => id)).toEqual([1, 2, 4])
  expect(ofType(record, 'frame').map(({ id }) => id)).toEqual([1, 2])
  expect(ofType(record, 'message').map(({ body }) => body.text)).not.toContain('Twice.')
  expect(report.text).toContain('a branch of run 1')
})

test("a model's answer to a workflow is in the record", async (context) => {
  const looking = defineAssisted({
    name: 'look',
    description: 'Asks about one frame.',
    version: 1,
    input: z.strictObject({}),
    state: z.object({}),
    grant: () => [{ tool: 'rig.acquire_image', ranges: {} }],
    needsModel: () => true,
    title: () => 'Look',
    start: () => ({}),
    async step(_state, run) {
      const { id: frame } = await run.acquire('rig')
      const answer = z.object({ sharp: z.boolean() })
      return done(await run.consult({ instructions: 'Look.', question: 'Sharp?', frame, answer }))
    },
  })
  const replies = [{ calls: [{ name: 'answer', arguments: { sharp: true } }] }]
  const lab = await openLab({ replies, workflows: [looking], keys: { approval: { '*': 'allow' } } })
  const run = await lab.settled(await lab.api.start({ workflow: 'look', input: {} }))

  const { record } = await readBack(context, lab, run)

  expect(ofType(record, 'consultation')).toMatchObject([{ step: 0, answer: { sharp: true } }])
})

test('a run in mid-move is exported as far as it has come, and goes on', async (context) => {
  const lab = await openLab()
  once(lab.rig, 'write', untilAborted, 3)
  const run = await lab.approved('scan', sweep(4))
  await lab.sent('z=3')

  const { made, record, report } = await readBack(context, lab, run)

  expect(made).toMatchObject({ status: 'running', measurements: 2 })
  expect(ofType(record, 'call').at(-1).status).toBe('started')
  expect(report.text).toContain('Unfinished.')
  expect(lab.store.runs.get(run.id).status).toBe('running')
})

test('a snapshot sees nothing that is committed after it, and holds up no commit', async () => {
  const lab = await openLab()
  const run = await lab.api.start({ workflow: 'scan', input: sweep(3) })
  await lab.question()
  const snapshot = Snapshot.take({ database: lab.database, run: run.id, format: 'frames' })

  await lab.answer('approve')
  await expect.poll(() => lab.store.runs.get(run.id).status).toBe('completed')

  expect([...snapshot.rows(snapshot.store.measurements)]).toEqual([])
  expect([...snapshot.rows(snapshot.store.questions)]).toMatchObject([{ status: 'open' }])
  expect(() => snapshot.store.runs.update(run.id, { title: 'x' })).toThrow('readonly')
  snapshot.close()
})

test('an image that the operator gave to a call is part of its run', async () => {
  const lab = await openLab()
  await lab.call('rig.acquire_image', {})
  await lab.call('rig.acquire_image', {})
  const run = await lab.call('image.inspect', { image: 2 })

  const snapshot = Snapshot.take({ database: lab.database, run: run.id, format: 'frames' })
  expect(snapshot.frameIds).toEqual([2])
  snapshot.close()
})

test('a failed export leaves no folder, and a refused one changes nothing', async () => {
  const lab = await openLab()
  const run = await lab.call('rig.acquire_image', {})
  const parent = scratchFolder()
  const [fresh, file] = [join(parent, 'fresh'), join(parent, 'thesis.txt')]
  writeFileSync(file, 'mine')

  await expect(exportRun(lab.database, run.id, parent)).rejects.toThrow('it holds thesis.txt')
  await expect(exportRun(lab.database, run.id, file)).rejects.toThrow("can't be used as a folder")
  await expect(exportRun(lab.database, 9, fresh)).rejects.toThrow('There is no run 9.')

  lab.store.sql(`UPDATE frames SET geometry = '{'`).run()
  await expect(exportRun(lab.database, run.id, fresh)).rejects.toThrow('nothing was exported')

  expect(readdirSync(parent)).toEqual(['thesis.txt'])
  expect(readFileSync(file, 'utf8')).toBe('mine')
})

test('a folder says INCOMPLETE until it is whole, and a file put in the way is kept', async () => {
  const folder = join(scratchFolder(), 'out')
  mkdirSync(folder)

  const filling = fillNewFolder(folder, async (draft) => {
    writeFileSync(join(draft, 'report.html'), 'ours')
    expect(readdirSync(folder)).toEqual(['INCOMPLETE'])
    await expect(fillNewFolder(folder, async () => {})).rejects.toThrow('is not empty')
    writeFileSync(join(folder, 'report.html'), 'theirs')
  })

  await expect(filling).rejects.toThrow('it holds report.html')
  expect(readFileSync(join(folder, 'report.html'), 'utf8')).toBe('theirs')
  expect(existsSync(join(folder, 'INCOMPLETE'))).toBe(false)
})

test("a frame has the whole lab's settings with their units, though its run set none", async (context) => {
  const instruments = { scope: { driver: 'simulated-microscope' }, rig: { driver: 'rig' } }
  const lab = await openLab({ rig: makeRig(), drivers, keys: { instruments } })
  await lab.call('scope.set', { z: 2, exposure: 25 })
  await lab.call('rig.set', { shutter: 'closed', z: 7 })

  const run = await lab.call('scope.acquire_image', { width: 3, step: 0.3 })
  const [tiff] = (await readBack(context, lab, run)).tiff

  expect(tiff.plane).toMatchObject({ PositionZ: '2', PositionZUnit: 'µm' })
  expect(tiff.plane).toMatchObject({ ExposureTime: '25', ExposureTimeUnit: 'ms' })
  expect(tiff.resolution).toEqual([expect.closeTo(1e4 / 0.3, 3), 'CENTIMETER'])
  expect(tiff['fiducial/parameters']).toMatchObject({ 'rig.shutter': 'closed', 'rig.z (um)': '7' })
})
