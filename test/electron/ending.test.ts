import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, expect, test } from 'vitest'
import { ensureBuilt } from '../../scripts/checkout.js'
import { needsPosix, writeFiles } from '../support/child-process.ts'
import { scratchFolder } from '../support/scratch.ts'
import { openShell } from './shell.ts'

const SHUTTER = `
import { appendFileSync } from 'node:fs'
import { defineDriver, z } from 'fiducial'

let value = 'open'
const note = (line) => appendFileSync('ledger', line + '\\n')
const shutter = {
  kind: 'choice',
  description: 'The shutter',
  choices: ['closed', 'open'],
  read: async () => ({ value, at: Date.now(), quality: 'good' }),
  write: async (target) => note((value = target)),
}

export default defineDriver({
  options: z.strictObject({}),
  connect: async () => ({
    description: 'A beam',
    parameters: { shutter },
    stop: async () => {},
    close: async () => note('disconnected'),
  }),
})`

const LAB = 'instruments: { beam: { driver: ./beam.mjs } }\nsafeState: { beam.shutter: closed }'

beforeAll(ensureBuilt)

/** An app whose lab has an open shutter, and what that instrument has been sent. */
async function withOpenShutter(env = {}) {
  const home = scratchFolder()
  writeFiles(home, { 'beam.mjs': SHUTTER, 'lab.yaml': LAB, ledger: '' })
  const ledger = () => [...new Set(readFileSync(join(home, 'ledger'), 'utf8').match(/\w+/g))]

  return Object.assign(await openShell({ home, env }), { ledger })
}

test('an uncaught error makes the lab safe and closes it, before a box blocks the app', async () => {
  const shell = await withOpenShutter({ STAND_IN_BLOCKS: '1' })
  await shell.act('throwFromTimer')

  await expect.poll(() => shell.seen('error box')).toMatchObject([{ content: 'A driver slipped' }])
  expect(shell.ledger()).toEqual(['closed', 'disconnected'])
})

test('so does a rejection that nothing hears, and the exit code says so', async () => {
  const shell = await withOpenShutter()
  await shell.act('rejectUnheard')

  expect(await shell.ended).toBe(1)
  expect(shell.ledger()).toEqual(['closed', 'disconnected'])
})

test.for([
  ['query-session-end', true],
  ['session-end', false],
  ['shutdown', true],
])("the system's %s is a Stop", async ([event, isDelayed]) => {
  const shell = await withOpenShutter()

  expect(await shell.act('endSession', event)).toBe(isDelayed)
  expect(await shell.ended).toBe(0)
  expect(shell.ledger()).toEqual(['closed', 'disconnected'])
})

test.for(['SIGTERM', 'SIGINT'])('%s is a Stop that asks nothing', async (signal, context) => {
  needsPosix(context)
  const shell = await withOpenShutter()
  shell.child.kill(signal)

  expect(await shell.ended).toBe(0)
  expect(shell.seen('message box')).toEqual([])
  expect(shell.ledger()).toEqual(['closed', 'disconnected'])
})

test("an error in a window on another process's engine leaves that lab alone", async () => {
  const owner = await withOpenShutter()
  const guest = await openShell({ home: owner.home })
  await guest.act('throwFromTimer')

  expect(await guest.ended).toBe(1)
  expect(owner.ledger()).toEqual([])
})
