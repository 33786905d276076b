import { setTimeout as sleep } from 'node:timers/promises'
import { beforeEach, expect, test } from 'vitest'
import { checkout, needsPosix, startProgram } from '../../support/child-process.ts'
import { hutch, RUN_SCAN } from '../server/watchdog/hutch.ts'

beforeEach(needsPosix)

test('a run that fails leaves the shutter closed, under run and under serve', async () => {
  const lab = hutch()
  lab.put('jam')
  expect((await lab.fiducial(...RUN_SCAN)).code).toBe(1)
  expect(lab.shutter()).toBe('closed')

  lab.put('shutter', 'open')
  await lab.serve()
  expect((await lab.fiducial(...RUN_SCAN)).code).toBe(1)
  expect(lab.shutter()).toBe('closed')
})

test('a safe state that is not reached is the exit code and the last word', async () => {
  const lab = hutch()
  await lab.serve()
  lab.put('jam')
  lab.put('stuck')
  const { code, json, stderr } = await lab.fiducial(...RUN_SCAN, '--json')

  const problem = 'The safe state of rig.shutter was not reached: Stuck.'
  expect({ code, unsafe: json.unsafe }).toEqual({ code: 4, unsafe: [problem] })
  expect(stderr.trim().split('\n').at(-1)).toBe(problem)

  lab.remove('stuck')
  await lab.untilClosed()
})

test('an idle engine that is told to end sends the safe state, and leaves a question open', async () => {
  const lab = hutch()
  const { program } = await lab.serve()
  expect((await lab.fiducial(...RUN_SCAN.slice(0, -2))).code).toBe(3)
  expect(lab.shutter()).toBe('open')

  program.child.kill('SIGTERM')
  expect(await program.ended).toBe(0)
  expect(lab.shutter()).toBe('closed')
  expect((await lab.fiducial('runs', '--json')).json[0].status).toBe('waiting')
})

test('an uncaught error ends an idle engine safely, and not with 0', async () => {
  const lab = hutch()
  const { program } = await lab.serve()
  lab.put('throw')

  expect(await program.ended).toBe(1)
  expect(program.stderr.match(/Error: Oops/g)).toHaveLength(1)
  expect(lab.shutter()).toBe('closed')
})

test("an error in a script's own timer ends it safely", async () => {
  const lab = hutch()
  const script = `import { openLab } from '${checkout}dist/main/index.js'
    await openLab()
    setTimeout(() => { throw new Error('Mine') })`
  const args = ['--input-type=module', '--eval', script]
  const program = startProgram(process.execPath, args, { env: lab.env })

  expect(await program.ended).toBe(1)
  expect(program.stderr).toContain('Mine')
  expect(lab.shutter()).toBe('closed')
})

test.for(['hosts', 'joins'])('a command that %s the engine outlives its terminal', async (role) => {
  const lab = hutch()
  if (role === 'joins') await lab.serve()
  const scan = await lab.midScan()
  scan.child.kill('SIGHUP')
  await sleep(300)

  lab.remove('hold')
  expect(await scan.ended).toBe(0)
  expect(lab.shutter()).toBe('open')
})

test("check says where a call may blind an interlock, and not of a simulator's", async () => {
  const instruments = { rig: { driver: './rig.mjs' }, scope: { driver: 'simulated-microscope' } }
  const interlocks = ['rig.z', 'scope.beam'].map((parameter) => ({ parameter, within: [0, 100] }))
  const { code, json } = await hutch({ instruments, interlocks }).fiducial('check', '--json')

  expect(code).toBe(0)
  expect(json.warnings).toEqual([expect.stringContaining('The interlock on rig.z shares its line')])
})
