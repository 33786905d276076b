import { fork } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { scratchFolder } from '../scratch.ts'

export const COMMAND = join(import.meta.dirname, '../../../dist/main/cli/main.js')

const REPORT_MEMORY = `data:text/javascript,process.on('message', ({ collect }) => {
  if (collect) gc();
  process.send(process.memoryUsage());
})`

/** A built command, by default in a new home, which tells its memory when it is asked. */
export function startCommand(args, home = scratchFolder()) {
  const child = fork(COMMAND, args, {
    execArgv: ['--expose-gc', '--import', REPORT_MEMORY],
    env: { ...process.env, FIDUCIAL_HOME: home },
    silent: true,
  })
  const exited = once(child, 'exit')

  async function memory({ collect }) {
    child.send({ collect })
    return (await once(child, 'message'))[0]
  }

  async function end() {
    child.kill('SIGINT')
    await exited
  }
  return { child, exited, memory, end }
}

/** `fiducial serve`. Resolves when it has printed its address. */
export async function startServe(args = [], home = scratchFolder()) {
  const { child, exited, memory, end } = startCommand(['serve', ...args], home)

  const [output] = await Promise.race([once(child.stdout, 'data'), exited])
  const [address] = String(output).match(/http:\S+token=[\w-]+/) ?? []
  if (!address) throw new Error(`No address: ${child.stderr.read()}`)
  return { address, memory, end }
}
