import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { z } from 'zod'
import { questionLines } from '../../../../main/cli/text/history.ts'
import { defineWorkflow, done } from '../../../../main/tasks/workflow.ts'
import { openLab } from '../../../support/open-lab.ts'
import { scratchFolder } from '../../../support/scratch.ts'
import { asks, needsLinux, needsSandbox, openWorkspace } from './support.ts'

const echo = (word) => asks('run_command', { command: `echo ${word}` })

function uninstallBubblewrap() {
  vi.stubEnv('PATH', scratchFolder())
  onTestFinished(() => void vi.unstubAllEnvs())
}

test('each piece of code asks, whatever a wildcard allows or a grant covers', async () => {
  const keys = { approval: { '*': 'allow' } }
  const lab = await openWorkspace({ keys, replies: [echo('one'), echo('two'), { text: 'Done' }] })
  const run = await lab.chat()
  const withGrant = (tool) => ({ kind: 'approve', grant: [{ tool, ranges: {} }] })

  await expect(lab.answer(withGrant('run_command'))).rejects.toThrow('No grant covers run_command')
  await lab.answer(withGrant('*'))
  await lab.answer('deny')

  await expect.poll(() => lab.outcomes(run)).toEqual(['succeeded', 'denied'])
})

test("a workflow's grant doesn't stand in for seeing its code", async () => {
  const workflow = defineWorkflow({
    ...{ name: 'coder', description: 'Test.', version: 1, title: () => 'Test', start: () => 0 },
    ...{ input: z.strictObject({}), state: z.number() },
    grant: async () => [{ tool: 'run_command', ranges: {} }],
    step: async (_state, run) =>
      done((await run.call('run_command', { command: 'echo a' })).result),
  })
  const lab = await openWorkspace({ workflows: [workflow] })
  const run = await lab.approved('coder', {})

  expect((await lab.question()).body.kind).toBe('approval')
  await lab.answer('approve')
  await expect.poll(() => lab.outcomes(run)).toEqual(['succeeded'])
})

test('the lab file allows or denies a code tool by its name', async () => {
  const keys = { approval: { run_command: 'allow', run_python: 'deny' } }
  const lab = await openWorkspace({ keys, replies: [echo('one'), { text: 'Done' }] })

  expect(lab.outcomes(await lab.settled(await lab.chat()))).toEqual(['succeeded'])
  expect(lab.outcomes(await lab.python('print(1)'))).toEqual(['denied'])
})

test('without bubblewrap, code is refused with the remedy, unless the lab file opts in', async (context) => {
  needsLinux(context)
  uninstallBubblewrap()
  const mark = join(scratchFolder(), 'ran')
  const command = `: > ${mark}`

  const refused = await (await openLab()).call('run_command', { command })
  expect(refused.error).toMatch(/not installed.*apt install bubblewrap.*sandbox: auto/)
  expect(existsSync(mark)).toBe(false)

  await (await openWorkspace({ workspace: { sandbox: 'auto' } })).sh(command)
  expect(existsSync(mark)).toBe(true)
})

test('the terminal shows every line, and says that there is no sandbox', async (context) => {
  needsLinux(context)
  uninstallBubblewrap()
  const command = `${'echo a\r\n'.repeat(300)}echo ${'b'.repeat(5000)}`
  const lab = await openWorkspace({ replies: [asks('run_command', { command })] })
  await lab.chat()

  const question = await lab.question()
  const shown = questionLines(question, lab.store.calls.get(question.call))[0].at(-1)
  expect(shown).toContain('301 lines without a sandbox: bubblewrap is not installed')
  expect(shown.match(/\| echo a\n/g)).toHaveLength(300)
  expect(shown).toMatch(/301 \| echo b{5000}\n +Not sandboxed/)
})

test('refuses code with a character that would not show', async () => {
  const lab = await openWorkspace()

  for (const point of ['000D', '001B', '0008', '202E', '2066', '200B', '2028', '3164', 'E0041']) {
    const call = lab.sh(`echo a\necho ${String.fromCodePoint(Number(`0x${point}`))}b`)
    await expect(call).rejects.toThrow(`line 2 has the invisible character U+${point}`)
  }
})

test('code that was shown as sandboxed never runs without the sandbox', async (context) => {
  needsSandbox(context)
  const mark = join(scratchFolder(), 'ran')
  const command = `: > ${mark}`
  const before = await openWorkspace({ replies: [asks('run_command', { command }), { text: '.' }] })
  const run = await before.chat()
  expect((await before.question()).text).toContain('in the sandbox')

  uninstallBubblewrap()
  const lab = await before.reopen()
  await expect(lab.answer({ kind: 'approve', input: { command } })).rejects.toThrow('as sandboxed')
  await lab.answer('approve')

  await expect.poll(() => lab.outcomes(run)).toEqual(['refused'])
  expect(lab.calls(run)[0].reason).toContain('only in the sandbox')
  expect(existsSync(mark)).toBe(false)
})

test('a read-only lab has files, and runs code only in the sandbox', async (context) => {
  needsSandbox(context)
  const keys = { readOnly: true }
  const lab = await openWorkspace({ keys })
  await lab.call('workspace.write_file', { path: 'a', text: 'kept' })
  expect((await lab.sh('cat a')).result.output).toBe('kept')

  const unconfined = await openWorkspace({ keys, workspace: { sandbox: 'off' } })
  expect((await unconfined.sh('echo a')).error).toContain('read-only')

  uninstallBubblewrap()
  expect((await (await openWorkspace({ keys })).sh('echo a')).error).toContain(
    'only in the sandbox',
  )
})

test('a tripped interlock holds only code that might reach an instrument', async (context) => {
  needsSandbox(context)
  const keys = { interlocks: [{ parameter: 'rig.z', within: [5, 6] }] }
  const lab = await openWorkspace({ keys })
  const confined = await openWorkspace({ keys, workspace: { sandbox: 'required' } })

  expect(lab.outcomes(await lab.sh('echo a'))).toEqual(['refused'])
  expect((await lab.call('workspace.write_file', { path: 'a', text: '' })).status).toBe('completed')
  expect((await confined.sh('echo a')).status).toBe('completed')
})
