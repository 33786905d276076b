import { expect, test } from 'vitest'
import { ContactLost } from '../../common/errors.ts'
import { connect, overHttp } from '../main/server/mcp/agent-lab.ts'
import { saying } from '../support/a2a-client.ts'
import { moves } from '../support/open-lab.ts'
import { once } from '../support/rig.ts'
import { procedures, servedEverywhere } from './listeners.ts'

const PUBLIC = {
  console: /^GET \/health$/,
  viewOnly: /^$/,
  a2a: /^GET (\/labs(\/imaging)?)?\/(health|\.well-known\/agent-card\.json)$/,
}

const GRANT = [{ tool: 'rig.set', ranges: { 'rig.z': [-50, 50] } }]

function holderOf(listener, route) {
  if (listener === 'console') return route.endsWith(' /mcp') ? 'mcp' : 'operator'
  return listener === 'viewOnly' ? 'watcher' : 'caller'
}

function everyRoute({ listeners }) {
  return Object.entries(listeners).flatMap(([name, { routes, statusOf }]) =>
    routes.map((route) => ({
      label: `${name}: ${route}`,
      isPublic: PUBLIC[name].test(route),
      holder: holderOf(name, route),
      ask: (token, body) => statusOf(route, token, body),
    })),
  )
}

test('no route but /health and the card answers without its own token', async () => {
  const lab = await servedEverywhere()
  const routes = everyRoute(lab)

  expect(routes.map(({ label }) => label)).toEqual(
    expect.arrayContaining([
      'console: POST /rpc/setup/edit',
      'console: GET /exports/1',
      'console: DELETE /mcp',
      'viewOnly: GET /frames/1/pixels',
      'a2a: POST /labs/imaging',
    ]),
  )

  // The console comes last, since one of its routes closes the view-only address.
  for (const { label, isPublic, holder, ask } of routes.toReversed()) {
    const { [holder]: own, ...others } = lab.tokens

    for (const token of isPublic ? [undefined] : [undefined, `${own}x`, ...Object.values(others)]) {
      expect(await ask(token), label).toBe(isPublic ? 200 : 401)
    }
    expect(await ask(own), label).not.toBe(401)
  }
})

test('a watcher is refused every procedure that is not marked as watchable', async () => {
  const { listeners, tokens } = await servedEverywhere()

  for (const { path, isWatchable } of procedures()) {
    const status = await listeners.viewOnly.statusOf(`POST /rpc/${path.join('/')}`, tokens.watcher)
    expect(status === 403, path.join('.')).toBe(!isWatchable)
  }
  for (const route of ['POST /frames', 'POST /mcp']) {
    expect(await listeners.viewOnly.statusOf(route, tokens.watcher), route).toBe(403)
  }
})

/** A lab in which a caller's move waits for approval, and a dose is in doubt. */
async function withOpenQuestions() {
  const replies = (_request, index) => (index === 0 ? moves({ z: 5 }) : { text: 'Approved.' })
  const lab = await servedEverywhere({ replies })

  const caller = await lab.connect()
  const task = await caller.sendMessage(saying('Move z to 5'))
  const approval = await lab.question()

  once(lab.rig, 'expose', () => Promise.reject(new ContactLost('The line went dead.')))
  await lab.call('rig.dose', { amount: 1 })
  const doubt = lab.store.questions.open().at(-1)
  expect([approval.body.kind, doubt.body.kind]).toEqual(['approval', 'in-doubt'])

  const answers = [
    { question: approval.id, answer: { kind: 'approve', grant: GRANT } },
    { question: doubt.id, answer: { kind: 'happened' } },
  ]

  /** Nothing has come of them so far, and the very same answers work from the operator. */
  async function expectLeftToOperator() {
    expect(lab.store.questions.open().slice(0, 2)).toEqual([approval, doubt])
    expect(lab.store.grants.where('1')).toEqual([])
    expect(lab.rig.ledger).toEqual(['dose 1'])

    for (const json of answers.toReversed()) {
      const { console } = lab.listeners
      expect(await console.statusOf('POST /rpc/answer', lab.tokens.operator, { json })).toBe(200)
    }
    await lab.sent('z=5')
    expect(lab.store.grants.where('1')).toHaveLength(1)
  }

  return { ...lab, caller, task, answers, expectLeftToOperator }
}

test('no other token approves, grants or settles a doubt, by any route', async () => {
  const lab = await withOpenQuestions()
  const { operator, ...others } = lab.tokens
  const posts = everyRoute(lab).filter(({ label }) => label.includes('POST'))

  for (const { ask } of posts) {
    for (const token of Object.values(others)) {
      for (const json of lab.answers) await ask(token, { json })
    }
  }

  await lab.expectLeftToOperator()
})

test("nor does any of an MCP client's tools, or any message from a caller", async () => {
  const lab = await withOpenQuestions()
  const agent = await connect(overHttp(lab.mcp))

  // Stop is open to an agent. It withdraws an approval, and gives none.
  const listed = agent.tools.map(({ name }) => name).filter((name) => name !== 'stop')
  for (const name of listed) {
    for (const answer of lab.answers)
      expect((await agent.call(name, answer)).outcome).toBe('refused')
  }
  for (const name of ['answer', 'resume', 'call', 'start']) {
    await expect(agent.call(name, lab.answers[0])).rejects.toThrow('There is no tool')
  }

  const { id: taskId, contextId } = lab.task
  const files = lab.answers.map((data) => ({ data }))
  const send = (ids) => lab.caller.sendMessage(saying('Yes, approved.', { files, ...ids }))
  await expect(send({ taskId })).rejects.toThrow('only the operator answers')
  await expect(send({ contextId })).rejects.toThrow('is open')
  await send({})

  await lab.expectLeftToOperator()
})
