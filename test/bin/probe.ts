import { cpSync, readFileSync, symlinkSync } from 'node:fs'
import { join } from 'node:path'
import { checkout, writeFiles } from '../support/child-process.ts'
import { scratchFolder } from '../support/scratch.ts'

/** Takes the place of the command line, and tells how it was launched. */
const PROBE = `
const args = process.argv.slice(2)
const wait = args[0] === 'wait' && setTimeout(() => {}, 30_000)

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, () => {
    console.log(signal)
    setTimeout(() => process.exit(130), 400)
  })
}
process.on('SIGHUP', () => {})
process.on('exit', () => wait && console.log('clean exit'))

console.log(JSON.stringify({ args, cwd: process.cwd(), pid: process.pid }))
if (args[0] === 'exit') process.exitCode = Number(args[1])
`

/** Makes Node report an old version, to the launcher alone. */
export const AS_NODE_20 = `--import=data:text/javascript,Object.defineProperty(process.versions,'node',{value:'20.1.0'})`

/** The launcher as npm installs it, around the probe. */
export function installedPackage() {
  const folder = copyOf(['bin', 'package.json'])
  writeFiles(folder, { 'dist/main/cli/main.js': PROBE })
  return folder
}

/** A clone with its packages installed, and with next to nothing to build. */
export function smallClone() {
  const configs = ['tsconfig.json', 'tsconfig.base.json', 'electron.vite.config.ts']
  const folder = copyOf(['bin', 'scripts', 'package.json', ...configs])

  symlinkSync(join(checkout, 'node_modules'), join(folder, 'node_modules'), 'junction')
  writeFiles(folder, {
    'package-lock.json': readFileSync(join(checkout, 'node_modules/.package-lock.json'), 'utf8'),
    'main/cli/main.ts': PROBE,
    'main/index.ts': 'export {}',
    'main/server/watchdog/main.ts': 'export {}',
    'common/worker/run-job.ts': 'export {}',
    'electron/index.ts': 'export {}',
    'renderer/index.html': '<title>Fiducial</title>',
  })
  return folder
}

export function copyOf(paths) {
  const folder = scratchFolder()
  for (const path of paths) cpSync(join(checkout, path), join(folder, path), { recursive: true })
  return folder
}
