import { expect, test } from 'vitest'
import { offeredNames, promisedNames } from './surface.ts'

test('every name that was ever offered to a program or a lab file still is', async () => {
  const offered = new Set(await offeredNames())
  const promised = promisedNames()

  expect(promised.length).toBeGreaterThan(0)
  expect(promised.filter((name) => !offered.has(name))).toEqual([])
})
