import { Writable } from 'node:stream'
import type { Api, McpAccess } from '../../server/contract.ts'
import { StdioRelay } from '../../server/mcp/stdio-relay.ts'
import { type CommonOptions, withEngine } from '../connection.ts'
import { EXIT } from '../exit-codes.ts'
import { tell } from '../output.ts'
import { interruption } from '../signals.ts'

export async function mcp(options: CommonOptions): Promise<number> {
  const { output, release } = reserveStdout()
  try {
    return await withEngine(options, 'act', (api) => relay(api, output))
  } finally {
    release()
  }
}

async function relay(api: Api, output: Writable): Promise<number> {
  const access = await api.mcp()
  if (!access) throw new Error('This engine serves no MCP.')

  const relay = new StdioRelay(access, process.stdin, output)
  const done = new AbortController()
  const engineLeft = closingOf(api, access, done.signal).then(() => EXIT.failed)
  const clientLeft = Promise.race([relay.clientLeft, interruption()]).then(() => EXIT.completed)
  await relay.start()

  const code = await Promise.race([clientLeft, engineLeft])
  if (code === EXIT.failed) {
    tell('The Fiducial that this was using has ended. Connect again.', 'red')
  }

  done.abort()
  await relay.close()
  return code
}

/** Events end when the engine does, and when it moves to another experiment or another lab. */
async function closingOf(api: Api, { token }: McpAccess, signal: AbortSignal): Promise<void> {
  try {
    while (!signal.aborted && (await api.mcp(undefined, { signal }))?.token === token) {
      await api.overview(undefined, { signal }) // Throws if the engine has closed.
      const events = await api.events({ after: Number.MAX_SAFE_INTEGER }, { signal })
      while (!(await events.next()).done);
    }
  } catch {
    // So does a connection to an engine that was killed.
  }
}

/** Standard output is the protocol's alone: what a user's driver prints goes to standard error. */
function reserveStdout(): { readonly output: Writable; release(): void } {
  const { stdout, stderr } = process
  const write = stdout.write.bind(stdout)
  stdout.write = stderr.write.bind(stderr)

  return {
    output: new Writable({ write: (chunk, _encoding, done) => write(chunk, () => done()) }),
    release() {
      stdout.write = write
    },
  }
}
