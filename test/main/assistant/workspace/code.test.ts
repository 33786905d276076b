import { once } from 'node:events'
import { existsSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { startProgram, writeFiles } from '../../../support/child-process.ts'
import { scratchFolder } from '../../../support/scratch.ts'
import { MAIN } from '../../cli/workbench.ts'
import { needsLinux, needsPython, needsSandbox, openWorkspace, PYTHON, sleeper } from './support.ts'

function setVariable(name, value) {
  vi.stubEnv(name, value)
  onTestFinished(() => void vi.unstubAllEnvs())
}

function callFromShell(home, lab, tool, input) {
  const args = [MAIN, 'call', tool, '--lab', lab]
  const env = { FIDUCIAL_HOME: home }
  return startProgram(process.execPath, [...args, '--input', JSON.stringify(input)], { env })
}

describe.for(['required', 'off'])('with sandbox: %s', (sandbox) => {
  const needs = sandbox === 'off' ? needsLinux : needsSandbox
  const open = (more) => openWorkspace({ workspace: { sandbox, ...more } })

  test('gives no keys, keeps both ends of the output, and reports a failure', async (context) => {
    needs(context)
    setVariable('BEAMLINE_PASS', 'hunter2-hunter2')
    const lab = await open()

    const { output } = (await lab.sh('env')).result
    expect(output).toContain('PATH=')
    expect(output).not.toContain('hunter2')

    expect((await lab.sh('seq 100000')).result.output).toMatch(/^1\n.*left out.{8000,8002}$/s)
    expect((await lab.sh('yes')).error).toContain('printing more than 16 MiB')
    expect((await lab.sh('echo a; echo b >&2; exit 3')).error).toBe(
      'It ended with exit code 3.\na\nb',
    )
  })

  test('is the first to be killed when memory runs out', async (context) => {
    needs(context)
    const lab = await open()

    expect((await lab.sh('cat /proc/self/oom_score_adj')).result.output).toBe('1000\n')
  })

  test('its children die when it ends, at the time limit and on Stop', async (context) => {
    needs(context)
    const { command, count } = sleeper()
    const lab = await open()

    const run = await lab.api.call({
      tool: 'run_command',
      input: { command: `${command} & ${command}` },
    })
    await expect.poll(count).toBe(2)
    await lab.api.stop()
    await expect.poll(count).toBe(0)
    await expect.poll(() => lab.outcomes(run)).toEqual(['stopped'])

    expect((await lab.sh(`${command} & echo left`)).result.output).toBe('left\n')
    const hasty = await open({ timeoutMs: 300 })
    expect((await hasty.sh(`trap '' TERM; ${command} & ${command}`)).error).toContain('of 0.3 s')
    await expect.poll(count).toBe(0)
  })

  test('its children die when the engine is killed', async (context) => {
    needs(context)
    const { command, count } = sleeper()
    const home = scratchFolder()
    const lab = join(home, 'bench.yaml')
    writeFileSync(lab, `workspace: { sandbox: ${sandbox} }`)

    const { child } = callFromShell(home, lab, 'run_command', {
      command: `${command} & ${command}`,
    })
    await expect.poll(count, { timeout: 30_000 }).toBe(2)
    child.kill('SIGKILL')
    await expect.poll(count).toBe(0)
  })
})

test('the sandbox hides the home, the tokens and the lab file, even in a readable folder', async (context) => {
  needsSandbox(context)
  const top = scratchFolder()
  const lab = join(top, 'bench.yaml')
  writeFiles(top, {
    'bench.yaml': 'workspace: { readable: [.] } # found',
    'data/scan.txt': 'found',
    'home/.netrc': 'found',
    'fiducial/engines/note': 'found',
  })
  setVariable('HOME', join(top, 'home'))

  const command = `grep -rls found ${top}; touch ${top}/data/new 2>/dev/null; echo $(ls /dev)`
  const program = callFromShell(join(top, 'fiducial'), lab, 'run_command', { command })
  expect(await program.ended).toBe(0)

  expect(program.stdout).toContain('data/scan.txt')
  expect(program.stdout).not.toMatch(/bench\.yaml|netrc|engines|experiment|\.db/)
  expect(program.stdout).toContain('full null ptmx pts random shm stderr stdin stdout tty urandom')
  expect(existsSync(join(top, 'data', 'new'))).toBe(false)
})

test('the sandbox has no network', async (context) => {
  needsSandbox(context)
  needsPython(context)
  const server = createServer((_request, response) => response.end()).listen(0, '127.0.0.1')
  onTestFinished(() => void server.close())
  await once(server, 'listening')
  const code = `import socket; socket.create_connection(('127.0.0.1', ${server.address().port}))`

  const unconfined = await openWorkspace({ workspace: { sandbox: 'off' } })
  expect((await unconfined.python(code)).status).toBe('completed')
  expect((await (await openWorkspace()).python(code)).error).toContain('ConnectionRefusedError')
})

test('a frame goes in whole, and each plot comes back once', async (context) => {
  needsPython(context)
  const lab = await openWorkspace()
  const geometry = {
    unit: 'um',
    origin: { x: 1, y: 2 },
    perColumn: { x: 0.5, y: 0 },
    perRow: { x: 0, y: 0.5 },
  }
  const stage = async (dtype, ...planes) => {
    const channels = planes.map((pixels, index) => ({ name: `c${index}`, pixels }))
    const origin = {
      run: null,
      step: null,
      source: 'test',
      settings: {},
      parameters: {},
      labels: {},
    }
    const record = await lab.store.frames.stage(
      { width: 3, height: 1, dtype, geometry, channels },
      origin,
    )
    return lab.store.commit(() => lab.store.frames.insert(record)).id
  }
  const frames = [
    await stage('uint16', Uint16Array.of(1, 258, 65535)),
    await stage('float64', Float64Array.of(0.1, 2, 3), Float64Array.of(4, 5, -1e300)),
  ]
  await lab.call('workspace.write_file', { path: 'numpy.py', text: 'print("not numpy")' })

  const code = `
import json, numpy as np, matplotlib.pyplot as plt
for id in (1, 2):
    image = np.load(f'frames/{id}.npy')
    print(image.dtype, image.tolist())
print(json.load(open('frames/1.json'))['geometry']['perColumn']['x'], 'µm')
plt.figure(figsize=(1, 1)); plt.show()
plt.figure(figsize=(2, 1)); plt.savefig('mine.png')
plt.figure(figsize=(3, 1), facecolor='red')
open('broken.png', 'w').write('no picture')
`
  const { result } = await lab.python(code, { frames })
  const widths = result.pictures.map(({ path, frame }) => [path, lab.store.frames.get(frame).width])

  expect(result.output).toBe(
    'uint16 [[1, 258, 65535]]\nfloat64 [[[0.1, 2.0, 3.0]], [[4.0, 5.0, -1e+300]]]\n0.5 µm\n',
  )
  expect(Object.fromEntries(widths)).toEqual({
    'figures/1.png': 100,
    'mine.png': 200,
    'figures/2.png': 300,
  })
  expect(result.warnings).toEqual([expect.stringContaining("broken.png can't be shown")])
  expect((await lab.python('pass')).result).toEqual({ output: '' })
})

test('a traceback quotes the code, and a missing interpreter says what to do', async (context) => {
  needsPython(context)
  const lab = await openWorkspace()
  const { error } = await lab.python('a = 0\nprint(1 / a)')
  expect(error).toMatch(/last\):\n {2}File "<code>", line 2, in <module>\n {4}print\(1 \/ a\)/)

  const without = await openWorkspace({ workspace: { python: `${PYTHON}-absent` } })
  expect((await without.python('pass')).error).toContain('workspace.python in the lab file')
})
