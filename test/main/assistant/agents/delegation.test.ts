import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { remoteRequest } from '../../../../main/assistant/conversation/remote-request.ts'
import { moves, openLab, resultsIn, sweep } from '../../../support/open-lab.ts'
import { once, untilAborted } from '../../../support/rig.ts'
import { scratchFolder } from '../../../support/scratch.ts'
import { ALLOW_ALL, byTask, calls, lastRequest, offeredIn, wrecksOf } from './team.ts'

const hand = (task, tools) => ['delegate', { name: 'helper', task, tools }]
const IMAGE = ['rig_acquire_image', {}]

const open = (scripts, keys = ALLOW_ALL) => openLab({ replies: byTask(scripts), keys })
const toldTo = (lab, task) => resultsIn(lastRequest(lab, task))
const subagentsOf = ({ store }) => store.runs.where(`workflow = 'agent' ORDER BY id`)

test('a subagent starts afresh, shares the instrument within a reply, and reports', async () => {
  const lab = await open({
    Go: [calls(['rig_set', { z: 1 }], hand('Move', ['rig_set']), ['rig_set', { z: 3 }])],
    Move: [moves({ z: 2 })],
  })

  const run = await lab.settled(await lab.chat())

  expect(run.status).toBe('completed')
  expect(lab.rig.ledger).toEqual(['z=1', 'z=2', 'z=3'])
  expect(toldTo(lab, 'Go')[1]).toBe('succeeded: {"reply":"Move is done."}')
  expect(offeredIn(lastRequest(lab, 'Move'))).toEqual(['rig_set'])
  expect(lastRequest(lab, 'Move').messages[1].content).toContain(
    'not the operator, writes:] "Move"',
  )
  expect(subagentsOf(lab)).toMatchObject([{ parent: run.id, title: 'helper: Move' }])
})

test('the instrument is free while a subagent thinks', async () => {
  const thinking = Promise.withResolvers()
  const lab = await open({
    Go: [calls(['rig_set', { z: 1 }], hand('Move'))],
    Move: [moves({ z: 2 }), () => thinking.promise],
  })
  const run = await lab.chat()
  await expect.poll(() => lab.model.requests.length).toBe(3)

  expect((await lab.call('rig.set', { z: 7 })).status).toBe('completed')
  thinking.resolve({ text: 'Done' })

  await lab.settled(run)
  expect(JSON.stringify(lastRequest(lab, 'Go'))).toContain('rig.z was 2 um and is now 7 um')
})

test('no tool is gained on the way down', async () => {
  const lab = await open({
    Top: [calls(hand('Middle', ['rig_set'])), calls(hand('Middle'))],
    Middle: [calls(hand('Bottom', ['*']))],
    Bottom: [calls(['rig.set', { z: 1 }]), calls(['scan', sweep(2)])],
  })

  const input = { prompt: 'Top', tools: ['rig.read', 'delegate'], temperature: 0.1 }
  await lab.settled(await lab.api.start({ workflow: 'agent', input }))

  expect(toldTo(lab, 'Top')[0]).toMatch(/^refused: You have no tool "rig_set" to hand on/)
  expect(toldTo(lab, 'Bottom')).toEqual([
    'refused: This agent was not given rig.set. Nothing was sent.',
    'refused: This agent was not given scan. Nothing was sent.',
  ])
  expect(lastRequest(lab, 'Bottom').temperature).toBe(0.1)
  expect(lab.rig.ledger).toEqual([])
})

test('deny rules and the budget of acquisitions bind the whole tree', async () => {
  const lab = await open(
    {
      Go: [calls(IMAGE, hand('Look'), hand('Look'))],
      Look: [calls(['rig.dose', { amount: 1 }]), calls(IMAGE)],
    },
    { approval: { 'rig.dose': 'deny', '*': 'allow' }, budget: { acquisitions: 2 } },
  )

  await lab.settled(await lab.chat())

  expect(subagentsOf(lab).map(lab.outcomes)).toEqual([
    ['denied', 'succeeded'],
    ['denied', 'refused'],
  ])
  expect(lab.rig.ledger).toHaveLength(2)
})

test("a subagent uses up its parent's grant, and then asks", async () => {
  const scripts = { Go: [moves({ z: 1 }), calls(hand('Move'))], Move: [moves({ z: 2 }, { z: 3 })] }
  const lab = await open(scripts, {})
  const run = await lab.chat()

  const grant = [{ tool: 'rig.set', ranges: { 'rig.z': [0, 9] }, times: 1 }]
  await lab.answer({ kind: 'approve', grant })
  const question = await lab.question()

  expect(lab.rig.ledger).toEqual(['z=1', 'z=2'])
  expect(question.run).toBe(subagentsOf(lab)[0].id)
  expect((await lab.settled(run)).status).toBe('waiting')

  const reopened = await lab.reopen()
  await reopened.answer('approve')
  await expect.poll(() => reopened.store.runs.get(run.id).status).toBe('completed')
  expect(lab.rig.ledger).toEqual(['z=1', 'z=2', 'z=3'])
})

test("a subagent's tokens count against the top run, which pauses with it", async () => {
  const usage = { prompt_tokens: 5000, completion_tokens: 1 }
  const scripts = {
    Go: [{ ...calls(hand('Move')), usage }],
    Move: [{ ...moves({ z: 1 }), usage }],
  }
  const lab = await open(scripts, { ...ALLOW_ALL, budget: { tokens: 10_000 } })

  const run = await lab.settled(await lab.chat())

  expect([run.status, subagentsOf(lab)[0].status]).toEqual(['paused', 'paused'])
  expect(lab.model.requests).toHaveLength(2)
})

