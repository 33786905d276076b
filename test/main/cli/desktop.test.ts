import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join, resolve } from 'node:path'
import { beforeEach, expect, onTestFinished, test } from 'vitest'
import { checkout, needsPosix, startProgram, writeFiles } from '../../support/child-process.ts'
import { scratchFolder } from '../../support/scratch.ts'

const SCRIPT = `
  import { openDesktop } from '${new URL('../../../main/cli/desktop.ts', import.meta.url)}'
  await openDesktop({ lab: 'my lab.yaml' }, async () => console.log('serving'))`

/** `binary` is a script that takes the place of Electron's binary. */
function open({ binary, env }) {
  const cwd = scratchFolder()
  const script = `#!${process.execPath}\n${binary}`
  const names = ['electron', 'Electron.app/Contents/MacOS/Electron']

  writeFiles(cwd, { 'open.mjs': SCRIPT })
  if (binary) writeFiles(cwd, Object.fromEntries(names.map((name) => [name, script])))

  return startProgram(process.execPath, ['open.mjs'], {
    cwd,
    detached: true,
    env: { DISPLAY: ':0', ELECTRON_OVERRIDE_DIST_PATH: cwd, ...env },
  })
}

async function expectFallback(program, reason) {
  expect(await program.ended).toBe(0)
  expect(program.stdout).toBe('serving\n')
  expect(program.stderr.replace('Downloading Electron...\n', '')).toBe(
    `No window, because ${reason}. Serving the console for a browser.\n`,
  )
}

beforeEach(needsPosix)

test('serves instead where there is no display', async (context) => {
  context.skip(process.platform !== 'linux', 'only Linux can lack a display')
  const program = open({ binary: 'process.exit()', env: { DISPLAY: '', WAYLAND_DISPLAY: '' } })

  await expectFallback(program, 'there is no display')
})

test("serves instead when Electron's download fails, and gives its installer no key", async () => {
  const requests = []
  const mirror = createServer((request, response) => {
    requests.push(request.url)
    response.writeHead(404).end()
  }).listen(0, '127.0.0.1')
  await once(mirror, 'listening')
  onTestFinished(() => void mirror.close())

  const url = `http://127.0.0.1:${mirror.address().port}/`
  const env = { ELECTRON_MIRROR: url, npm_config_electron_mirror: url, force_no_cache: 'true' }

  // Each Node process saves its environment as it starts, and the installer is the last.
  const saved = join(scratchFolder(), 'environment.json')
  const save = `fs.writeFileSync(${JSON.stringify(saved)}, JSON.stringify(process.env))`
  const source = encodeURIComponent(`import fs from 'node:fs'; ${save}`)
  const spy = { NODE_OPTIONS: `--import=data:text/javascript,${source}`, OPENAI_API_KEY: 'sk-1' }

  const program = open({ env: { ...env, ...spy } })

  await expectFallback(program, "Electron's binary could not be downloaded")
  expect(readFileSync(saved, 'utf8')).not.toContain('OPENAI_API_KEY')
  expect(requests).toEqual([expect.stringMatching(/electron-v.*\.zip$/)])
})

test('serves instead when Electron dies at start, and gives its last words', async () => {
  const binary = 'console.error("noise\\nMissing X server"); process.exit(1)'

  await expectFallback(open({ binary }), 'Electron did not start (Missing X server)')
})

test.for([
  'FATAL:setuid_sandbox_host.cc(166)] The SUID sandbox helper binary was found, but is not configured',
  'FATAL:zygote_host_impl_linux.cc(128)] No usable sandbox!',
  'FATAL:credentials.cc(131)] Check failed: . : Permission denied (13)',
])('gives the reason and the remedy, and keeps the sandbox, after %s', async (words) => {
  const program = open({
    binary: `
      if (process.argv.includes('--no-sandbox')) process.exit(0)
      console.error('[7:0101/1:${words}\\n[8:0101/1:ERROR:file_io_posix.cc] open: No such file')
      process.kill(process.pid, 'SIGKILL')`,
  })

  expect(await program.ended).toBe(0)
  expect(program.stdout).toBe('serving\n')
  expect(program.stderr).toMatch(/namespaces, as AppArmor.*sudo chmod 4755 '\/.*\/chrome-sandbox'/)
})

test.for([
  ['console.error("[1:FATAL:x.cc] No GPU\\nnoise"); process.exit(1)', '[1:FATAL:x.cc] No GPU'],
  ['process.kill(process.pid, "SIGKILL")', 'SIGKILL'],
])('says what else ended it: %s', async ([binary, reason]) => {
  await expectFallback(open({ binary }), `Electron did not start (${reason})`)
})

test("leaves Chromium's descriptors alone, and waits for no helper that has the channel", async () => {
  const program = open({
    binary: `
      const { fd } = process.channel
      const lingers = 'setInterval(() => fs.existsSync(process.argv[1]) || process.exit(), 50)'
      require('node:child_process').spawn(process.execPath, ['-e', lingers, process.cwd()], {
        stdio: ['ignore', 'ignore', 'ignore', fd],
      })
      console.log(fd)
      process.send('started', () => process.exit(0))`,
  })

  expect(await program.ended).toBe(0)
  expect(Number(program.stdout)).toBeGreaterThan(4)
})

test('Ctrl-C is a Stop also for an app that hears nothing on the channel', async () => {
  const program = open({
    binary: `
      process.on('SIGTERM', () => process.stdout.write('stop', () => process.exit(0)))
      setTimeout(() => {}, 30_000)
      console.log('up')`,
  })
  await expect.poll(() => program.stdout).toBe('up\n')
  process.kill(-program.child.pid, 'SIGINT')

  expect(await program.ended).toBe(130)
  expect(program.stdout).toBe('up\nstop')
})

test('gives the app its lab, and passes on its message, as text, and exit code', async () => {
  const program = open({
    env: { ELECTRON_RUN_AS_NODE: '1' },
    binary: `
      console.log(JSON.stringify([...process.argv.slice(2), process.env.ELECTRON_RUN_AS_NODE]))
      console.error('A bad \\x1b[2Jlab file')
      process.send('started', () => process.exit(2))`,
  })

  expect(await program.ended).toBe(2)
  expect(program.stderr).toBe('A bad \\u001b[2Jlab file\n')
  expect(JSON.parse(program.stdout)).toEqual([resolve(checkout), '--lab=my lab.yaml', null])
})

test('ends quietly when the lab already has a window', async () => {
  const program = open({ binary: 'process.exit(0)' })

  expect(await program.ended).toBe(0)
  expect(program.stdout + program.stderr).toBe('')
})

test('turns Ctrl-C into a Stop', async () => {
  const program = open({
    binary: `
      process.on('message', (message) => process.stdout.write(message, () => process.exit(0)))
      console.log('up')`,
  })
  await expect.poll(() => program.stdout).toBe('up\n')
  process.kill(-program.child.pid, 'SIGINT')

  expect(await program.ended).toBe(130)
  expect(program.stdout).toBe('up\nstop')
})
