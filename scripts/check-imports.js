/** Checks who imports whom, in the source below the current folder. */
import { builtinModules } from 'node:module'
import { cruise } from 'dependency-cruiser'

const FOLDERS = ['main', 'instruments', 'common', 'electron', 'renderer']

/** The folders of main/. Each may import only from those after it. */
const LAYERS = [
  'cli',
  'server',
  'lab',
  'export',
  'workflows',
  'assistant',
  'tasks',
  'executor',
  'store',
  'analysis',
]

/** @typedef {import('dependency-cruiser').IForbiddenRuleType} Rule */

/**
 * Rules for every import, also of types.
 *
 * @type {Rule[]}
 */
const SOURCE_RULES = [
  { name: 'no-cycles', from: {}, to: { circular: true } },
  {
    name: 'common-stands-alone',
    from: { path: '^common/' },
    to: { path: '^(main|instruments|renderer|electron)/' },
  },
  {
    name: 'instruments-stand-alone',
    from: { path: '^instruments/' },
    to: { path: '^(main|renderer|electron)/' },
  },
  {
    name: 'engine-knows-no-screen',
    from: { path: '^main/' },
    to: { path: '^(renderer|electron)/' },
  },
  {
    name: 'only-the-shell-imports-electron',
    from: { pathNot: '^electron/' },
    to: { path: '(^|node_modules/)electron(/|$)' },
  },
  {
    name: 'shell-imports-the-engine-by-name',
    from: { path: '^electron/' },
    to: { path: '^(main|instruments|common|renderer)/' },
  },
  {
    name: 'every-folder-of-main-is-a-layer',
    from: {},
    to: { path: '^main/[^/]+/', pathNot: `^main/(${LAYERS.join('|')})/` },
  },
  ...LAYERS.slice(1).map((layer, index) => ({
    name: `imports-point-down-from-${layer}`,
    from: { path: `^main/${layer}/` },
    to: { path: `^main/(index[.]ts$|(${LAYERS.slice(0, index + 1).join('|')})/)` },
  })),
]

/**
 * Rules for the imports that are left once types are erased, however indirect.
 *
 * @type {Rule[]}
 */
const RUNTIME_RULES = [
  {
    name: 'console-takes-only-types-from-main',
    from: { path: '^renderer/' },
    to: { path: '^main/', reachable: true },
  },
  {
    name: 'console-needs-nothing-from-node',
    from: { path: '^renderer/' },
    to: { path: ['^node:', ...builtinModules.map((name) => `^${name}$`)], reachable: true },
  },
]

await check(SOURCE_RULES, { withTypes: true })
await check(RUNTIME_RULES, { withTypes: false })

/**
 * @param {Rule[]} rules
 * @param {{ withTypes: boolean }} options
 */
async function check(rules, { withTypes }) {
  const { output, exitCode } = await cruise(FOLDERS, {
    validate: true,
    ruleSet: { forbidden: rules.map((rule) => ({ ...rule, severity: 'error' })) },
    tsPreCompilationDeps: withTypes,
    doNotFollow: { path: ['node_modules', '^dist/'] },
    outputType: 'err',
  })

  console.log(String(output).trim())
  if (exitCode !== 0) process.exitCode = 1
}
