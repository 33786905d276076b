import { join } from 'node:path'
import { expect, test } from 'vitest'
import { http } from '../../instruments/http/http.ts'
import { startProgram } from '../support/child-process.ts'
import { ALLOW_ALL } from '../support/flows.ts'
import { scriptedModel } from '../support/model-server.ts'
import { moves, openLab } from '../support/open-lab.ts'

async function dyingServer(halfReply, type = 'application/json') {
  const script = join(import.meta.dirname, 'dying-server.ts')
  const program = startProgram(process.execPath, [script, type, halfReply])
  await expect.poll(() => program.stdout).toContain('\n')

  const [origin] = program.stdout.split('\n')
  return { origin, death: program.ended }
}

test.for([
  ['half of its input', '{"z": 4'],
  ['all of its input, but no end', '{"z": 40}'],
])("a call with %s is never run when the model's server dies", async ([, input]) => {
  const call = { index: 0, id: 'a', function: { name: 'rig_set', arguments: input } }
  const chunk = { choices: [{ index: 0, delta: { role: 'assistant', tool_calls: [call] } }] }
  const server = await dyingServer(`data: ${JSON.stringify(chunk)}\n\n`, 'text/event-stream')

  const spare = await scriptedModel([moves({ z: 1 }), { text: 'Done' }])
  const dying = { ...spare.config, model: 'dying', baseUrl: `${server.origin}/v1` }
  const lab = await openLab({ keys: { ...ALLOW_ALL, models: [dying, spare.config] } })

  expect((await lab.settled(await lab.chat())).status).toBe('completed')
  await server.death
  expect(lab.rig.ledger).toEqual(['z=1'])
  expect(lab.store.messages.where(`body ->> 'role' = 'assistant'`)[0].body.warnings).toEqual([
    expect.stringMatching(/dying.*broke off/),
  ])
})

const SERVERS = {
  HTTP: (origin) => {
    const tools = { dose: { description: 'Doses', method: 'POST', path: '/dose' } }
    return { instruments: { pump: { driver: 'http', baseUrl: origin, tools } } }
  },
  MCP: (origin) => ({ mcpServers: { pump: { url: `${origin}/mcp` } } }),
}

test.for(Object.keys(SERVERS))(
  'an action whose %s server dies in mid-reply is in doubt, through a restart and a resume',
  async (kind) => {
    const server = await dyingServer('{"jsonrpc": "2.0", "result": {"content": [')
    const keys = { ...ALLOW_ALL, ...SERVERS[kind](server.origin) }
    const replies = () => ({ calls: [{ name: 'pump_dose', arguments: {} }] })
    const first = await openLab({ keys, replies, drivers: { http: async () => http } })

    const run = await first.settled(await first.chat())
    await server.death
    expect(first.outcomes(run)).toEqual(['in-doubt'])

    const lab = await first.reopen()
    expect((await lab.resume(run)).status).toBe('waiting')
    expect(lab.outcomes(run)).toEqual(['in-doubt'])
    expect((await lab.question()).body.kind).toBe('in-doubt')
  },
)
