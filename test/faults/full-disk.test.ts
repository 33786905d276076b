import { execFileSync } from 'node:child_process'
import { once as onceEvent } from 'node:events'
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { expect, onTestFinished, test, vi } from 'vitest'
import { follow } from '../../main/cli/follow/follow.ts'
import { clientFor } from '../../main/server/reach.ts'
import { needsSandbox } from '../main/assistant/workspace/support.ts'
import { workbench } from '../main/cli/workbench.ts'
import { flowFile, scanTask } from '../support/flows.ts'
import { scriptedModel } from '../support/model-server.ts'
import { moves, openLab, resultsIn, sweep } from '../support/open-lab.ts'
import { peer } from '../support/peers.ts'
import { once } from '../support/rig.ts'
import { expectRefusal, startWithMounts } from './support.ts'

/** Has the kernel refuse this process every write to a file, until `free`. */
function ownDisk(context) {
  const prlimit = peer(context, 'prlimit')
  const limit = (bytes) => execFileSync(prlimit, [`--pid=${process.pid}`, `--fsize=${bytes}:`])
  onTestFinished(() => void limit('unlimited'))

  return { fill: () => limit(0), free: () => limit('unlimited') }
}

/** What an operator does next: approve, have a call in doubt made again, or resume. */
async function attend(lab, { id }) {
  const [question] = lab.store.questions.open()
  const { status } = lab.store.runs.get(id)

  if (status === 'failed') await lab.api.resume({ run: id })
  else if (question) await lab.answer(question.body.kind === 'in-doubt' ? 'retry' : 'approve')
  return status
}

/** Runs a job whose disk fills after so many commits. Gives nothing if it ends with fewer. */
async function withOutage(disk, job, model, commits) {
  const lab = await openLab({ model })
  const failed = vi.spyOn(lab.store, 'onFailure')
  const run = await lab.api.start(job)
  const started = () => lab.store.calls.where(`effect = 'act' AND startedAt NOT NULL ORDER BY id`)

  let left = commits
  lab.store.onCommit(() => --left === 0 && disk.fill())

  // The operator's own requests fail too, and are made again.
  const isOver = async () => (await attend(lab, run).catch(() => '')) === 'completed'
  await expect.poll(async () => failed.mock.calls.length > 2 || isOver()).toBe(true)
  expect(lab.rig.ledger.length, 'sent unrecorded').toBeLessThanOrEqual(started().length)

  disk.free()
  await expect.poll(isOver).toBe(true)
  return left <= 0 && { ...lab, started: started() }
}

/** Asks for the moves that haven't succeeded yet. */
function persistent(body) {
  const made = resultsIn(body).filter((result) => result.startsWith('succeeded'))
  return made.length < 2 ? moves(...[{ z: 1 }, { z: 2 }].slice(made.length)) : { text: 'Done' }
}

const JOBS = {
  scan: {
    input: () => sweep(2, { imager: 'rig' }),
    acts: ['z=1', 'image@0,0', 'z=2', 'image@0,0'],
  },
  chat: { input: () => ({ message: 'Go' }), acts: ['z=1', 'z=2'] },
  flow: { input: () => ({ file: flowFile({ tasks: [scanTask('a')] }) }), acts: ['z=1', 'z=2'] },
}

test.for(Object.keys(JOBS))(
  'a %s whose disk fills at any commit goes on once there is room, and repeats nothing unasked',
  async (workflow, context) => {
    const disk = ownDisk(context)
    const { input, acts } = JOBS[workflow]
    const job = { workflow, input: input() }
    const model = await scriptedModel(persistent)

    for (let commits = 1; ; commits++) {
      const lab = await withOutage(disk, job, model, commits)
      if (!lab) return expect(commits).toBeGreaterThan(8)

      const unasked = lab.rig.ledger.filter((_, at) => lab.started[at].status !== 'in-doubt')
      expect(unasked, `after commit ${commits}`).toEqual(acts)
      expect(lab.store.sql('PRAGMA integrity_check').get()).toEqual({ integrity_check: 'ok' })
      await lab.engine.close()
    }
  },
)