test('depth is bounded, and the last subagent is not offered the tool', async () => {
  const lab = await open({ Go: [calls(hand('Go'))] })

  await lab.settled(await lab.chat())

  const [, deepest, ...others] = subagentsOf(lab)
  expect(others).toEqual([])
  expect(lab.calls(deepest)).toMatchObject([
    { status: 'refused', reason: expect.stringMatching(/only 2 deep/) },
  ])
  expect(offeredIn(lab.model.requests[2])).not.toContain('delegate')
})

test('the tree shares one count of subagents, until the operator writes again', async () => {
  const twice = calls(hand('Middle'), hand('Middle'))
  const scripts = {
    Go: [twice, { text: 'So far' }, twice],
    Middle: [calls(hand('Leaf'))],
    Leaf: [],
  }
  const lab = await open(scripts, { delegation: { maxAgents: 2 } })

  const run = await lab.settled(await lab.chat())
  expect(subagentsOf(lab)).toHaveLength(2)
  expect(toldTo(lab, 'Go')[1]).toMatch(/^refused: This run has had its 2 subagents/)

  await lab.settled(await lab.api.send({ run: run.id, text: 'More' }))
  expect(subagentsOf(lab)).toHaveLength(4)
})

test("a flow's parallel agents share the count, and the instrument", async () => {
  const lab = await open(
    { Lead: [calls(['rig_dose', { amount: 1 }], hand('Look'))], Look: [calls(IMAGE)] },
    { ...ALLOW_ALL, delegation: { maxAgents: 2 } },
  )
  const tasks = ['a', 'b', 'c'].map((name) => ({ name, agent: 'lead', prompt: 'Lead' }))
  const flow = { agents: { lead: { role: 'You lead.' } }, mode: 'parallel', tasks }
  const file = join(scratchFolder(), 'flow.yaml')
  writeFileSync(file, JSON.stringify(flow))

  const run = await lab.api.start({ workflow: 'flow', input: { file } })

  await expect.poll(() => lab.store.runs.get(run.id).status).toBe('completed')
  expect(subagentsOf(lab).filter(({ parent }) => parent !== run.id)).toHaveLength(2)
  expect(lab.rig.ledger.filter((entry) => entry.startsWith('image'))).toHaveLength(2)
})

test("a remote caller's model can't delegate, even by naming the tool", async () => {
  const lab = await openLab({ replies: [calls(hand('Move')), { text: 'I cannot.' }] })
  const input = { caller: 'other lab', message: 'Go', frames: [], tools: ['*'] }

  const run = lab.engine.tasks.receive({ workflow: remoteRequest, input }, () => {})
  await lab.settled(run)

  expect(lab.calls(run)[0].reason).toMatch(/remote caller gets no subagents/)
})

test('Stop interrupts a subagent, and its parent is told', async () => {
  const lab = await open({ Go: [calls(hand('Move'))], Move: [moves({ z: 1 }, { z: 2 })] })
  once(lab.rig, 'write', untilAborted)
  const run = await lab.chat()
  await lab.sent('z=1')

  await lab.api.stop()
  expect(subagentsOf(lab)[0].status).toBe('stopped')

  expect((await lab.resume(run)).status).toBe('completed')
  expect(toldTo(lab, 'Go')[0]).toMatch(/^stopped:/)
  expect(lab.rig.ledger).toEqual(['z=1'])
})

test('a paused subagent goes on where it was, and takes messages only until it ends', async () => {
  const lab = await open({ Go: [calls(hand('Move'))], Move: [moves({ z: 1 }, { z: 2 })] })
  once(lab.rig, 'write', async (name, target) => {
    lab.rig.values[name] = target
    await lab.api.pause({})
  })

  const run = await lab.settled(await lab.chat())
  const [subagent] = subagentsOf(lab)
  expect([run.status, subagent.status, lab.rig.ledger]).toEqual(['paused', 'paused', ['z=1']])

  await lab.settled(await lab.api.send({ run: subagent.id, text: 'Gently' }))
  expect(lab.rig.ledger).toEqual(['z=1', 'z=2'])
  expect(JSON.stringify(lastRequest(lab, 'Move'))).toContain('Gently')
  await expect(lab.api.send({ run: subagent.id, text: 'Again' })).rejects.toThrow(/is completed/)
})

test('a crash after any commit makes no second subagent, and repeats no move', async () => {
  const lab = await open({ Go: [calls(hand('Move'))], Move: [moves({ z: 1 })] })
  const wrecks = wrecksOf(lab)
  const run = await lab.settled(await lab.chat())

  expect(wrecks.length).toBeGreaterThan(5)
  for (const wreck of wrecks.slice(0, -1)) {
    const after = await openLab({ ...wreck, model: lab.model, keys: ALLOW_ALL })
    if ((await after.resume(run)).status === 'waiting') await after.answer('retry')

    await expect.poll(() => after.store.runs.get(run.id).status).toBe('completed')
    expect(subagentsOf(after)).toHaveLength(1)
    expect(after.rig.ledger).toEqual(['z=1'])
  }
}, 60_000)
