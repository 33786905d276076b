import { readdirSync, readFileSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { beforeEach, describe, expect, test } from 'vitest'
import { isSuitable } from '../../bin/find-node.js'
import { needsPosix, runProgram, startProgram, writeFiles } from '../support/child-process.ts'
import { scratchFolder } from '../support/scratch.ts'
import { AS_NODE_20, installedPackage, smallClone } from './probe.ts'

const bin = () => join(installedPackage(), 'bin/fiducial.js')

/** A machine with an old Node, an empty cache, and a micromamba that "installs" this Node. */
function oldMachine({ ending = '' } = {}) {
  const home = scratchFolder()
  writeFiles(home, {
    'tools/micromamba': `#!/bin/sh
      [ "$1" = create ] || exit 0
      PATH=/usr/bin:/bin
      while [ "$1" != --prefix ]; do shift; done
      echo installing | tee -a "${home}/installs"
      mkdir -p "$2/bin" "$2/conda-meta"
      ln -s "${process.execPath}" "$2/bin/node"
      sleep 0.3
      echo done > "$2/conda-meta/history"
      ${ending}`,
  })

  return {
    home,
    env: { PATH: join(home, 'tools'), XDG_CACHE_HOME: home },
    installs: () => readFileSync(join(home, 'installs'), 'utf8').trim().split('\n').length,
  }
}

const runOn = ({ env }, ...args) =>
  runProgram(process.execPath, [AS_NODE_20, bin(), ...args], { env })

async function untilWaiting(program) {
  await expect.poll(() => program.stdout).toContain('"wait"')
  return program
}

const linesAfterReport = ({ stdout }) => stdout.trim().split('\n').slice(1)

test('knows which versions of Node run TypeScript', () => {
  const versions = ['20.20.2', '22.17.1', '22.18.0', '23.5.0', '23.6.0', '24.0.0', '26.1.0']
  expect(versions.filter(isSuitable)).toEqual(['22.18.0', '23.6.0', '24.0.0', '26.1.0'])
})

test('runs the command in its own process on a new enough Node', async () => {
  const program = startProgram(process.execPath, [bin(), 'exit', '3'])

  expect(await program.ended).toBe(3)
  expect(JSON.parse(program.stdout).pid).toBe(program.child.pid)
})

describe('on an old Node', () => {
  beforeEach(needsPosix)

  test('says which Node to install where there is no micromamba', async () => {
    const empty = scratchFolder()
    const { code, stdout, stderr } = await runOn({ env: { PATH: empty, XDG_CACHE_HOME: empty } })

    expect({ code, stdout }).toEqual({ code: 1, stdout: '' })
    expect(stderr).toMatch(/^Fiducial needs Node 22.18 .* Node 20.1.0. Install Node 24 .*\n$/)
  })

  test('installs Node once for launchers that start together, and keeps stdout clean', async () => {
    const machine = oldMachine()
    const results = await Promise.all([2, 3, 0].map((code) => runOn(machine, 'exit', `${code}`)))

    expect(results.map(({ code }) => code)).toEqual([2, 3, 0])
    expect(results.map(({ stdout }) => JSON.parse(stdout).args[0])).toEqual([
      'exit',
      'exit',
      'exit',
    ])
    expect(machine.installs()).toBe(1)
  })

  test('replaces half an installation, whose launcher died holding the lock', async () => {
    const machine = oldMachine()
    const dead = startProgram(process.execPath, ['--version'])
    await dead.ended
    writeFiles(machine.home, {
      'fiducial/node-24/bin/node': '#!/bin/sh\necho half',
      'fiducial/node-24.lock': `${dead.child.pid}`,
    })

    expect((await runOn(machine, 'exit', '3')).code).toBe(3)
    expect(machine.installs()).toBe(1)
  })

  test('keeps nothing of a failed installation', async () => {
    const machine = oldMachine({ ending: 'exit 7' })
    const { code, stderr } = await runOn(machine)

    expect(code).toBe(1)
    expect(stderr).toMatch(/`micromamba create .*` ended with exit code 7/)
    expect(readdirSync(join(machine.home, 'fiducial'))).toEqual([])
  })

  const startWaiting = () =>
    untilWaiting(
      startProgram(process.execPath, [AS_NODE_20, bin(), 'wait'], {
        env: oldMachine().env,
        detached: true,
      }),
    )

  test.for([
    ['the terminal', -1],
    ['another program', 1],
  ])('one SIGINT from %s reaches the engine once', async ([, sign]) => {
    const program = await startWaiting()
    process.kill(sign * program.child.pid, 'SIGINT')

    expect(await program.ended).toBe(130)
    expect(linesAfterReport(program)).toEqual(['SIGINT', 'clean exit'])
  })

  test('the engine dies as in a crash when the launcher is killed', async () => {
    const program = await startWaiting()
    program.child.kill('SIGKILL')

    await program.ended
    expect(linesAfterReport(program)).toEqual([])
  })
})

describe('npm start', () => {
  beforeEach(needsPosix)

  const npmStart = (clone, args, options) =>
    startProgram('npm', ['start', '--silent', '--prefix', clone, '--', ...args], options)

  test("passes on arguments and the exit code, in the caller's folder", async () => {
    const cwd = realpathSync(scratchFolder())
    const program = npmStart(smallClone(), ['exit', '3', '--lab', 'my lab.yaml'], { cwd })

    expect(await program.ended).toBe(3)
    expect(JSON.parse(program.stdout)).toMatchObject({
      args: ['exit', '3', '--lab', 'my lab.yaml'],
      cwd,
    })
  })

  // bash gives way to the script that it runs, and Debian's sh doesn't.
  describe.for(['sh', 'bash'])('through %s', (shell) => {
    test.for([
      ['Ctrl-C reaches the engine once', -1, 'SIGINT', ['SIGINT', 'clean exit']],
      ['ending npm ends the engine', 1, 'SIGTERM', ['SIGTERM', 'clean exit']],
      ['killing npm kills the engine', 1, 'SIGKILL', []],
    ])('%s', async ([, sign, signal, lines]) => {
      const options = { env: { npm_config_script_shell: shell }, detached: true }
      const program = await untilWaiting(npmStart(smallClone(), ['wait'], options))
      process.kill(sign * program.child.pid, signal)

      await program.ended
      expect(linesAfterReport(program)).toEqual(lines)
    })

    test('a terminal that closes leaves the engine running', async () => {
      const options = { env: { npm_config_script_shell: shell }, detached: true }
      const program = await untilWaiting(npmStart(smallClone(), ['wait'], options))
      process.kill(-program.child.pid, 'SIGHUP')
      await sleep(500)

      process.kill(JSON.parse(program.stdout).pid, 'SIGINT')
      await program.ended
      expect(linesAfterReport(program)).toEqual(['SIGINT', 'clean exit'])
    })
  })
})
