import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { checkout, startProgram } from '../../support/child-process.ts'
import { workbench } from '../cli/workbench.ts'

/** A copy of the example, far from any installed package. */
function example(files = {}) {
  const bench = workbench()
  cpSync(join(checkout, 'resources/labs/own-code'), bench.folder, { recursive: true })
  for (const [name, text] of Object.entries(files)) writeFileSync(join(bench.folder, name), text)
  return bench
}

/** Starts a script with the built package linked in, as `npm link` would. */
function startScript({ folder, env }, script) {
  mkdirSync(join(folder, 'node_modules'))
  symlinkSync(checkout, join(folder, 'node_modules/fiducial'), 'junction')
  return startProgram(process.execPath, [script], { cwd: folder, env })
}

const runScript = (bench, script) => bench.finish(startScript(bench, script))

test("the example's workflow waits for approval, and then runs on its driver", async () => {
  const { fiducial } = example()
  expect((await fiducial('run', 'ramp', '--input', '{ to: 320, steps: 2 }')).code).toBe(3)

  const { json } = await fiducial('resume', '--approve', 'all', '--json')
  expect(json).toMatchObject({ status: 'completed', result: { points: 3 } })
})

test("the example's recorder hears of a command's run before the command exits", async () => {
  const { fiducial, folder } = example()
  await fiducial('call', 'heater.read')

  expect(readFileSync(join(folder, 'timesheet.log'), 'utf8')).toMatch(
    /^\S+Z invoke_workflow call: completed after [\d.]+ s\n$/,
  )
})

test("the example's retriever answers a search of the documents", async () => {
  const search = ['call', 'documents.search', '--input', '{ query: Why does it overshoot? }']
  const { json } = await example().fiducial(...search, '--json')
  expect(json.result).toMatchObject({ hits: [{ cite: 'logbook.json, “2026-04-17”' }] })
})

test("the lab's limits bind a user's workflow, and built-in ones run on a user's driver", async () => {
  const { fiducial } = example()
  const tooHot = await fiducial('run', 'ramp', '--input', '{ to: 360, steps: 2 }')
  expect(tooHot.stderr).toContain('heater.temperature: 360 K is outside the limits 280 to 350 K')

  const axes = [{ parameter: 'heater.temperature', from: 296, to: 298, points: 3 }]
  const input = JSON.stringify({
    axes,
    measure: { tool: 'celsius', input: { kelvin: 1 }, path: 'celsius' },
  })
  const { json } = await fiducial('run', 'scan', '--input', input, '--approve', 'all', '--json')
  expect(json.result).toMatchObject({ points: 3 })
})

test("a user's driver that loses contact leaves its call in doubt", async () => {
  const { fiducial } = example({
    'lab.yaml': 'instruments: { pump: { driver: ./pump.js } }',
    'pump.js': `
      import { ContactLost, defineDriver, z } from 'fiducial'
      const run = async () => { throw new ContactLost('No reply.') }
      const tools = [{ name: 'dose', description: 'Doses', input: z.object({}), run }]
      const connect = async () => ({ description: 'A pump', parameters: {}, tools })
      export default defineDriver({ options: z.object({}), connect })`,
  })
  expect((await fiducial('call', 'pump.dose', '--json')).json.outcome).toBe('in-doubt')
})

test.each([
  ['is missing', undefined, /line 1: There is no file .*mine\.ts/],
  ['does not parse', 'export default {', /mine\.ts doesn't load/],
  ['has no default export', 'export const a = 1', /export default defineTool/],
  ['lacks a member', "export default { name: 'a' }", /has no `description`/],
  [
    'takes a name that is in use',
    "import tool from './celsius.ts'\nexport default { ...tool, name: 'scan' }",
    /"scan" is taken/,
  ],
])('a module that %s keeps the lab from loading', async (_name, text, message) => {
  const files = { 'lab.yaml': 'tools: [./mine.ts]', ...(text && { 'mine.ts': text }) }
  const { code, stderr } = await example(files).fiducial('check')
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)])
})

test("the example's script runs a workflow, hears of each step, and ends by itself", async () => {
  const { code, stdout, stderr } = await runScript(example(), 'script.ts')
  const steps = [0, 1, 2, 3].flatMap((n) => [`ramp: step ${n} begins`, `ramp: step ${n} is done`])

  expect({ code, stderr }).toEqual({ code: 0, stderr: '' })
  expect(stdout.split('\n').slice(0, 11)).toEqual([
    ...steps,
    '300 K: 9215 ohm',
    '310 K: 6026 ohm',
    '320 K: 4047 ohm',
  ])
  expect(stdout).toContain('celsius: 46.85')
})

