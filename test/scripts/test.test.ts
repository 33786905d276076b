import { symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { copyOf } from '../bin/probe.ts'
import { checkout, runProgram, writeFiles } from '../support/child-process.ts'

/** Runs one Vitest file and one Playwright file, each with a passing test and the given one. */
async function runSuite({ vitest, playwright }, ...args) {
  const cwd = copyOf(['scripts', 'package.json', 'vitest.config.ts'])
  const file = (runner, body) => `import { test } from '${runner}'
    test('passes', () => {})
    test('second', (${runner === 'vitest' ? 'context' : ''}) => { ${body} })`

  symlinkSync(join(checkout, 'node_modules'), join(cwd, 'node_modules'), 'junction')
  writeFiles(cwd, {
    'playwright.config.js': "export default { testMatch: '*.spec.ts' }",
    'test/support/build-engine.ts': 'export function setup() {}',
    'test/a.test.ts': file('vitest', vitest),
    'test/a.spec.ts': file('@playwright/test', playwright),
  })

  const { code, stdout } = await runProgram(process.execPath, ['scripts/test.js', ...args], { cwd })
  return { code, ending: stdout.trim().split('\n\n').at(-1).split('\n') }
}

const SKIPS = {
  vitest: "context.skip('no data')",
  playwright: `test.skip(true, "Electron's binary is not installed")`,
}

test('counts both runners together, and says why tests were skipped', async () => {
  expect(await runSuite(SKIPS)).toEqual({
    code: 0,
    ending: [
      'Skipped (1): no data',
      "Skipped (1): Electron's binary is not installed",
      '2 passed, 0 failed, 2 skipped',
    ],
  })
})

test("--no-skips fails on any skip but for Electron's binary", async () => {
  const { code, ending } = await runSuite(SKIPS, '--no-skips')

  expect(code).toBe(1)
  expect(ending.filter((line) => line.startsWith('Must not'))).toEqual([
    'Must not be skipped here: test/a.test.ts > second',
  ])
})

test('counts the failures of both runners', async () => {
  const failing = { vitest: 'throw new Error()', playwright: 'throw new Error()' }
  expect(await runSuite(failing)).toEqual({ code: 1, ending: ['2 passed, 2 failed, 0 skipped'] })
})
