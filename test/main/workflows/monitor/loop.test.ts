import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it, onTestFinished, vi } from 'vitest'
import { follow } from '../../../../main/cli/follow/follow.ts'
import { hostEngine } from '../../../../main/server/host.ts'
import { HOUR_MS, sleepComputer } from '../../../support/clock.ts'
import { scriptedModel } from '../../../support/model-server.ts'
import { moves, openLab } from '../../../support/open-lab.ts'
import { scratchFolder } from '../../../support/scratch.ts'
import { alertsOf, childrenOf, dueAfter, until } from './support.ts'

const steady = () => ({ text: 'Steady' })

function begin({ api }, input = {}) {
  return api.start({ workflow: 'loop', input: { prompt: 'Check', interval: '1h', ...input } })
}

describe('a loop', () => {
  it('takes one turn for all that the computer slept through, and expires', async () => {
    const lab = await openLab({ replies: steady })
    const run = await begin(lab)
    await dueAfter(lab, run, 1)

    sleepComputer(30 * HOUR_MS)
    expect(await dueAfter(lab, run, 2)).toBeGreaterThan(Date.now() + 0.9 * HOUR_MS)

    sleepComputer(6 * 24 * HOUR_MS)
    expect((await lab.settled(run)).result).toEqual({ outcome: 'expired', turns: 2, failures: 0 })
    expect(childrenOf(lab, run).map(({ result }) => result.reply)).toEqual(['Steady', 'Steady'])
  })

  it('begins no turn while one waits for approval, even across a restart', async () => {
    const first = await openLab({ replies: [moves({ z: 1 }), { text: 'Moved' }] })
    const run = await begin(first)
    await first.question()

    sleepComputer(5 * HOUR_MS)
    expect((await first.call('rig.set', { x: 1 })).status).toBe('completed')
    const lab = await first.reopen()
    await lab.answer('approve')

    expect(await dueAfter(lab, run, 1)).toBeGreaterThan(Date.now() + 0.9 * HOUR_MS)
    expect(childrenOf(lab, run)).toHaveLength(1)
    expect(lab.rig.ledger).toEqual(['x=1', 'z=1'])
  })

  it('is halted by Stop until it is resumed', async () => {
    const lab = await openLab({ replies: steady })
    const run = await begin(lab, { count: 2 })
    await dueAfter(lab, run, 1)

    await lab.api.stop()
    sleepComputer(3 * HOUR_MS)
    expect(lab.store.runs.get(run.id).status).toBe('stopped')
    expect((await lab.resume(run)).result).toEqual({ outcome: 'finished', turns: 2, failures: 0 })
  })

  it('outlives failed turns, and tells of the first', async () => {
    const lab = await openLab({ replies: [] })
    const run = await lab.settled(await begin(lab, { interval: '1s', count: 2 }))

    expect(run.result).toEqual({ outcome: 'finished', turns: 2, failures: 2 })
    expect(alertsOf(lab, run)).toEqual([expect.stringMatching(/A turn failed/)])
  })

  it('spends one budget over all its turns', async () => {
    const image = { calls: [{ name: 'rig_acquire_image', arguments: {} }] }
    const keys = { budget: { acquisitions: 1 }, approval: { 'rig.*': 'allow' } }
    const lab = await openLab({ keys, replies: [image, steady(), image, steady()] })
    const run = await lab.settled(await begin(lab, { interval: '1s', count: 2 }))

    expect(childrenOf(lab, run).flatMap(lab.outcomes)).toEqual(['succeeded', 'refused'])
  })

  it('lets the operator reply to a turn, in a chat of its own, and stays halted', async () => {
    const lab = await openLab({ replies: [steady(), { text: 'Since noon' }] })
    const run = await begin(lab)
    await dueAfter(lab, run, 1)
    await lab.api.stop()

    const [turn] = childrenOf(lab, run)
    const chat = await lab.settled(await lab.api.send({ run: turn.id, text: 'Since when?' }))
    expect(chat).toMatchObject({ parent: null, result: { reply: 'Since noon' } })
    expect(JSON.stringify(lab.model.requests[1])).toMatch(/Check.*Steady.*Since when/)
    expect(lab.store.runs.get(run.id).status).toBe('stopped')
  })
})

describe('in a hosted lab', () => {
  async function host() {
    const [home, folder] = [scratchFolder(), scratchFolder()]
    vi.stubEnv('FIDUCIAL_HOME', home)
    onTestFinished(() => void vi.unstubAllEnvs())

    const lab = join(folder, 'lab.yaml')
    const { config } = await scriptedModel(steady)
    const instruments = { scope: { driver: 'simulated-microscope' } }
    writeFileSync(
      lab,
      JSON.stringify({ instruments, models: [config], safeState: { 'scope.z': 1 } }),
    )

    const { api, close } = await hostEngine({ lab })
    onTestFinished(() => close())
    return { api, home, folder }
  }

  it('takes its prompt from loop.md: beside the lab file, or else in the data folder', async () => {
    const { api, home, folder } = await host()
    const start = () => api.start({ workflow: 'loop', input: {} })
    await expect(start()).rejects.toThrow(`write one in ${join(folder, 'loop.md')} or`)

    writeFileSync(join(home, 'loop.md'), '\ufeffCheck the beam.\r\nThen the cryostat.\r\n')
    expect((await start()).input).toEqual({
      prompt: 'Check the beam.\nThen the cryostat.',
      interval: '10min',
    })

    writeFileSync(join(folder, 'loop.md'), 'Check the focus.')
    expect((await start()).title).toBe('Every 10 min: Check the focus.')

    writeFileSync(join(folder, 'loop.md'), '\n')
    await expect(start()).rejects.toThrow(/loop.md is empty/)
  })

  it('keeps a terminal that follows it through a reload', async () => {
    const { api } = await host()
    const input = { measure: 'scope.z', interval: '100ms', count: 8 }

    // The pause reaches the terminal, and the resuming only once it has twice looked for a console.
    const looks = []
    async function* events(...asked) {
      for await (const event of await api.events(...asked)) {
        yield event
        if (!event.runs?.some(({ status }) => status === 'paused')) continue
        await until(() => looks.length > 1)
      }
    }
    const slow = { overview: api.overview, events, consoles: () => looks.push(0) && api.consoles() }
    const following = follow(slow, () => api.start({ workflow: 'monitor', input }), {})

    await until(async () => (await api.overview()).runs.length > 0)
    await api.setup.reload()
    expect((await following).run.status).toBe('completed')
    expect(looks.length).toBeGreaterThan(1)
  })

  it('goes on through a reload, as a monitor does, with no Stop', async () => {
    const { api } = await host()
    await begin({ api })
    await api.start({ workflow: 'monitor', input: { measure: 'scope.z', interval: '100ms' } })
    const runs = async () => (await api.overview()).runs
    await until(async () => (await runs()).some(({ status }) => status === 'completed'))

    expect(await api.setup.reload()).toBe('applied')
    const roots = (await runs()).filter(({ parent }) => parent === null)
    expect(roots.map(({ workflow, status }) => `${workflow} ${status}`)).toEqual([
      'loop running',
      'monitor running',
    ])
    expect(await runs()).toHaveLength(3)
  })
})
