import { expect, test } from 'vitest'
import { secretHider, settingsOfArguments, startOf } from '../../instruments/secrets.ts'

test('hides a secret with or without its scheme, and no other setting', () => {
  const settings = { Authorization: 'Token abc123', PASSWORD: 'big cat', MODE: 'simulated' }
  const hide = secretHider(Object.entries(settings))

  expect(hide('abc123, big cat, simulated')).toBe('[hidden], [hidden], simulated')
})

test('hides a password among arguments, however it is spelt, and no path or ordinary word', () => {
  const args = ['-u', 'C:\\lab\\server.py', '--url=https://me:top%2Fsecret@cam/?author=Rosalind']
  const hide = secretHider(settingsOfArguments(args))

  expect(hide('top/secret, top%2Fsecret, top\\/secret')).toBe('[hidden], [hidden], [hidden]')
  expect(hide('C:\\lab\\server.py, Rosalind')).toBe('C:\\lab\\server.py, Rosalind')
})

test('a long text is not cut in the middle of a secret', () => {
  expect(startOf('Refused: hunter2hunter2 is wrong', 20)).toBe('Refused: …')
})
