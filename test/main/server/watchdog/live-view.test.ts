import { beforeEach, expect, test } from 'vitest'
import { needsPosix } from '../../../support/child-process.ts'
import { workbench } from '../../cli/workbench.ts'
import { hasEnded, kill, watchdogsOf } from './hutch.ts'

beforeEach(needsPosix)

test('an engine that is killed during live view has its shutter closed by the watchdog', async () => {
  const bench = workbench({ safeState: { 'scope.shutter': 'closed' } })
  const { program, address, api } = await bench.serve()
  const [watching] = await api.viewOnly.open({ host: '127.0.0.1' })
  const { id } = await api.call({ tool: 'scope.live_view' })

  async function statusAt(site) {
    const { origin, searchParams } = new URL(site)
    const headers = { authorization: `Bearer ${searchParams.get('token')}` }
    return (await fetch(`${origin}/live?run=${id}`, { headers })).status
  }
  expect(await statusAt(watching)).toBe(204)
  await expect.poll(() => statusAt(address)).toBe(200)
  expect(await statusAt(watching)).toBe(200)

  const [watchdog] = watchdogsOf(program)
  await kill(program)
  await expect.poll(() => hasEnded(watchdog)).toBe(true)

  const { json: runs } = await bench.fiducial('runs', '--json')
  const safe = runs.find(({ title }) => title === 'Safe state: scope.shutter closed')
  const { calls } = (await bench.fiducial('show', `${safe.run}`, '--json')).json
  expect(calls).toMatchObject([
    { status: 'succeeded', reason: expect.stringContaining('watchdog') },
  ])
})
