import { join } from 'node:path'
import { expect, test } from 'vitest'
import { checkout, runProgram, writeFiles } from '../support/child-process.ts'
import { scratchFolder } from '../support/scratch.ts'

const EXPORTS = 'export const value = 1\nexport type Type = number\n'
const usesValue = (path) => `import { value } from '${path}'\nexport const copy = value\n`
const usesType = (path) => `import type { Type } from '${path}'\nexport type Copy = Type\n`

const ALLOWED = {
  'main/store/rows.ts': `import 'node:fs'\n${EXPORTS}`,
  'main/cli/command.ts': usesValue('../store/rows.ts') + EXPORTS,
  'instruments/pure.ts': usesType('./file.ts') + EXPORTS,
  'instruments/file.ts': `import 'node:fs'\n${EXPORTS}`,
  'renderer/view.tsx':
    usesType('../main/store/rows.ts') + usesValue('../instruments/pure.ts') + EXPORTS,
  'common/pure.ts': EXPORTS,
  'electron/index.ts': "import 'electron'",
}

const VIOLATIONS = [
  ['no-cycles', 'main/store/a.ts', `${usesValue('./b.ts')}${EXPORTS}`],
  ['no-cycles', 'main/store/b.ts', `${usesType('./a.ts')}${EXPORTS}`],
  ['common-stands-alone', 'common/a.ts', usesType('../instruments/pure.ts')],
  ['instruments-stand-alone', 'instruments/a.ts', usesType('../main/store/rows.ts')],
  ['engine-knows-no-screen', 'main/cli/a.ts', usesValue('../../renderer/view.tsx')],
  ['only-the-shell-imports-electron', 'main/cli/b.ts', "await import('electron')"],
  ['shell-imports-the-engine-by-name', 'electron/a.ts', usesValue('../main/store/rows.ts')],
  ['every-folder-of-main-is-a-layer', 'main/cli/c.ts', usesValue('../misc/a.ts')],
  ['imports-point-down-from-executor', 'main/executor/a.ts', usesType('../cli/command.ts')],
  ['console-takes-only-types-from-main', 'renderer/a.tsx', usesValue('../main/store/rows.ts')],
  ['console-needs-nothing-from-node', 'renderer/b.tsx', usesValue('../instruments/file.ts')],
]

function check(files) {
  const cwd = scratchFolder()
  writeFiles(cwd, { ...ALLOWED, ...files })
  return runProgram(process.execPath, [join(checkout, 'scripts/check-imports.js')], { cwd })
}

test('allows imports that point down, and types and pure helpers in the console', async () => {
  expect(await check({})).toMatchObject({ code: 0 })
})

test('each rule fails on a file that breaks it', async () => {
  const files = Object.fromEntries(VIOLATIONS.map(([, file, text]) => [file, text]))
  const { code, stdout } = await check({ ...files, 'main/misc/a.ts': EXPORTS })

  expect(code).toBe(1)
  for (const [rule, file] of VIOLATIONS) {
    expect(stdout).toMatch(new RegExp(`${rule}: (\\S+ →\\s+)?${file}`))
  }
})
