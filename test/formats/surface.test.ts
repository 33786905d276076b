import { expect, test } from 'vitest'
import { isShown, offeredNames, promisedNames } from './surface.ts'

test('every name that the user docs have promised is still offered', async () => {
  const offered = new Set(await offeredNames())
  const promised = promisedNames()

  expect(promised.length).toBeGreaterThan(0)
  expect(promised.filter((name) => !offered.has(name))).toEqual([])
})

test('a name is promised only if one page shows all of it', () => {
  const pages = ['`scan` takes `axes: [{ from: 0 }]`, or `lab.api.queue.add`', '`points`']

  expect(isShown('workflow scan axes.from', pages)).toBe(true)
  expect(isShown('workflow scan axes.points', pages)).toBe(false)
  expect(isShown('route /rpc/queue/add', pages)).toBe(true)
  expect(isShown('route /rpc/scan', pages)).toBe(false)
})
