import { readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { workbench } from '../../../main/cli/workbench.ts'
import { needsPosix } from '../../../support/child-process.ts'
import { beads } from '../../../support/micro-manager.ts'
import { bridgePython } from '../../../support/peers.ts'

test('with no safe state, a series ends with its engine and the shutter closes', async (context) => {
  needsPosix(context)
  const instruments = { scope: { driver: 'micro-manager', config: 'scope.cfg' } }
  const bench = workbench({ python: bridgePython(context), instruments })
  const witness = join(bench.folder, 'witness')
  writeFileSync(join(bench.folder, 'scope.cfg'), beads(64))
  writeFileSync(witness, '')
  vi.stubEnv('PYTHONPATH', join(import.meta.dirname, 'witness'))
  vi.stubEnv('WITNESS_FILE', witness)
  context.onTestFinished(() => vi.unstubAllEnvs())
  const last = () => expect.poll(() => readFileSync(witness, 'utf8'), { timeout: 30_000 })

  const { child } = bench.start(['call', 'scope.acquire_series', '--input', '{ count: 20000 }'])
  await last().toMatch(/started: open, running\n$/)
  child.kill('SIGKILL')
  await last().toMatch(/let go: closed, idle\n$/)
}, 60_000)