test('a full disk sends the safe state, which is recorded once there is room', async (context) => {
  const disk = ownDisk(context)
  const posts = []
  const server = createServer(async (request, response) => {
    posts.push(...(await json(request)).text.split('\n'))
    response.end('ok')
  })
  await onceEvent(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => void server.close())

  const webhook = `http://127.0.0.1:${server.address().port}/hook`
  const lab = await openLab({ keys: { webhook, safeState: { 'rig.shutter': 'closed' } } })
  once(lab.rig, 'expose', disk.fill)
  await lab.approved('scan', sweep(2, { imager: 'rig' }))
  await expect.poll(() => posts.join()).toContain("experiment.db.frames can't be written")

  await lab.sent('shutter=closed')

  lab.rig.values.shutter = 'open'
  const stopping = lab.api.stop()
  await expect.poll(() => lab.rig.values.shutter).toBe('closed')
  expect(lab.store.runs.where(`title LIKE 'Safe state%'`)).toEqual([])

  disk.free()
  expect(await stopping).toEqual({ problems: [] })
  await expect.poll(() => lab.store.runs.where(`title LIKE 'Safe state%'`)).toHaveLength(2)

  await lab.engine.close()
  expect(lab.rig.ledger).toEqual(['z=1', 'image@0,0', 'shutter=closed', 'shutter=closed'])
  expect(posts.filter((line) => /^[^:]+: \S+ can't be written/.test(line))).toHaveLength(1)
})

test('Ctrl-C gets out of a command whose disk stays full, which has said so once', async (context) => {
  const disk = ownDisk(context)
  const lab = await openLab()
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true)
  onTestFinished(() => stderr.mockRestore())
  const warnings = () => stderr.mock.calls.filter(([text]) => text.includes('Nothing will be sent'))

  once(lab.rig, 'expose', disk.fill)
  const dose = () => lab.api.call({ tool: 'rig.dose', input: { amount: 1 } })
  const following = follow(lab.api, dose, {})
  await expect.poll(warnings).toHaveLength(1)

  process.emit('SIGINT')
  expect((await following.finally(disk.free)).run.status).toBe('interrupted')
  expect(warnings()).toHaveLength(1)
})

/** A workbench with a folder that, for a command, is a disk of so many bytes. */
function withSmallDisk(context, bytes) {
  needsSandbox(context)
  const bench = workbench({ approval: { '*': 'allow' } })
  const disk = join(bench.folder, 'small')
  mkdirSync(disk)

  const mounts = ['--size', String(bytes), '--tmpfs', disk]
  return { ...bench, disk, start: (...args) => startWithMounts(bench, mounts, args) }
}

test('a disk that is full at the start is named', async (context) => {
  const { disk, start, finish } = withSmallDisk(context, 65_536)
  const database = join(disk, 'a.db')

  const ended = await finish(start('call', 'scope.acquire_image', '--db', database))
  expectRefusal(ended, 2, database, 'Free some space')
})

test('a served lab outlives a disk that fills in mid-frame, and exports nothing by half', async (context) => {
  const bench = withSmallDisk(context, 8 * 2 ** 20)
  const program = bench.start('serve', '--db', join(bench.disk, 'a.db'))
  await expect.poll(() => program.stderr).toContain('Ctrl-C')
  const api = clientFor(program.stdout.match(/http:\S+/)[0])

  const engines = join(bench.folder, 'engines')
  const listing = readdirSync(engines).find((name) => name.endsWith('.json'))
  const { pid } = JSON.parse(readFileSync(join(engines, listing), 'utf8'))
  const disk = `/proc/${pid}/root${bench.disk}`
  const statusOf = async () => (await api.overview()).runs[0].status

  // There is room for one of the frame's two channels.
  const ballast = join(disk, 'ballast')
  writeFileSync(ballast, Buffer.alloc(6 * 2 ** 20))
  await api.call({ tool: 'scope.acquire_image', input: { width: 70, height: 70, step: 0.1 } })
  await expect.poll(statusOf).toBe('waiting')

  const { questions, frames } = await api.overview()
  expect(questions[0].text).toMatch(/a\.db\.frames can't be written: .* Free some space/)
  expect(frames).toEqual([])

  rmSync(ballast)
  await api.answer({ question: questions[0].id, answer: { kind: 'retry' } })
  await expect.poll(statusOf).toBe('completed')

  expect(() => writeFileSync(ballast, Buffer.alloc(8 * 2 ** 20))).toThrow('ENOSPC')
  const exporting = api.export({ run: 1, folder: join(bench.disk, 'out') })
  await expect(exporting).rejects.toThrow(/out: nothing was exported: it needs .* 0 B free/)
  expect(readdirSync(disk)).not.toContain('out')
})

test('a backup onto a disk that is too small says so', async (context) => {
  const { disk, start, finish } = withSmallDisk(context, 65_536)
  const { database, engine } = await openLab()
  await engine.close()

  const ended = await finish(start('backup', '--db', database, '--out', join(disk, 'copy.db')))
  expectRefusal(ended, 1, `was not backed up into ${disk}`, 'disk is full')
})
