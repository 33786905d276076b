import { expect, test } from 'vitest'
import { drivers } from '../../instruments/drivers.ts'
import { projectionOf } from '../../main/server/projection.ts'
import { emptyMirror, merge } from '../../renderer/engine/mirror.ts'
import { entriesOf } from '../../renderer/timeline/entries.ts'
import { advance, spanAround } from '../../renderer/timeline/step-window.ts'
import { absenceAt, nextToPlay, stackOfRun } from '../../renderer/viewer/stack/stack.ts'
import { openLab } from '../support/open-lab.ts'

const SURVEY = {
  imager: 'scope',
  field: { width: 3.2, step: 0.1 },
  sites: [0, 20].map((x) => ({ x, y: 0 })),
  channels: [{ name: 'A' }, { name: 'B', stack: false, everyNth: 2 }],
  stack: { parameter: 'scope.z', range: [-1, 1], points: 3 },
  times: 3,
}

async function surveyed(faults = []) {
  const scope = { driver: 'simulated-microscope', faults }
  const keys = { instruments: { scope }, approval: { survey: 'allow' } }
  const lab = await openLab({ keys, drivers })
  const run = await lab.settled(await lab.api.start({ workflow: 'survey', input: SURVEY }))
  return { ...lab, run, frames: lab.store.frames.where('true ORDER BY id') }
}

test('each frame is found by its index, in any order of keys, and projected exactly', async () => {
  const { api, store, run, frames } = await surveyed()
  const reversed = frames.map(({ index }) => Object.fromEntries(Object.entries(index).reverse()))
  const skipped = { round: 1, site: 0, channel: 1, plane: 1 }

  const { ids } = await api.framesAt({ run: run.id, indices: [skipped, ...reversed] })
  expect(ids).toEqual(frames.map(({ id }) => id))
  expect(await api.latestIndexed({ run: run.id })).toEqual(frames.at(-1))

  const planes = await Promise.all(frames.slice(0, 3).map((frame) => store.frames.pixels(frame)))
  const { buffer } = await projectionOf(store.frames, { ids: '1,2,3' })
  const highest = planes[0].map((_, at) => Math.max(...planes.map((plane) => plane[at])))
  expect([...new Uint16Array(buffer)]).toEqual([...highest])
})

test("a branch has its original's frames up to where it began, and then its own", async () => {
  const { api, store, run, settled } = await surveyed()
  const { id: from } = store.checkpoints.first(`label LIKE 'Round 1%done'`)
  const branch = await settled(await api.resume({ from }))
  const indices = [0, 1].map((round) => ({ round, site: 0, channel: 0, plane: 0 }))

  const { ids } = await api.framesAt({ run: branch.id, indices })
  const takers = ids.map((id) => store.frames.get(id).run)
  expect(takers).toEqual([run.id, branch.id])
})

test('a gap is skipped, missing or yet to come, and play passes over the first and last', async () => {
  const { run, frames } = await surveyed()
  const latest = frames.find(({ index }) => index.round === 2 && index.site === 0)
  const stack = stackOfRun({ ...run, status: 'paused' }, latest)
  const at = (round, site, channel, plane) => ({ round, site, channel, plane })

  const gaps = [at(1, 0, 1, 1), at(0, 0, 1, 0), at(1, 1, 0, 0), at(2, 0, 0, 1)]
  expect(gaps.map((index) => absenceAt(stack, index).state)).toEqual([
    'Skipped',
    'Skipped',
    'Missing',
    'Not taken yet',
  ])
  expect(absenceAt(stackOfRun(run, latest), gaps[3]).state).toBe('Missing')

  const [time] = stack.axes
  expect(nextToPlay(stackOfRun(run, frames.at(-1)), at(0, 0, 1, 1), time).round).toBe(2)
  expect(nextToPlay(stack, at(1, 1, 0, 0), time).round).toBe(0)
})

test('the timeline folds the same calls live as afterwards, and no failure or mark', async () => {
  const { api, run } = await surveyed([{ kind: 'dropped-frame', from: 6, count: 1 }])
  const record = await api.record({ run: run.id })
  const last = record.checkpoints.at(-1).step
  const empty = { run: run.id, last: 0, rows: emptyMirror, ...spanAround(undefined, 0) }

  const live = advance({ ...empty, talliedTo: 0, tallies: [] }, record, false)
  const routine = await api.routine({ run: run.id, from: 0, to: last })
  const rows = merge(emptyMirror, [{ ...record, ...routine }])
  const loaded = { ...empty, last, rows, talliedTo: last, tallies: routine.tallies }

  const told = (window) => entriesOf(window, []).map(({ kind, row }) => [kind, row.seq, row.tools])
  expect(told(live)).toEqual(told(loaded))
  expect(live.rows.calls.values().map(({ status }) => status)).toEqual(['failed'])
  expect(told(live).filter(([kind]) => kind === 'mark')).toHaveLength(1)

  const counted = live.tallies.flatMap(({ tools }) => Object.values(tools))
  expect(counted.reduce((sum, count) => sum + count)).toBe(record.calls.length - 1)
})

test('packed points are the measurements', async () => {
  const { api, run } = await surveyed()
  const { measurements } = await api.record({ run: run.id })
  const packed = JSON.parse(await (await api.points({ run: run.id, from: 0, to: 100 })).text())

  expect(packed).toHaveLength(6)
  expect(packed).toEqual(
    measurements.map(({ id, at, series, position, values, frame, mark }) => {
      return [id, at, series, position, values, frame, mark]
    }),
  )
})
