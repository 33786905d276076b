import { Hono } from 'hono'
import { expect, test } from 'vitest'
import { unpackPicture } from '../../../../common/frames/live-picture.ts'
import { liveFrames } from '../../../../main/server/live-frames.ts'
import { beads, historiesIn, openScope, witnessed } from '../../../support/micro-manager.ts'

const PATIENT = { timeout: 20_000, interval: 5 }

test('a series opens the shutter once, or for each of its slow frames', async (context) => {
  const lab = await openScope(context, witnessed())
  const fast = await lab.call('acquire_series', { count: 3 })
  const slow = await lab.call('acquire_series', { count: 2, intervalMs: 200 })
  expect([fast.count, slow.count]).toEqual([3, 2])

  const frames = await Promise.all(
    lab.store.frames.where('1').map(({ id }) => lab.store.frames.load(id)),
  )
  const [open, close] = ['TShutter.ShutterState=True', 'TShutter.ShutterState=False']
  expect(historiesIn(context, frames)).toEqual([[open], [], [], [close, open], [close, open]])
}, 60_000)

test('live view follows the settings, gives way to a Snap, and ends on Stop', async (context) => {
  const lab = await openScope(context, beads(64))
  const run = await lab.api.call({ tool: 'scope.live_view', input: {} })
  const app = new Hono().get('/live', liveFrames(lab.engine, 'operator'))
  let seen = 0

  async function widthShown() {
    const response = await app.request(`/live?run=${run.id}&window=only&seen=${seen}`)
    if (response.status !== 200) return undefined
    const { tally, frame } = unpackPicture(await response.arrayBuffer())
    seen = tally.frames
    return frame.width
  }

  await expect.poll(widthShown, PATIENT).toBe(64)
  await lab.set({ Channel: 'FITC', x: 15, exposure: 3, binning: 2 })
  await expect.poll(widthShown, PATIENT).toBe(32)

  expect((await lab.snap()).geometry.perColumn).toEqual({ x: 2, y: 0 })
  await lab.set({ region: '0, 0, 16, 16' })
  await expect.poll(widthShown, PATIENT).toBe(16)
  expect(await lab.peek('shutter')).toBe('open')

  expect(await lab.api.stop()).toEqual({ problems: [] })
  await lab.ended(run)
  expect(await lab.peek('shutter')).toBe('closed')
  expect(lab.store.frames.where('1')).toHaveLength(1)
}, 60_000)
