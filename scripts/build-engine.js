/**
 * Builds the engine into dist/. Node spends more time finding 800 small modules than running them,
 * so they are bundled. What the source imports lazily stays in chunks of its own.
 */
import { spawnSync } from 'node:child_process'
import { globSync, readFileSync, rmSync, statSync } from 'node:fs'
import { join, posix, relative } from 'node:path'
import { build } from 'rolldown'
import { readJson, root, toolScript } from './tool.js'

const DIST = join(root, 'dist')
const ENTRIES = ['main/index.ts', 'main/cli/main.ts', 'main/server/watchdog/main.ts']
const OWN_URL = 'import.meta.url'
const CHUNKS_KEPT_MS = 7 * 24 * 3_600_000

/** The libraries of many files that a start or a model's first reply needs. The rest stay as installed. */
const BUNDLED = /^(@anthropic-ai|@cfworker|@hono|@orpc|commander|hono|openai|yaml|zod)(\/|$)/

const dependencies = Object.keys(readJson(join(root, 'package.json')).dependencies)

/** A worker is told what to run by the URL of a module, so each that gives its URL must be a file. */
const selfNaming = globSync('{main,instruments,common}/**/*.ts', { cwd: root })
  .map((path) => join(root, path))
  .filter((file) => readFileSync(file, 'utf8').includes(OWN_URL))

await bundle(
  'engine',
  ENTRIES.map((entry) => join(root, entry)),
)
await bundle('workers', [join(root, 'common/worker/run-job.ts'), ...selfNaming])
removeOldChunks()
process.exitCode = declareTypes()

/**
 * @param {string} folder For the chunks. An entry keeps the path of its source.
 * @param {string[]} entries
 */
function bundle(folder, entries) {
  return build({
    cwd: root,
    platform: 'node',
    input: Object.fromEntries(entries.map((file) => [builtName(file), file])),
    external: isLeftInstalled,
    plugins: [{ name: 'own-url', transform: keepOwnUrl }],
    checks: { ineffectiveDynamicImport: false },
    output: {
      dir: DIST,
      chunkFileNames: `${folder}/[name]-[hash].js`,
      keepNames: true,
      intro: ({ fileName }) => distUrlFrom(fileName),
    },
  })
}

/**
 * Makes a module's URL the one that it would have if nothing were bundled.
 *
 * @param {string} code
 * @param {string} file
 */
function keepOwnUrl(code, file) {
  if (!selfNaming.includes(join(file))) return undefined
  return code.replaceAll(OWN_URL, `new URL('${builtName(file)}.js', DIST_URL).href`)
}

/** @param {string} chunk */
function distUrlFrom(chunk) {
  const up = posix.relative(posix.dirname(`/${chunk}`), '/')
  return `const DIST_URL = new URL('${up}/', ${OWN_URL});`
}

/** @param {string} specifier */
function isLeftInstalled(specifier) {
  if (BUNDLED.test(specifier)) return false
  return dependencies.some((name) => specifier === name || specifier.startsWith(`${name}/`))
}

/** @param {string} file */
function builtName(file) {
  return relative(root, file).replaceAll('\\', '/').replace(/\.ts$/, '')
}

/** An engine that is still running may yet import a chunk of the build that it started from. */
function removeOldChunks() {
  for (const chunk of globSync('{engine,workers}/*', { cwd: DIST })) {
    const file = join(DIST, chunk)
    if (Date.now() - statSync(file).mtimeMs > CHUNKS_KEPT_MS) rmSync(file)
  }
}

function declareTypes() {
  const tsc = [toolScript('typescript', 'tsc'), '--noCheck', '--emitDeclarationOnly']
  return spawnSync(process.execPath, tsc, { cwd: root, stdio: 'inherit' }).status ?? 1
}
