import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import manifest from '../../package.json' with { type: 'json' }
import { copyOf, smallClone } from '../bin/probe.ts'
import { needsPosix, runProgram, writeFiles } from '../support/child-process.ts'
import { scratchFolder } from '../support/scratch.ts'

const launch = (clone) => runProgram(process.execPath, [join(clone, 'bin/fiducial.js')])
const built = ({ stderr }) => stderr.match(/(?<=Building the )\w+/g) ?? []

test('builds what is missing or stale, and nothing else', async () => {
  const clone = smallClone()

  const first = await launch(clone)
  expect(built(first)).toEqual(['engine', 'console'])
  expect(JSON.parse(first.stdout).args).toEqual([])
  expect((await launch(clone)).stderr).toBe('')

  appendFileSync(join(clone, 'main/cli/main.ts'), 'console.log("edited")')
  const edited = await launch(clone)
  expect(built(edited)).toEqual(['engine'])
  expect(edited.stdout).toContain('edited')

  rmSync(join(clone, 'out'), { recursive: true })
  expect(built(await launch(clone))).toEqual(['console'])
})

test('builds once for launchers that start together', async () => {
  const clone = smallClone()
  const results = await Promise.all([launch(clone), launch(clone)])

  expect(results.map(({ code }) => code)).toEqual([0, 0])
  expect(results.flatMap(built)).toEqual(['engine', 'console'])
})

test('runs nothing after a failed build, however often it is asked', async () => {
  const clone = smallClone()
  writeFiles(clone, { 'main/broken.ts': 'const = 1' })

  for (const result of [await launch(clone), await launch(clone)]) {
    expect(result).toMatchObject({
      code: 1,
      stdout: '',
      stderr: expect.stringContaining('broken.ts'),
    })
  }
})

test('installs when packages are missing or behind the lockfile, and only then', async () => {
  const clone = copyOf(['bin', 'scripts'])
  // It must neither install in turn, nor build: this clone has no source.
  const scripts = { prepare: manifest.scripts.prepare }
  const lockVersion = async (version) => {
    const dependencies = { part: `file:part-${version}` }
    writeFiles(clone, {
      'package.json': JSON.stringify({ type: 'module', dependencies, scripts }),
      [`part-${version}/package.json`]: JSON.stringify({ name: 'part', version }),
    })
    const shell = process.platform === 'win32'
    await runProgram('npm', ['install', '--package-lock-only', '--offline'], { cwd: clone, shell })
  }
  const install = async () => {
    const script = 'import("./scripts/checkout.js").then((it) => it.ensureInstalled())'
    const { stdout, stderr } = await runProgram(process.execPath, ['-e', script], { cwd: clone })
    const part = JSON.parse(readFileSync(join(clone, 'node_modules/part/package.json'), 'utf8'))
    return { stdout, installed: stderr.includes('Installing'), version: part.version }
  }

  await lockVersion('1.0.0')
  expect(await install()).toEqual({ stdout: '', installed: true, version: '1.0.0' })
  expect(await install()).toEqual({ stdout: '', installed: false, version: '1.0.0' })

  writeFiles(clone, { 'node_modules/.in-use': '' })
  await lockVersion('2.0.0')
  expect(await install()).toEqual({ stdout: '', installed: true, version: '2.0.0' })
  expect(existsSync(join(clone, 'node_modules/.in-use'))).toBe(true)
})

test('refuses a global install from git that would leave a dead link', async (context) => {
  needsPosix(context)
  const cwd = copyOf(['bin', 'scripts'])
  const scripts = { prepare: manifest.scripts.prepare }
  writeFiles(cwd, {
    'package.json': JSON.stringify({ name: 'app', version: '1.0.0', type: 'module', scripts }),
  })

  const commit = 'git -c user.name=Test -c user.email=test@example.com commit --no-gpg-sign -m Now'
  await runProgram('sh', ['-c', `git init && git add . && ${commit}`], { cwd })

  const prefix = scratchFolder()
  const args = ['install', '--global', '--offline', '--prefix', prefix, `git+file://${cwd}`]
  const { code, stderr } = await runProgram('npm', args)

  expect(code).toBe(1)
  expect(stderr).toContain('Run `npm pack` with the same URL')
})
