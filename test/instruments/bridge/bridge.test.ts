import { chmodSync, writeFileSync } from 'node:fs'
import { expect, test, vi } from 'vitest'
import { ContactLost } from '../../../common/errors.ts'
import { BridgeProcess } from '../../../instruments/bridge/process.ts'
import { needsPosix } from '../../support/child-process.ts'
import { openLab } from '../../support/open-lab.ts'
import { bridgedHutch, isAlive } from './hutch.ts'

const offline = ({ engine }, name = 'hutch') => engine.toolbox.whyOffline(name)

function script(hutch, lines) {
  writeFileSync(hutch.at('python'), ['#!/bin/sh', ...lines].join('\n'))
  chmodSync(hutch.at('python'), 0o755)
  return hutch.at('python')
}

test('what an interpreter and a library print is logged, and spoils no message', async (context) => {
  needsPosix(context)
  const hutch = bridgedHutch(context, { detectors: { picture: null } })
  const python = script(hutch, ['echo Activating', `exec ${hutch.keys.python} "$@"`])
  const lab = await openLab({ keys: { ...hutch.keys, python } })

  expect((await lab.call('hutch.set', { shutter: 'closed' })).result).toEqual({ shutter: 'closed' })
  expect((await lab.call('hutch.set', { z: 21 })).error).toMatch(/hutch.z.*21.*20 um/)

  const [frame] = lab.calls(await lab.call('hutch.count', {}))[0].frames
  const { width, dtype, channels } = await lab.store.frames.load(frame)
  expect([width, dtype, [...channels[0].pixels]]).toEqual([3, 'uint16', [0, 1, 2, 3, 4, 5]])

  await lab.engine.close()
  expect(hutch.sent()).toEqual(['shutter=closed'])
  expect(hutch.pids().filter(isAlive)).toEqual([])
})

test('a crash in a library leaves its call in doubt, and the rest of the lab running', async (context) => {
  const hutch = bridgedHutch(context)
  const instruments = { ...hutch.keys.instruments, rig: { driver: 'rig' } }
  const lab = await openLab({ keys: { ...hutch.keys, instruments } })

  const [call] = lab.calls(await lab.call('hutch.set', { z: 13 }))
  expect(call).toMatchObject({ status: 'in-doubt', reason: expect.stringMatching(/Fatal Python/) })
  expect((await lab.call('rig.set', { z: 2 })).status).toBe('completed')

  await expect.poll(() => offline(lab)).toBeUndefined()
  expect(hutch.sent()).toEqual(['z=13'])

  process.kill(hutch.pids()[1], 'SIGKILL')
  await expect.poll(() => offline(lab)).toMatch(/twice within a minute. Press Reconnect/)
  await lab.engine.reconnect('hutch')
  expect((await lab.call('hutch.read', {})).result).toEqual({ z: 0, shutter: 'open' })
})

test("a bridge that can't take a request ends, rather than live on deaf", async (context) => {
  const hutch = bridgedHutch(context)
  const unheard = { hide: String, onLog() {}, onDescribed() {} }
  const bridge = new BridgeProcess({ python: hutch.keys.python, folder: hutch.at(''), ...unheard })
  const options = { ...hutch.keys.instruments.hutch, kwargs: {} }
  const lockFile = hutch.at('lock')
  await bridge.request('connect', { adapter: 'pymeasure', name: 'hutch', options, lockFile })

  await expect(bridge.request('nextFrame', { stream: 99 })).rejects.toThrow(ContactLost)
})

test('Stop and the safe state get past a move that blocks', async (context) => {
  const hutch = bridgedHutch(context, { stop: 'halt' })
  const lab = await openLab({ keys: { ...hutch.keys, safeState: { 'hutch.shutter': 'closed' } } })

  hutch.put('hold')
  await lab.api.call({ tool: 'hutch.set', input: { z: 5 } })
  await expect.poll(hutch.sent).toEqual(['z=5'])
  await lab.api.stop()
  await expect.poll(hutch.sent).toEqual(['z=5', 'halt', 'shutter=closed'])
})

test("with no stop, a move that goes on is in doubt, and the safe state doesn't wait", async (context) => {
  const hutch = bridgedHutch(context)
  const lab = await openLab({ keys: { ...hutch.keys, safeState: { 'hutch.shutter': 'closed' } } })

  hutch.put('hold')
  const run = await lab.api.call({ tool: 'hutch.set', input: { z: 5 } })
  await expect.poll(hutch.sent).toEqual(['z=5'])
  const stopping = lab.api.stop()
  await expect.poll(hutch.shutter).toBe('closed')

  expect(JSON.stringify(await stopping)).toMatch(/still under way. Give stop in the lab file/)
  await expect.poll(() => lab.outcomes(run)).toEqual(['in-doubt'])
  hutch.remove('hold')
})

test('an instrument that is away is tried again only when asked, and keeps its password', async (context) => {
  const hutch = bridgedHutch(context, { kwargs: { password: 'open-sesame' } })
  hutch.put('away')
  const lab = await openLab({ keys: hutch.keys })
  expect(offline(lab)).toMatch(/ConnectionError: The login with \S+ was refused/)
  expect(offline(lab)).not.toContain('sesame')
  expect((await lab.api.stop()).problems).toEqual(["Stop can't reach hutch: it is not connected."])

  hutch.remove('away')
  await lab.engine.reconnect('hutch')
  expect(offline(lab)).toBeUndefined()
  expect(hutch.pids()).toHaveLength(2)
})

test.for([
  ['no interpreter', (hutch) => hutch.at('none'), /none is not there. Give python in the lab file/],
  [
    'one that fails as it starts',
    (hutch) => script(hutch, ['echo "No such environment" >&2', 'exit 3']),
    /did not start \(exit code 3\). No such environment. Give python/,
  ],
  [
    'one without the packages',
    (hutch) => script(hutch, [`exec ${hutch.keys.python} -S "$@"`]),
    /needs the Python package numpy. .*python -m pip install "numpy>=\S+" "pymeasure>=/,
  ],
])('%s is named with its remedy', async ([, python, message], context) => {
  needsPosix(context)
  const hutch = bridgedHutch(context)
  await expect(openLab({ keys: { ...hutch.keys, python: python(hutch) } })).rejects.toThrow(message)
})

test("the remedy for a class's missing module has the name that pip knows", async (context) => {
  const hutch = bridgedHutch(context, { class: 'mine.Camera' })
  hutch.put('mine.py', 'raise ModuleNotFoundError("No module named cv2", name="cv2")')
  vi.stubEnv('PYTHONPATH', hutch.at(''))
  await expect(openLab({ keys: hutch.keys })).rejects.toThrow('pip install opencv-python')
})
