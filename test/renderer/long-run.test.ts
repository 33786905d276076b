import { expect, test } from 'vitest'
import { shapeOfField } from '../../common/frames/geometry.ts'
import { NO_ROWS } from '../../main/store/feed.ts'
import { BY_OPERATOR } from '../../main/store/run-policy.ts'
import { BACKGROUND } from '../../main/tasks/declaration.ts'
import { emptyMirror } from '../../renderer/engine/mirror.ts'
import { withPresent } from '../../renderer/engine/present.ts'
import { withMapRows } from '../../renderer/map/map-rows.ts'
import { advance, spanAround } from '../../renderer/timeline/step-window.ts'

const STEPS = 12_000
const FIELD = { y: 0, width: 1, height: 1, step: 0.01 }

/** The feed of run 9, a time lapse of three places, in batches of 100 steps. */
const FEED = Array.from({ length: STEPS / 100 }, (_, batch) => {
  const rows = Array.from({ length: 100 }, (_, at) => {
    const step = 100 * batch + at
    return { id: step + 10, run: 9, step }
  })
  const frameOf = (row) => ({
    ...row,
    index: {},
    ...shapeOfField({ ...FIELD, x: row.step % 3 }, 'um'),
  })

  return {
    ...NO_ROWS,
    seq: batch + 2,
    checkpoints: rows,
    messages: rows,
    calls: rows.map((row) => ({ ...row, endedAt: 1 })),
    frames: rows.map(frameOf),
    measurements: rows.map((row) => ({ ...row, mark: row.step === 5 ? 'Lost' : null })),
  }
})

const stepsIn = (table) => table.values().map(({ step }) => step)
const range = (from, to) => Array.from({ length: to - from }, (_, at) => from + at)
const atStart = { run: 9, last: 0, rows: emptyMirror, tallies: [], ...spanAround(undefined, 0) }

test('the console keeps few rows of a long run, and all that are still needed', () => {
  const before = {
    seq: 1,
    runs: [
      { id: 1, policy: BY_OPERATOR, status: 'completed' },
      { id: 2, policy: BACKGROUND, status: 'running' },
    ],
    checkpoints: [{ id: 1, run: 2 }],
    calls: [
      { id: 1, run: 1, endedAt: 1 },
      { id: 2, run: 2, endedAt: null },
      { id: 3, run: 2, endedAt: 1 },
      { id: 4, run: 2, endedAt: 1 },
    ],
    questions: [{ id: 1, status: 'open', call: 3 }],
    frames: [{ id: 1, run: 1, index: {} }],
  }
  const rows = [before, ...FEED].reduce((held, batch) => withPresent(held, [batch]), emptyMirror)

  expect(Math.max(...Object.values(rows).map(({ size }) => size))).toBeLessThan(600)
  expect([1, 2, 3, 4].filter((id) => rows.calls.has(id))).toEqual([1, 2, 3])
  expect([rows.checkpoints.has(1), rows.frames.has(1)]).toEqual([true, true])
  expect(stepsIn(rows.checkpoints).at(-1)).toBe(STEPS - 1)
})

test("a timeline at the end holds a run's latest steps, with none missing", () => {
  const window = FEED.reduce((held, batch) => advance(held, batch, false), atStart)

  expect(window).toMatchObject({ from: STEPS - 500, to: Infinity, last: STEPS - 1 })
  expect(stepsIn(window.rows.calls)).toEqual(range(STEPS - 500, STEPS))
})

test('a timeline that is being read stays where it is, and stops growing', () => {
  const window = FEED.reduce((held, batch) => advance(held, batch, true), atStart)

  expect(window).toMatchObject({ from: 0, to: 2000, last: STEPS - 1 })
  expect(stepsIn(window.rows.calls)).toEqual(range(0, 2000))
})

test('any step that is asked for lies in its window', () => {
  for (const last of [0, 249, 250, 499, 500, 749, 1234]) {
    const missed = range(0, last + 1).filter((step) => {
      const { from, to } = spanAround(step, last)
      return step < from || step >= to
    })
    expect(missed).toEqual([])
  }
})

test('a map lets covered frames and the old path go, and keeps what is marked', () => {
  const { frames, measurements } = FEED.reduce(withMapRows, emptyMirror)

  expect(frames.size).toBeLessThanOrEqual(5000)
  expect(stepsIn(frames).slice(-3)).toEqual(range(STEPS - 3, STEPS))
  expect(measurements.size).toBeLessThan(10_100)
  expect(stepsIn(measurements)[0]).toBe(5)
})
