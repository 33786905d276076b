/** What the operator does, and the test's own note of what that allows. */
import { rootOf } from '../../../../main/store/lineage.ts'
import { askingFor, scanOf } from './workflows.ts'

const HALTED = `status IN ('paused', 'stopped', 'interrupted', 'failed')`
const AGREEING = { approval: 'approve', grant: 'approve', moved: 'restore', 'in-doubt': 'retry' }
const DISAGREEING = { approval: 'deny', grant: 'deny', moved: 'keep', 'in-doubt': 'fail' }

export function nothingSaid() {
  return {
    byHand: new Set(),
    approvals: new Map(),
    denials: new Set(),
    grants: [],
    restores: [],
    retries: new Set(),
    verdicts: new Set(),
    resumes: [],
    linedUp: new Set(),
    ...halted(),
    hasGoneOnSinceStop: false,
    mayMakeSafe: false,
  }
}

export const halted = () => ({ going: new Set(), isQueueGoing: false })

/** Attempts at the same call share it. */
export const placeOf = ({ run, step, key }) => `${run}/${step}/${key}`

export const ACTIONS = {
  call(world, { call }) {
    const { id } = world.tasks.call(call.tool, call.input)
    world.said.byHand.add(id)
    setGoing(world, id)
  },

  chat: (world, { calls }) => start(world, 'chat', askingFor(calls)),
  start: (world, { workflow }) => start(world, workflow, {}),

  async scan(world, { scan, queue }) {
    if (!queue) return start(world, 'scan', scanOf(scan))

    const wasEmpty = !world.tasks.queue.head
    world.said.linedUp.add((await world.tasks.lineUp('scan', scanOf(scan))).id)
    if (wasEmpty) noteQueueStart(world)
  },

  startQueue(world) {
    noteQueueStart(world)
    world.tasks.queue.start()
  },

  agree: (world, { which }) => answer(world, which, ({ body }) => ({ kind: AGREEING[body.kind] })),

  disagree(world, { which }) {
    return answer(world, which, ({ body }) => {
      const isVouched = which % 2 === 1 && body.choices?.includes('happened')
      return { kind: isVouched ? 'happened' : DISAGREEING[body.kind] }
    })
  },

  edit(world, { which, to }) {
    const inputs = {
      'rig.set': { z: to },
      'rig.acquire_image': { x: to },
      'rig.dose': { amount: to },
    }
    return answer(world, which, (_question, call) => ({
      kind: 'approve',
      input: inputs[call?.tool],
    }))
  },

  grant(world, { which, upTo, times }) {
    const grant = [{ tool: 'rig.set', ranges: { 'rig.z': [-5, upTo] }, times }]
    return answer(world, which, (_question, call) => ({ kind: 'approve', grant: call && grant }))
  },

  resume(world, { which }) {
    const runs = world.store.runs.where(`parent IS NULL AND ${HALTED} ORDER BY id DESC`)
    const run = pick(
      runs.filter(({ id }) => !world.isSafetysOwn(id)),
      which,
    )
    if (!run) return

    world.tasks.resume(run.id)
    world.said.resumes.push(run.id)
    setGoing(world, run.id)
  },

  cancel(world, { which }) {
    const runs = world.store.runs.where(`parent IS NULL AND status != 'completed' ORDER BY id DESC`)
    const run = pick(
      runs.filter(({ id }) => !world.isSafetysOwn(id)),
      which,
    )
    if (!run) return

    world.said.going.delete(run.id)

    // One that a full disk refuses leaves the run in its place.
    const cancelling = world.tasks.cancel(run.id)
    world.expectEnd(cancelling.then(() => world.said.linedUp.delete(run.id)))
  },

  pause(world) {
    Object.assign(world.said, halted())
    world.tasks.halting.pause()
  },

  stop(world) {
    Object.assign(world.said, halted(), { hasGoneOnSinceStop: false, mayMakeSafe: true })
    world.shutter.owe('Stop')
    world.expectEnd(world.tasks.stop())
  },

  trip(world) {
    world.said.mayMakeSafe = true
    world.hardware.hutch.values.y = 9
  },

  recover(world) {
    world.hardware.hutch.values.y = 0
    world.mend()
  },

  mend: (world) => world.mend(),
  fillDisk: (world) => world.fillDisk(),
  blind: ({ hardware }) => Object.assign(hardware, { isBlind: true }),
  interrupt: (world, { why }) => world.reopen(world.limit, why),
  release: ({ hardware }) => hardware.release(),
  jog: ({ hardware }, { to }) => Object.assign(hardware.rig.values, { z: to }),
  reopen: (world, { limit }) => world.reopen(limit),
  crash: (world, { hasArrived }) => world.crash(hasArrived),
}

const pick = (list, which) => list[which % list.length]

async function start(world, workflow, input) {
  setGoing(world, (await world.tasks.start(workflow, input)).id)
}

function setGoing({ said }, run) {
  said.going.add(run)
  said.hasGoneOnSinceStop = true
}

function noteQueueStart({ said }) {
  Object.assign(said, { isQueueGoing: true, hasGoneOnSinceStop: true })
}

async function answer(world, which, choose) {
  const { store, said } = world
  const question = pick(store.questions.open(), which)
  if (!question) return

  const call = question.call === null ? undefined : store.calls.get(question.call)
  const given = choose(question, call)
  const root = rootOf(store, question.run)
  await world.tasks.answer(question.id, given)

  if (root.status === 'waiting') setGoing(world, root.id)
  if (given.kind === 'retry') said.retries.add(call.id)
  if (given.kind === 'happened' || given.kind === 'fail') said.verdicts.add(call.id)
  if (given.kind === 'deny' && call) said.denials.add(placeOf(call))
  if (given.kind === 'keep') world.shutter.noteKept(root.id, question.body.differences)
  if (given.kind === 'restore') said.restores.push(...question.body.differences.map(restoring))
  if (given.kind !== 'approve') return

  const terms = question.body.terms ?? given.grant ?? []
  said.grants.push(...terms.map((term) => ({ run: question.run, term, used: 0 })))
  if (call) {
    const input = { ...call.sent, ...given.input }
    said.approvals.set(placeOf(call), { tool: call.tool, input })
  }
}

function restoring({ parameter, was }) {
  return { tool: 'rig.set', input: { [parameter.replace('rig.', '')]: was } }
}
