import { expect, test } from 'vitest'
import { isSecret } from '../../common/secret-names.ts'
import {
  replaceSecretsWithin,
  secretHider,
  settingsOfArguments,
  startOf,
} from '../../common/secrets.ts'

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

test.for([
  ['pass', 'abc'],
  ['DB_PASS_2', 'abc'],
  ['sshPassphrase', 'big cat'],
  ['pin', 1234],
  ['doorPin', '0042'],
  ['--pin', 'hunter2'],
  ['SECRET_KEY_BASE', 'abcdef12'],
  ['X-Auth', 'abcdef12'],
  ['apiKeys', ['abcdef12']],
])('%s: %j is a secret', ([name, value]) => {
  expect(isSecret(name, value)).toBe(true)
})

test.for([
  ['bypass', 'valve-one'],
  ['passes', 300],
  ['spin', 'parallel'],
  ['lowPass', 1000],
  ['passEnergy', 'PE_100eV'],
  ['pass', 2],
  ['pin', 13],
  ['trigger_pin', 'GPIO17'],
  ['pin', { pv: 'BL1:PIN' }],
  ['filter.pass', 'closed'],
  ['contextTokens', 128_000],
  ['tokenFile', './remote.token'],
  ['author', 'Rosalind'],
])('%s: %j is no secret', ([name, value]) => {
  expect(isSecret(name, value)).toBe(false)
})

test("finds a PIN within a text, and leaves a pin or a PV's name", () => {
  const text = 'pin=7319 pin=13 BL1:PIN:current bypass=on,token=abc'
  expect(replaceSecretsWithin(text, () => '*')).toBe(
    'pin=* pin=13 BL1:PIN:current bypass=on,token=*',
  )
})
