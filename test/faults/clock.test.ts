import { setTimeout as sleep } from 'node:timers/promises'
import { expect, test, vi } from 'vitest'
import { ContactLost } from '../../common/errors.ts'
import { grbl } from '../../instruments/serial/grbl/grbl.ts'
import { follow } from '../../main/cli/follow/follow.ts'
import { News } from '../../main/lab/webhook/news.ts'
import { HOUR_MS, setClock, sleepComputer } from '../support/clock.ts'
import { grblBoard } from '../support/grbl-board.ts'
import { openLab, sweep } from '../support/open-lab.ts'
import { once } from '../support/rig.ts'

const YEAR_MS = 365 * 24 * HOUR_MS

/** A sleeping run looks at its clock every second. A busy machine only makes it look less. */
const letSleepersLook = () => sleep(1200)

const survey = (every) => ({ imager: 'rig', sites: [{ x: 1, y: 0 }], times: 3, every })
const labelOf = ({ store }, { id }) => store.checkpoints.first('run = ? ORDER BY id DESC', id).label

test('a clock set a year forward starts nothing, ends nothing and answers nothing', async () => {
  const lab = await openLab({ replies: () => ({ text: 'Steady' }) })
  const start = (workflow, input) => lab.api.start({ workflow, input })

  const lapse = await lab.approved('survey', survey(60))
  await expect.poll(() => labelOf(lab, lapse)).toMatch(/next is due/)
  const monitor = await start('monitor', { measure: 'rig.x', interval: '1h', duration: '8h' })
  const loop = await start('loop', { prompt: 'Check', interval: '1h' })
  await start('scan', sweep(2))
  await lab.question()
  await expect.poll(() => [monitor, loop].every((run) => labelOf(lab, run))).toBe(true)

  const { seq } = lab.store
  setClock(YEAR_MS)
  await letSleepersLook()

  expect(lab.store.seq).toBe(seq)
  expect(lab.rig.ledger).toEqual(['image@1,0'])
})

test("a clock set forward doesn't cut an interlock's wait short", async () => {
  const interlocks = [{ parameter: 'rig.signal', within: [0, 10], resumeAfter: '1h' }]
  const lab = await openLab({ keys: { interlocks } })
  lab.rig.values.z = 6
  expect((await lab.call('rig.set', { x: 1 })).status).toBe('failed')

  lab.rig.values.z = 0
  await lab.call('rig.set', { x: 1 })
  setClock(2 * HOUR_MS)

  expect((await lab.call('rig.set', { x: 1 })).status).toBe('failed')
  expect(lab.rig.ledger).toEqual([])
})

test('after the computer has slept through many rounds, a survey takes one', async () => {
  const lab = await openLab()
  const run = await lab.approved('survey', survey(60))
  await expect.poll(() => labelOf(lab, run)).toMatch(/Round 1 .* next is due/)

  sleepComputer(30 * HOUR_MS)
  await expect.poll(() => labelOf(lab, run)).toMatch(/Round 2 .* next is due/)

  const { state } = lab.store.checkpoints.first('true ORDER BY id DESC')
  expect(state.due).toBeGreaterThan(Date.now() + 0.9 * HOUR_MS)
})

test.for(['running', 'closed'])(
  "a clock set back while Fiducial is %s doesn't stall a survey",
  async (when) => {
    let lab = await openLab()
    once(lab.rig, 'expose', () => {
      if (when === 'running') setClock(-YEAR_MS)
      else void lab.api.pause({})
    })
    const run = await lab.settled(await lab.approved('survey', survey(0.002)))

    if (when === 'closed') {
      setClock(-YEAR_MS)
      lab = await lab.reopen()
      await lab.resume(run)
    }
    expect(lab.store.runs.get(run.id).result).toMatchObject({ images: 3 })
  },
)

test("a monitor's readings keep their order and their times while the clock is set to and fro", async () => {
  const lab = await openLab()
  let readings = 0
  lab.rig.on.read = async () => {
    setClock(++readings % 2 ? -YEAR_MS : YEAR_MS)
    return readings
  }

  const input = { measure: 'rig.x', interval: '100ms', count: 4, duration: '1h' }
  const run = await lab.settled(await lab.api.start({ workflow: 'monitor', input }))
  const { measurements } = await lab.api.record({ run: run.id })
  const seconds = measurements.map(({ position }) => position[0].value)

  expect(seconds).toHaveLength(4)
  expect(seconds).toEqual(seconds.toSorted((a, b) => a - b))
  expect(seconds[0]).toBeGreaterThanOrEqual(0)
})

test('--in-doubt retry is one retry, though the clock is set back under it', async () => {
  const lab = await openLab()
  lab.rig.on.expose = async () => {
    if (lab.rig.ledger.length < 5) throw new ContactLost('The line went dead.')
  }
  const run = await lab.call('rig.dose', { amount: 1 })

  function resume() {
    setClock(-YEAR_MS)
    return lab.api.resume({ run: run.id })
  }
  expect((await follow(lab.api, resume, { inDoubt: 'retry' })).run.status).toBe('waiting')
  expect(lab.rig.ledger).toEqual(['dose 1', 'dose 1'])
})

test("a model's back-off isn't stretched by a clock that is set back", async () => {
  const replies = (_body, index) => (index === 0 ? { status: 503 } : { text: 'Here' })
  const lab = await openLab({ replies })
  const realNow = Date.now
  let looks = 0
  const spy = vi.spyOn(Date, 'now').mockImplementation(() => realNow() - ++looks * HOUR_MS)

  const run = await lab.settled(await lab.chat()).finally(() => spy.mockRestore())
  expect(run.result).toEqual({ reply: 'Here' })
})

test('the end of a run is still news after the clock is set back', async () => {
  const lab = await openLab({ keys: { approval: { '*': 'allow' } } })
  const news = new News(lab.store, () => false)

  setClock(-HOUR_MS)
  await lab.settled(await lab.api.start({ workflow: 'scan', input: sweep(1) }))
  expect(news.take()).toEqual([expect.stringContaining('is done')])
})

test("a GRBL stage's old report doesn't pass for fresh after the clock is set back", async (context) => {
  const board = await grblBoard(context, { bootMs: 150 })
  const instruments = { stage: { driver: 'grbl', path: board.path } }
  const lab = await openLab({ keys: { instruments }, drivers: { grbl: async () => grbl } })
  const read = async () => (await lab.call('stage.read', {})).result.x
  const before = await read()

  setClock(-HOUR_MS)
  board.position.x -= 3
  await expect.poll(read, { interval: 50 }).not.toBe(before)
})
