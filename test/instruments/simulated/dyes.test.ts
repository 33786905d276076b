import { describe, expect, test } from 'vitest'
import { stageToPixel } from '../../../common/frames/geometry.ts'
import { cellsIn, cellsOf, slideHeightAt } from '../../../instruments/simulated/cells.ts'
import { connect, IDEAL, largestDifference, mean, signalOf } from './connect.ts'

const STILL = { ...IDEAL, blur: 0.05, bestFocus: 4, bleaching: false }
const BACKGROUND = 50

const [cell] = cellsIn(1, { x: 210, y: -140 }, { width: 20, height: 20 })
const above = (frame) => mean(signalOf(frame)) - BACKGROUND

function brightnessAt(frame, place) {
  const { x, y } = stageToPixel(frame.geometry, place)
  return signalOf(frame)[Math.round(y) * frame.width + Math.round(x)] - BACKGROUND
}

/** Time passes only when the simulator sleeps or the test says so. */
function handClock() {
  let now = 0
  async function sleep(ms) {
    now += ms
  }
  return { now: () => now, elapsed: () => now, sleep }
}

test('DAPI shows each nucleus where the truth has it, and nothing between them', async () => {
  const scope = await connect(STILL)
  await scope.set('Channel', 'DAPI')
  await scope.set('z', 4)
  const frame = await scope.acquire({ width: 100, height: 100, step: 0.5 })
  const cells = cellsIn(1, { x: 0, y: 0 }, { width: 80, height: 80 })

  expect(frame.channels.map(({ name }) => name)).toEqual(['signal'])
  expect(cells.length).toBeGreaterThan(25)
  for (const each of cells) {
    expect(brightnessAt(frame, each)).toBeGreaterThan(450)
    expect(brightnessAt(frame, { x: each.x + 3.6, y: each.y })).toBeLessThan(60)
  }
  expect(above(await scope.acquire({ x: 480 }))).toBe(0)
})

test.for([
  ['DAPI', 0, 0],
  ['FITC', 2, 0.5],
])('a body stained with %s is brightest at its own depth', async ([dye, index, offset]) => {
  const body = cell.stained[dye][index]
  const scope = await connect(STILL)
  await scope.set('Channel', dye)

  const seen = []
  for (const away of [-0.4, 0, 0.4]) {
    await scope.set('z', 4 + body.z + offset + away)
    seen.push(
      brightnessAt(await scope.acquire({ x: body.x, y: body.y, width: 0.1, height: 0.1 }), body),
    )
  }
  expect(seen[1]).toBeGreaterThan(Math.max(seen[0], seen[2]))
})

test('the cells lie about a tilted plane', () => {
  expect(slideHeightAt({ x: 100, y: 100 })).toBeCloseTo(0.4)
  expect(cellsOf(1).every((each) => Math.abs(each.z - slideHeightAt(each)) <= 1)).toBe(true)
})

describe('bleaching', () => {
  async function lit(stateFile?) {
    const clock = handClock()
    const scope = await connect({ ...STILL, bleaching: true }, stateFile, clock)
    await scope.set('Channel', 'FITC')
    return { ...scope, wait: clock.sleep }
  }

  test('follows the light that a place has had, and outlasts a restart', async () => {
    const scope = await lit()
    const elsewhere = above(await scope.acquire({ x: 100 }))
    const fresh = above(await scope.acquire())

    await scope.set('shutter', 'closed')
    await scope.wait(600_000)
    await scope.set('shutter', 'open')
    expect(above(await scope.acquire()) / fresh).toBeCloseTo(1, 2)

    await scope.wait(60_000)
    await scope.instrument.close()
    const again = await lit(scope.stateFile)
    expect(above(await again.acquire()) / fresh).toBeCloseTo(0.5, 1)
    expect(above(await again.acquire({ x: 100 })) / elsewhere).toBeCloseTo(1, 2)
  })

  test('spares the other dye and the pattern', async () => {
    const [scope, fresh] = [await lit(), await lit()]
    await scope.wait(600_000)

    for (const channel of ['DAPI', 'Pattern']) {
      await Promise.all([scope, fresh].map(({ set }) => set('Channel', channel)))
      const [one, other] = [await scope.acquire(), await fresh.acquire()]
      expect(largestDifference(signalOf(one), signalOf(other))).toBe(0)
    }
  })

  test('shows from frame to frame of a series', async () => {
    const scope = await lit()
    const seen = []
    for await (const { frame } of scope.stream({ count: 3, intervalMs: 60_000 })) {
      seen.push(above(frame))
    }
    expect(seen[2] / seen[0]).toBeCloseTo(0.25, 1)
  })
})

test('the focus lock follows the slide with its offset, and is lost over bare glass', async () => {
  const scope = await connect({ ...STILL, focusLock: true })
  const state = () => Promise.all(['z', 'focusLock'].map(scope.read))
  await scope.set('focusOffset', 2)
  expect(await state()).toEqual([0, 'off'])

  await scope.set('continuousFocus', 'on')
  await scope.acquire({ x: 100 })
  expect(await state()).toEqual([7, 'locked'])

  await scope.set('x', 450)
  expect(await state()).toEqual([7, 'searching'])
})
