/**
 * Runs Vitest, pytest and Playwright, says why any test was skipped, and ends with their joint count.
 * Arguments filter the test files. With `--no-skips`, a skipped test is a failure, unless it
 * needs Electron's binary.
 */
import { spawnSync } from 'node:child_process'
import { globSync, mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { parseArgs } from 'node:util'
import { readResults, recordResult, summarise } from './test-results.js'
import { NO_PYTHON, testPython, toolScript } from './tool.js'

const { values, positionals: filters } = parseArgs({
  options: { 'no-skips': { type: 'boolean', default: false } },
  allowPositionals: true,
})

const folder = mkdtempSync(join(tmpdir(), 'fiducial-results-'))
const resultsFile = join(folder, 'results.jsonl')
process.env.FIDUCIAL_TEST_RESULTS = resultsFile

const vitestPassed = run(toolScript('vitest'), [
  'run',
  '--reporter=default',
  '--reporter=./scripts/vitest-reporter.js',
  ...(filters.length > 0 ? ['--passWithNoTests'] : []),
])
const pytestPassed = runPytest()
const playwrightPassed = run(toolScript('@playwright/test', 'playwright'), [
  'test',
  '--reporter=list,./scripts/playwright-reporter.js',
  ...(filters.length > 0 ? ['--pass-with-no-tests'] : []),
])

const { lines, passed } = summarise(readResults(resultsFile), { noSkips: values['no-skips'] })
rmSync(folder, { recursive: true })

if (!vitestPassed) console.log('\nVitest failed: see above.')
if (!pytestPassed) console.log('\npytest failed: see above.')
if (!playwrightPassed) console.log('\nPlaywright failed: see above.')
console.log(`\n${lines.join('\n')}`)
process.exitCode = vitestPassed && pytestPassed && playwrightPassed && passed ? 0 : 1

/**
 * @param {string} script
 * @param {string[]} args
 */
function run(script, args) {
  // Hundreds of engines are started, and each would strip and compile the same source.
  const NODE_COMPILE_CACHE = join(folder, 'compiled')
  const env = { ...process.env, NODE_COMPILE_CACHE }
  const command = [script, ...args, ...filters]
  return spawnSync(process.execPath, command, { env, stdio: 'inherit' }).status === 0
}

function runPytest() {
  const isWanted = (/** @type {string} */ file) => filters.some((filter) => file.includes(filter))
  const all = globSync('test/python/**/test_*.py').map((file) => file.replaceAll('\\', '/'))
  const files = filters.length > 0 ? all.filter(isWanted) : all
  if (files.length === 0) return true

  if (!testPython) {
    for (const name of files) recordResult({ name, outcome: 'skipped', reason: NO_PYTHON })
    return true
  }
  return spawnSync(testPython, ['-m', 'pytest', '-q', ...files], { stdio: 'inherit' }).status === 0
}
