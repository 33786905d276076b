/**
 * An MCP server over stdio with no SDK, so that it can do what an SDK would prevent. Its argument
 * is a folder, in which `tools.json` is its script and `ledger.jsonl` gets all that it receives.
 */
import { spawn } from 'node:child_process'
import { appendFileSync, existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'

const folder = process.argv[2]
const script = () => JSON.parse(readFileSync(join(folder, 'tools.json'), 'utf8'))
const note = (entry) =>
  existsSync(folder) && appendFileSync(join(folder, 'ledger.jsonl'), `${JSON.stringify(entry)}\n`)
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }))
const state = { x: 0, y: 0, z: 0, parameters: [1, 2], shutter: true }

/** Holds the server's pipes open until the test has removed its folder. */
const ORPHAN = 'setInterval(() => fs.existsSync(process.argv[1]) || process.exit(), 50)'

/** While a tool that `blocks` is running, nothing else is answered. */
let unblocked = Promise.resolve()

async function release() {
  while (!existsSync(join(folder, 'release'))) await sleep(10)
}

async function call({ name, arguments: input, _meta }) {
  const does = script()[name]
  await unblocked

  for (const message of does.sends ?? []) send(message)
  if (does.stderr) console.error(does.stderr)
  for (let megabytes = 0; megabytes < (does.mutters ?? 0); megabytes++) {
    await new Promise((resolve) => process.stderr.write(Buffer.alloc(2 ** 20, 'a'), resolve))
  }
  if (does.stdout) console.log(does.stdout)
  if (does.spawns) spawn(process.execPath, ['-e', ORPHAN, folder], { stdio: 'inherit' })
  if (does.exits) process.exit(1)
  if (does.blocks) unblocked = release()
  if (does.blocks || does.waits) await release()

  for (let progress = 1; progress <= (does.ticks ?? 0); progress++) {
    await sleep(100)
    send({ method: 'notifications/progress', params: { ..._meta, progress, total: does.ticks } })
  }

  if (does.sets) Object.assign(state, input.axis ? { [input.axis]: input.position } : input)
  if (does.error) return { error: does.error }
  if (does.floods) return { result: { content: [{ type: 'text', text: 'x'.repeat(does.floods) }] } }

  const told = { state, process: { env: process.env, cwd: process.cwd() } }[does.tells]
  return { result: told ? { structuredContent: told } : (does.result ?? { content: [] }) }
}

/** Two tools a page. */
function list(cursor) {
  const all = Object.entries(script()).map(([name, { listed }]) => {
    return { name, inputSchema: { type: 'object' }, ...listed }
  })
  const end = Number(cursor ?? 0) + 2
  return { tools: all.slice(end - 2, end), nextCursor: end < all.length ? String(end) : undefined }
}

note({ method: 'started', pid: process.pid })

createInterface(process.stdin)
  .on('line', async (line) => {
    const { id, method, params } = JSON.parse(line)
    note({ id, method, params })

    if (method === 'initialize') {
      const serverInfo = { name: 'Scripted', version: '1' }
      send({ id, result: { ...params, capabilities: { tools: {} }, serverInfo } })
    }
    if (method === 'tools/list') send({ id, result: list(params?.cursor) })
    if (method === 'tools/call') send({ id, ...(await call(params)) })
  })
  .on('close', () => {
    note({ method: 'ended' })
    if (!process.env.LINGERS) process.exit()
    process.on('SIGTERM', () => undefined)
    setInterval(() => undefined, 1000)
  })
