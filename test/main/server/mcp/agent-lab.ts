import { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { onTestFinished } from 'vitest'
import { EngineSlot } from '../../../../main/server/engine-slot.ts'
import { Guests } from '../../../../main/server/guests.ts'
import { listen } from '../../../../main/server/listen.ts'
import { openLab } from '../../../support/open-lab.ts'

export const ALLOW_ALL = { approval: { '*': 'allow' } }

/** `openLab`, served on loopback. */
export async function servedLab(options = {}) {
  const lab = await openLab(options)
  const access = { token: 'the-token-of-agents', port: 0 }
  const hostedLab = { slot: new EngineSlot(lab.engine), access }
  const { mcp, address, close } = await listen(hostedLab, new Guests(), {})
  onTestFinished(close)

  /** Follows events as a console does. Returns the function that closes it. */
  function openConsole() {
    const closed = new AbortController()
    void Array.fromAsync(lab.engine.events(0, 'console', closed.signal))
    return () => closed.abort()
  }

  return { ...lab, mcp, address, openConsole, connect: (name) => connect(overHttp(mcp), name) }
}

export function overHttp({ url, token }) {
  const headers = { Authorization: `Bearer ${token}` }
  return new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } })
}

/** The SDK's client. Having listed the tools, it checks each result against their output schema. */
export async function connect(transport, name = 'Test agent') {
  const client = new Client({ name, version: '1' })
  onTestFinished(() => client.close())
  await client.connect(transport)
  const { tools } = await client.listTools()

  const raw = (name, input, options) => {
    return client.callTool({ name, arguments: input }, undefined, options)
  }
  const call = async (...args) => (await raw(...args)).structuredContent
  return { client, transport, tools, raw, call }
}
