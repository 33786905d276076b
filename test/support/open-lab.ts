import { join } from 'node:path'
import { createRouterClient } from '@orpc/server'
import { expect, onTestFinished } from 'vitest'
import { InputError } from '../../common/errors.ts'
import { openEngine } from '../../main/lab/engine.ts'
import { parseLab } from '../../main/lab/file/read-lab.ts'
import { createRouter } from '../../main/server/router.ts'
import { scriptedModel } from './model-server.ts'
import { makeRig } from './rig.ts'
import { scratchFolder } from './scratch.ts'
import { virtualTime } from './virtual-time.ts'

const IS_BUSY = ['running', 'queued']

/**
 * A real engine on a real database, driven through the console's API. Its lab has one instrument,
 * `rig`, unless `keys` (those of a lab file) says otherwise. `replies` scripts a model.
 * As for `check`, a part that is out of use is an error, unless the lab `hasFaults`.
 */
export async function openLab(options = {}) {
  const { rig = makeRig(), keys = {}, replies, workflows = [], drivers = {} } = options
  const { database = join(scratchFolder(), 'experiment.db'), time = virtualTime() } = options
  const model = options.model ?? (replies && (await scriptedModel(replies)))

  const file = {
    instruments: { rig: { driver: 'rig' } },
    models: model ? [model.config] : [],
    ...keys,
  }
  const catalogue = { rig: async () => rig.driver, ...drivers }
  const config = await parseLab(JSON.stringify(file), { drivers: catalogue })
  const engine = await openEngine(config, database, { workflows, clock: time.clock })
  onTestFinished(() => engine.close())

  const [fault] = engine.description.faults
  if (fault && !options.hasFaults) throw new InputError(fault.message)

  const api = createRouterClient(createRouter(engine))
  const { store } = engine

  /** The run, once it is no longer running or queued. */
  async function settled({ id }) {
    await expect
      .poll(() => IS_BUSY.includes(store.runs.get(id).status), { interval: 2 })
      .toBe(false)
    return store.runs.get(id)
  }

  /** The oldest open question, once there is one. */
  async function question() {
    await expect.poll(() => store.questions.open().length, { interval: 2 }).toBeGreaterThan(0)
    return store.questions.open()[0]
  }

  async function answer(given) {
    const { id } = await question()
    await api.answer({ question: id, answer: typeof given === 'string' ? { kind: given } : given })
  }

  /** Starts a workflow, and approves its first question. */
  async function approved(workflow, input) {
    const run = await api.start({ workflow, input })
    await answer('approve')
    return run
  }

  return {
    rig,
    model,
    config,
    engine,
    api,
    store,
    database,
    settled,
    question,
    answer,
    approved,
    clock: time.clock,
    pass: time.pass,
    /** Long enough for several readings of a watched parameter. */
    aWhile: () => time.pass(600),
    call: async (tool, input) => settled(await api.call({ tool, input })),
    chat: (message = 'Go') => api.start({ workflow: 'chat', input: { message } }),
    resume: async ({ id }) => settled(await api.resume({ run: id })),
    calls: ({ id }) => store.calls.where('run = ? ORDER BY id', id),
    outcomes: ({ id }) => store.calls.where('run = ? ORDER BY id', id).map(({ status }) => status),
    sent: (entry) => expect.poll(() => rig.ledger, { interval: 2 }).toContain(entry),

    /** Closes the engine, and opens another on the same database and instrument. */
    async reopen(changed = {}) {
      await engine.close()
      return openLab({ ...options, rig, model, database, time, ...changed })
    },
  }
}

/** A model's reply that sets parameters of the rig, one call for each of `targets`. */
export function moves(...targets) {
  return { calls: targets.map((each) => ({ name: 'rig_set', arguments: each })) }
}

/** The input of a scan of rig.z through 1, 2, ... `points`. */
export function sweep(points, more = { measure: 'rig.signal' }) {
  return { axes: [{ parameter: 'rig.z', from: 1, to: points, points }], ...more }
}

/** The texts of the tool results in a request to the model. */
export function resultsIn(request) {
  return request.messages.filter(({ role }) => role === 'tool').map(({ content }) => content)
}
