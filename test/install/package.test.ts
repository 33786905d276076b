import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import spawn from 'cross-spawn'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { OWN_FAMILY, signalFamily } from '../../common/process-family.ts'
import { credentials } from '../../main/server/reach.ts'
import { toolScript } from '../../scripts/tool.js'
import { checkout, writeFiles } from '../support/child-process.ts'
import { npmInstall, runIn, terminalIn } from './project.ts'

const INSTALL_MS = 600_000

const SCRIPT = `
import { type Frame, openLab } from 'fiducial'

const lab = await openLab({ db: 'script.db' })
await lab.call('scope.acquire_image', {})
const frame: Frame = await lab.frame(1)
await lab.close()

// @ts-expect-error A width is a number, which a type that had become \`any\` wouldn't know.
const width: string = frame.width
console.log(width, frame.channels[0]?.pixels.length)
`

const scratch = fs.mkdtempSync(join(tmpdir(), 'fiducial install '))
afterAll(() => fs.rmSync(scratch, { recursive: true, force: true }), INSTALL_MS)

function emptyFolder(name) {
  fs.mkdirSync(join(scratch, name))
  return join(scratch, name)
}

const fromTarball = emptyFolder('tarball')
const fromGit = emptyFolder('git')

describe('from the tarball', () => {
  let packed = []

  beforeAll(async () => {
    // The build is packed as it stands, since other tests are running it.
    const args = ['pack', '--ignore-scripts', '--json', '--pack-destination', scratch]
    const [{ filename, files }] = JSON.parse(await runIn(checkout, 'npm', args))
    packed = files.map(({ path }) => path)

    await npmInstall(fromTarball, join(scratch, filename))
  }, INSTALL_MS)

  test('holds the build, the examples and the manual, and nothing else', () => {
    const tops = new Set(packed.map((path) => path.split('/')[0]))
    const junk = /(^|\/)\.|tsconfig|\.(test|spec)\.|\.(map|token|db|pyc)$/

    expect([...tops].sort().join(' ')).toBe(
      'CHANGELOG.md LICENSE README.md bin dist docs out package.json resources skills',
    )
    expect(packed.filter((path) => junk.test(path))).toEqual([])
  })

  test('has types that resolve without any development dependency', async () => {
    writeFiles(fromTarball, { 'typed.mts': SCRIPT })
    const options = ['--noEmit', '--strict', '--module', 'nodenext', '--types', 'node']
    const tsc = [toolScript('typescript', 'tsc'), ...options, 'typed.mts']

    expect(await runIn(fromTarball, process.execPath, tsc)).toBe('')
  })

  worksIn(fromTarball)
})

describe('from a git URL', () => {
  beforeAll(async () => {
    const repository = await commitWorkingTree()
    takeOverDependencies(fromTarball, fromGit)

    await npmInstall(fromGit, `git+${pathToFileURL(repository)}`, withPackagesAtHand())
  }, INSTALL_MS)

  worksIn(fromGit)
})

function worksIn(folder) {
  test('the command acquires an image', async () => {
    const printed = await runIn(folder, 'fiducial', ['call', 'scope.acquire_image', '--json'])

    expect(JSON.parse(printed)).toMatchObject({
      outcome: 'succeeded',
      result: { frame: 1, width: 256, height: 256 },
    })
  })

  test('the command serves the console, with all that its page names', async () => {
    const address = await serveIn(folder)
    const get = (path) => fetch(new URL(path, address), { headers: credentials(address) })

    const page = await (await get('/')).text()
    const replies = await Promise.all(page.match(/(?<=(src|href)=")[^"]+/g).map(get))
    const types = replies.map(
      (reply) => reply.ok && reply.headers.get('content-type').split(';')[0],
    )

    expect(new Set(types)).toEqual(new Set(['image/svg+xml', 'text/javascript', 'text/css']))
  })

  test('a script imports the library and acquires an image', async () => {
    writeFiles(folder, { 'script.mts': SCRIPT })

    expect(await runIn(folder, process.execPath, ['script.mts'])).toBe('256 65536\n')
  })
}

async function serveIn(folder) {
  const server = spawn('fiducial', ['serve', '--port', '0'], {
    ...terminalIn(folder),
    ...OWN_FAMILY,
  })
  const closed = new Promise((resolve) => server.on('close', resolve))
  onTestFinished(async () => {
    signalFamily(server, 'SIGKILL')
    await closed
  })

  let printed = ''
  server.stdout.on('data', (text) => (printed += text))
  await expect.poll(() => printed).toContain('Database')
  return printed.match(/http:\S+/)[0]
}

/** A repository with what a commit of the checkout would hold now. */
async function commitWorkingTree() {
  const repository = emptyFolder('repository.git')
  const git = (...args) => runIn(checkout, 'git', ['--git-dir', repository, ...args])
  const author = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com']

  await git('init', '--bare')
  await git('--work-tree=.', 'add', '--all')
  await git('--work-tree=.', ...author, 'commit', '--no-gpg-sign', '--message=Now')
  return repository
}

/** Saves unpacking the same packages again. npm still checks them against the manifest. */
function takeOverDependencies(from, to) {
  fs.renameSync(join(from, 'node_modules'), join(to, 'node_modules'))
  fs.rmSync(join(to, 'node_modules/fiducial'), { recursive: true })
}

/**
 * npm installs the development dependencies into its clone, and builds there. This hook links the
 * checkout's into the clone first, except for the one file that npm rewrites.
 */
function withPackagesAtHand() {
  writeFiles(scratch, {
    'hooks/post-checkout': `#!/bin/sh
      [ -d node_modules ] && exit
      cp -al "$PACKAGES" . && rm node_modules/.package-lock.json || rm -rf node_modules`,
  })

  return {
    PACKAGES: join(checkout, 'node_modules'),
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'core.hooksPath',
    GIT_CONFIG_VALUE_0: join(scratch, 'hooks'),
  }
}