test('a script joins the running app, reads a frame, is told of errors, and leaves it running', async () => {
  const bench = workbench()
  const { api } = await bench.serve()
  writeFileSync(
    join(bench.folder, 'script.mjs'),
    `import { openLab } from 'fiducial'
    const lab = await openLab()
    const errors = []
    lab.subscribe({ onError: ({ run }) => errors.push(run.error) })

    const { frame } = await lab.call('scope.acquire_image', { width: 2, height: 1, step: 0.1 })
    const { channels } = await lab.frame(frame)
    const thrown = await lab.call('scope.set', { z: 99 }).catch((error) => error.message)

    const axes = [{ parameter: 'scope.z', from: 0, to: 1, points: 2 }]
    const waiting = await lab.run('scan', { axes, measure: 'scope.x' })
    const resumed = await lab.resume(waiting.id, { answer: () => ({ kind: 'approve' }) })

    const sizes = channels.map(({ pixels }) => pixels.length)
    console.log(JSON.stringify({ sizes, thrown, errors, statuses: [waiting.status, resumed.status] }))
    await lab.close()`,
  )

  const refusal = expect.stringContaining('outside the limits')
  expect(JSON.parse((await runScript(bench, 'script.mjs')).stdout)).toEqual({
    sizes: [200, 200],
    thrown: refusal,
    errors: [refusal],
    statuses: ['waiting', 'completed'],
  })
  expect((await api.overview()).runs).toHaveLength(3)
})

/** A lab whose driver notes each write in a file. Its stage takes a minute, after `onMove`. */
function withShutter({ onMove = '', onShut = '', lab = '', files = {} }) {
  const bench = example({
    'lab.yaml': `instruments: { rig: { driver: ./rig.mjs } }\nsafeState: { rig.shutter: 0 }\n${lab}`,
    'rig.mjs': `
      import { appendFileSync } from 'node:fs'
      import { setTimeout as sleep } from 'node:timers/promises'
      import { z } from 'fiducial'
      const values = { z: 0, shutter: 1, beam: 20 }
      const parameter = (name, act) => ({
        kind: 'number', description: name, unit: '',
        read: async () => ({ value: values[name], at: Date.now(), quality: 'good' }),
        async write(to, { signal }) {
          await act(signal)
          values[name] = to
          appendFileSync('ledger', name + '=' + to)
        },
      })
      const move = (signal) => { console.error('Moving'); ${onMove}; return sleep(60000, 0, { signal }) }
      const shut = () => { ${onShut}; return sleep(300) }
      const parameters = { z: parameter('z', move), shutter: parameter('shutter', shut), beam: parameter('beam') }
      const connect = async () => ({ description: 'A rig', parameters, stop: async () => {} })
      export default { options: z.object({}), connect }`,
    ...files,
  })
  return { ...bench, ledger: () => readFileSync(join(bench.folder, 'ledger'), 'utf8') }
}

// On Windows, a signal sent to another process just kills it.
const testWithCtrlC = test.skipIf(process.platform === 'win32')

const SCAN = { axes: [{ parameter: 'rig.z', from: 1, to: 2, points: 2 }], measure: 'rig.beam' }
const RUN_SCAN = ['run', 'scan', '--input', JSON.stringify(SCAN), '--approve', 'all']

test("an error in a driver's timer is a Stop, and not a crash with the shutter open", async () => {
  const bench = withShutter({ onMove: "setTimeout(() => { throw new Error('Oops') })" })
  const { code, stderr } = await bench.fiducial(...RUN_SCAN)

  expect(stderr).toContain('Oops')
  expect(code).not.toBe(0)
  expect(bench.ledger()).toBe('shutter=0')
})

testWithCtrlC('a held command says why and what failed, and Ctrl-C ends it', async () => {
  const bench = withShutter({
    onMove: 'values.beam = 0',
    onShut: "throw new Error('Stuck.')",
    lab: 'interlocks: [{ parameter: rig.beam, within: [10, 50] }]',
  })
  const program = bench.start(RUN_SCAN)
  await expect.poll(() => program.stderr).toMatch(/rig.beam read 0.*Held until/)
  await expect.poll(() => program.stderr).toContain('rig.shutter was not reached: Stuck.')

  program.child.kill('SIGINT')
  expect(await program.ended).toBe(4)
  expect(program.stderr).toMatch(/stopped.*The lab is not safe/s)
})

testWithCtrlC('a script outlives a hook that rejects, and Ctrl-C makes its lab safe', async () => {
  const script = `import { openLab } from 'fiducial'
    const lab = await openLab({ lab: 'lab.yaml' })
    lab.subscribe({ onStepStart: () => Promise.reject(new Error('No mail today.')) })
    for (;;) await lab.run('scan', ${JSON.stringify(SCAN)}, { approve: 'all' })`
  const bench = withShutter({ files: { 'script.mjs': script } })
  const program = startScript(bench, 'script.mjs')
  await expect.poll(() => program.stderr).toContain('Moving')
  await expect.poll(() => program.stderr).toContain('A hook failed: No mail today.')

  program.child.kill('SIGINT')
  expect(await program.ended).toBe(130)
  expect(bench.ledger()).toBe('shutter=0')
})
