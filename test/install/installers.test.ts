/** What can be checked of the installers without Electron's binary. */
import { cpSync, existsSync, readFileSync, realpathSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { Validator } from '@cfworker/json-schema'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import tools from '../../installers/package-lock.json' with { type: 'json' }
import { ensureBuilt } from '../../scripts/checkout.js'
import { openShell } from '../electron/shell.ts'
import { checkout, runProgram } from '../support/child-process.ts'
import { peer } from '../support/peers.ts'
import { scratchFolder } from '../support/scratch.ts'
import { runIn } from './project.ts'

const config = parse(readFileSync(join(checkout, 'electron-builder.yml'), 'utf8'))

/** From the one package that holds it, which saves installing the other 280. */
async function builderSchema() {
  const folder = scratchFolder()
  const { version } = tools.packages['node_modules/app-builder-lib']

  const tarball = await runIn(folder, 'npm', [
    'pack',
    '--prefer-offline',
    '--silent',
    `app-builder-lib@${version}`,
  ])
  await runIn(folder, 'tar', ['-xzf', tarball.trim(), 'package/scheme.json'])
  return JSON.parse(readFileSync(join(folder, 'package/scheme.json'), 'utf8'))
}

test("the configuration fits electron-builder's schema", async () => {
  const validator = new Validator(await builderSchema(), '7', false)

  expect(validator.validate(config).errors).toEqual([])
  expect(validator.validate({ ...config, nsis: { oneClik: false } }).valid).toBe(false)
})

test('a shell in an archive takes the engine and its icon from beside the archive', async () => {
  await ensureBuilt()
  const archive = join(realpathSync(scratchFolder()), 'app.asar')
  for (const path of ['package.json', 'out/main']) {
    cpSync(join(checkout, path), join(archive, path), { recursive: true })
  }
  symlinkSync(checkout, `${archive}.unpacked`, 'junction')

  const shell = await openShell({ env: { STAND_IN_APP: archive } })
  const [{ icon }] = shell.seen('window')

  expect((await shell.api.lab()).instruments).toHaveLength(1)
  expect(icon).toBe(join(`${archive}.unpacked`, config.icon))
  expect(existsSync(icon)).toBe(true)
})

test('the workflow passes actionlint', async (context) => {
  const workflow = join(checkout, '.github/workflows/desktop.yml')

  expect(await runProgram(peer(context, 'actionlint'), [workflow])).toEqual({
    code: 0,
    stdout: '',
    stderr: '',
  })
})
