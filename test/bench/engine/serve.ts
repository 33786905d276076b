import { fork } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { scratchFolder } from '../scratch.ts'

const COMMAND = join(import.meta.dirname, '../../../dist/main/cli/main.js')

const REPORT_MEMORY = `data:text/javascript,process.on('message', ({ collect }) => {
  if (collect) gc();
  process.send(process.memoryUsage());
})`

/** The built `fiducial serve`, in a new home. Resolves when it has printed its address. */
export async function startServe(args = []) {
  const engine = fork(COMMAND, ['serve', ...args], {
    execArgv: ['--expose-gc', '--import', REPORT_MEMORY],
    env: { ...process.env, FIDUCIAL_HOME: scratchFolder() },
    silent: true,
  })
  const exited = once(engine, 'exit')

  const [output] = await Promise.race([once(engine.stdout, 'data'), exited])
  const [address] = String(output).match(/http:\S+token=[\w-]+/) ?? []
  if (!address) throw new Error(`No address: ${engine.stderr.read()}`)

  async function memory({ collect }) {
    engine.send({ collect })
    return (await once(engine, 'message'))[0]
  }

  async function end() {
    engine.kill('SIGINT')
    await exited
  }
  return { address, memory, end }
}
