import { execFileSync } from 'node:child_process'
import {
  linkSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { z } from 'zod'
import { inFolder } from '../../../../main/assistant/workspace/files/confined.ts'
import { defineWorkflow, done, next } from '../../../../main/tasks/workflow.ts'
import { scratchFolder } from '../../../support/scratch.ts'
import { needsLinux, openWorkspace } from './support.ts'

test("the operator's calls share one folder, which outlasts the engine", async () => {
  const lab = await openWorkspace()
  const text = '\uFEFFz,µm\r\n1,2\r\n3,4\r\n'
  const file = join(lab.folder(), 'data', 'a.csv')

  expect((await lab.call('workspace.write_file', { path: 'data\\a.csv', text })).result.file).toBe(
    file,
  )
  await lab.call('workspace.edit_file', { path: './data/a.csv', find: '2\n3', replace: '$&\n5' })
  expect(readFileSync(file, 'utf8')).toBe('\uFEFFz,µm\r\n1,$&\r\n5,4\r\n')

  const later = await lab.reopen()
  const edit = (find) =>
    later.call('workspace.edit_file', { path: 'data/a.csv', find, replace: '' })
  expect((await edit(',')).error).toContain('more than once')
  expect((await edit('nine')).error).toContain('not in the file')
  expect((await later.call('workspace.read_file', { path: 'data/a.csv' })).result).toEqual({
    text: 'z,µm\r\n1,$&\r\n5,4\r\n',
  })
  expect((await later.call('workspace.list_files', {})).result).toEqual({
    workspace: lab.folder(),
    entries: [
      { path: 'data', kind: 'folder' },
      { path: 'data/a.csv', bytes: 21 },
    ],
  })
})

test('refuses a path that leaves the workspace, on any system', async () => {
  const lab = await openWorkspace()
  const outside = scratchFolder()
  const leaving = [
    '../x',
    'a/../../x',
    '..\\x',
    join(outside, 'x'),
    '~/x',
    'C:x',
    'c:\\x',
    '\\\\?\\x',
  ]
  const odd = ['NUL', 'a/com1.txt', 'a.txt:stream', '.. /x', 'x.', 'a\0b', '.', '']

  for (const path of [...leaving, ...odd]) {
    await expect(lab.call('workspace.write_file', { path, text: 'x' }), path).rejects.toThrow(
      ': path ',
    )
  }
  expect(readdirSync(outside)).toEqual([])
})

test('follows no link, and waits on no pipe', async (context) => {
  needsLinux(context)
  const lab = await openWorkspace()
  const outside = scratchFolder()
  writeFileSync(join(outside, 'kept'), 'private')
  await lab.call('workspace.list_files', {})

  symlinkSync(outside, join(lab.folder(), 'folder'))
  symlinkSync(join(outside, 'kept'), join(lab.folder(), 'soft'))
  symlinkSync(join(outside, 'new'), join(lab.folder(), 'dangling'))
  linkSync(join(outside, 'kept'), join(lab.folder(), 'hard'))
  execFileSync('mkfifo', [join(lab.folder(), 'pipe')])

  for (const path of [
    'folder/kept',
    'folder/a/b',
    'soft',
    'dangling',
    'dangling/a',
    'hard',
    'pipe',
  ]) {
    const refusal = /is a (link|pipe or device), and not a plain/
    expect((await lab.call('workspace.read_file', { path })).error).toMatch(refusal)
    expect((await lab.call('workspace.write_file', { path, text: 'x' })).error).toMatch(refusal)
    expect((await lab.call('workspace.list_files', { path })).error).toMatch(refusal)
  }

  expect((await lab.call('workspace.list_files', {})).result.entries).toHaveLength(5)
  expect(readdirSync(outside)).toEqual(['kept'])
  expect(readFileSync(join(outside, 'kept'), 'utf8')).toBe('private')
})

test('reads a long file in pages, and refuses a huge or a binary one', async () => {
  const lab = await openWorkspace()
  const text = `a${'🔬'.repeat(10_000)}`
  const read = (path, offset) => lab.call('workspace.read_file', { path, offset })
  await lab.call('workspace.write_file', { path: 'long', text })

  const { result: first } = await read('long', 0)
  const { result: second } = await read('long', first.next)
  expect(first.text + second.text).toBe(text)
  expect(second.next).toBeUndefined()

  writeFileSync(join(lab.folder(), 'huge'), Buffer.alloc(2 ** 23 + 1, 'a'))
  writeFileSync(join(lab.folder(), 'binary'), Buffer.from([0x89, 0x50]))
  expect((await read('huge', 0)).error).toContain('limit of 8 MiB')
  expect((await read('binary', 0)).error).toContain('not UTF-8 text')
})

test("a child shares its parent's workspace, and a branch has a copy", async () => {
  const common = { description: 'Test.', version: 1, title: () => 'Test', start: () => 0 }
  const shape = { ...common, input: z.strictObject({}), state: z.number() }
  const grant = async () => [{ tool: 'workspace.write_file', ranges: {} }]
  const writer = defineWorkflow({
    ...shape,
    name: 'writer',
    grant,
    async step(_state, run) {
      await run.call('workspace.write_file', { path: 'a/log', text: 'child' })
      return done(null)
    },
  })
  const parent = defineWorkflow({
    ...shape,
    name: 'parent',
    grant: async () =>
      ['write', 'read'].map((name) => ({ tool: `workspace.${name}_file`, ranges: {} })),
    async step(state, run) {
      if (state === 0) return run.child('writer', {}).then(() => next(1))

      const { result } = await run.call('workspace.read_file', { path: 'a/log' })
      await run.call('workspace.write_file', { path: 'a/log', text: `${result.text}+` })
      return done(result.text)
    },
  })
  const keys = { approval: { 'workspace.*': 'allow' } }
  const lab = await openWorkspace({ keys, workflows: [writer, parent] })

  const run = await lab.settled(await lab.api.start({ workflow: 'parent', input: {} }))
  const from = lab.store.checkpoints.first('run = ? AND step = 1', run.id).id
  const branch = await lab.settled(await lab.api.resume({ run: run.id, from }))

  const log = ({ id }) => readFileSync(join(lab.folder(`run-${id}`), 'a', 'log'), 'utf8')
  expect([run.result, log(run), log(branch)]).toEqual(['child', 'child+', 'child++'])
  expect((await lab.call('workspace.list_files', {})).result.entries).toEqual([])
})

test('a folder that becomes a link in mid-call leads nowhere else', async (context) => {
  needsLinux(context)
  const [workspace, outside] = [scratchFolder(), scratchFolder()]
  mkdirSync(join(workspace, 'data'))

  await inFolder(workspace, ['data'], async (folder) => {
    renameSync(join(workspace, 'data'), join(workspace, 'moved'))
    symlinkSync(outside, join(workspace, 'data'))
    writeFileSync(join(folder, 'a'), '')
  })

  expect(readdirSync(join(workspace, 'moved'))).toEqual(['a'])
  expect(readdirSync(outside)).toEqual([])
})
