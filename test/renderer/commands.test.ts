import { expect, test } from 'vitest'
import { isCommand, parseCommand } from '../../renderer/composer/commands.ts'

test.each([
  '/call scope.set {"z":3}',
  '/call scope.set{ z: 3 }',
  ' /CALL  scope.set z: 3 ',
  '/call scope.set\r\nz: 3\r\n',
])('reads %j', async (text) => {
  expect(isCommand(text)).toBe(true)
  expect(await parseCommand(text)).toEqual({ kind: 'call', name: 'scope.set', input: { z: 3 } })
})

test('a command with no input has an empty one', async () => {
  expect((await parseCommand('/call scope.read')).input).toEqual({})
})

test('a message may begin with a path', () => {
  expect(isCommand('/data/run3.tif looks blurred')).toBe(false)
})

test.each([
  ['/cal scope.read', 'There is no command /cal'],
  ['/run', '/run needs a workflow'],
  ['/call scope.set { z: 3', 'must end with a }'],
  ['/call scope.set { z: 3, z: 4 }', 'given twice'],
  ['/call scope.set { z: 1,5 }', 'Write decimals with a point'],
])('says what is wrong with %s', async (text, message) => {
  await expect(parseCommand(text)).rejects.toThrow(message)
})
