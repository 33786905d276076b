import { setImmediate as yieldThread } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { InputError } from '../../../common/errors.ts'
import { openLab, sweep } from '../../support/open-lab.ts'

const POINTS = 4
const ACTIONS = ['answer', 'answer', 'resume', 'resume', 'pause', 'stop', 'move', 'reopen']
const ANSWERS = { grant: 'approve', moved: 'restore', 'in-doubt': 'retry' }

/** What the operator does, and how many turns of the event loop pass after it. */
const Script = fc.array(fc.tuple(fc.constantFrom(...ACTIONS), fc.nat(12)), {
  minLength: 6,
  maxLength: 20,
})

const scripts = await fc.sample(Script, { seed: 7, numRuns: 25 })

test.each(scripts.map((script) => [script]))(
  'a scan sends only what it records, rests after Stop and ends whole, in order %#',
  async (script) => {
    let lab = await openLab()
    const { rig } = lab
    rig.on.expose = ({ signal }) => turns(3, signal)
    rig.on.write = async (name, target, { signal }) => {
      await turns(3, signal)
      rig.values[name] = target
    }
    const { id } = await lab.approved('scan', sweep(POINTS, { imager: 'rig' }))

    const actions = {
      pause: () => lab.engine.tasks.halting.pause(),
      resume: () => lab.engine.tasks.resume(id),
      move: () => lab.engine.tasks.call('rig.set', { z: 20 }),
      async answer() {
        const [open] = lab.store.questions.open()
        if (open) await lab.engine.tasks.answer(open.id, { kind: ANSWERS[open.body.kind] })
      },
      async stop() {
        const sent = rig.ledger.length
        expect(await lab.engine.tasks.stop()).toEqual([])
        await turns(10)
        expect(rig.ledger).toHaveLength(sent)
        expect(lab.store.runs.where(`status IN ('running', 'queued', 'waiting')`)).toEqual([])
      },
      async reopen() {
        lab = await lab.reopen()
      },
    }

    for (const [action, wait] of script) {
      await unlessRefused(actions[action])
      await turns(wait)
    }
    for (let round = 0; round < 10; round++) {
      await lab.engine.idle()
      await unlessRefused(actions.answer)
      await unlessRefused(actions.resume)
    }

    expect((await lab.settled({ id })).status).toBe('completed')
    expect(lab.store.calls.where('startedAt IS NOT NULL')).toHaveLength(rig.ledger.length)
    expect(lab.store.calls.where('endedAt IS NULL')).toEqual([])
    expect(lab.store.measurements.where('mark IS NULL')).toHaveLength(POINTS)

    const heights = lab.store.frames.where('true').map(({ parameters }) => parameters['rig.z'])
    expect(heights).toEqual([1, 2, 3, 4])
  },
)

async function turns(count, signal = undefined) {
  for (let turn = 0; turn < count; turn++) await yieldThread(undefined, { signal })
}

/** Some actions make no sense at some moments, such as resuming a run that has completed. */
async function unlessRefused(action) {
  try {
    await action()
  } catch (error) {
    if (!(error instanceof InputError)) throw error
  }
}
