import { beforeEach, expect, test } from 'vitest'
import { clientFor, credentials } from '../../../main/server/reach.ts'
import { hosted, useScratchHome } from './hosted.ts'

const SWEEP = { axes: [{ parameter: 'scope.z', from: 0, to: 1, points: 2 }], imager: 'scope' }

beforeEach(() => void useScratchHome())

async function watched() {
  const host = await hosted()
  const [address] = await host.api.viewOnly.open({ host: '127.0.0.1' })
  const ask = (path, options) =>
    fetch(new URL(path, address), { headers: credentials(address), ...options })

  return { host, ask, watcher: clientFor(address) }
}

test('a watcher sees a waiting run, and can neither approve nor stop it', async () => {
  const { host, watcher } = await watched()
  const run = await host.api.start({ workflow: 'scan', input: SWEEP })
  await expect.poll(async () => (await watcher.overview()).questions).toHaveLength(1)
  const [question] = (await watcher.overview()).questions

  const answer = watcher.answer({ question: question.id, answer: { kind: 'approve' } })
  await expect(answer).rejects.toThrow('view-only')
  await expect(watcher.stop()).rejects.toThrow('view-only')

  expect((await host.api.overview()).runs).toMatchObject([{ id: run.id, status: 'waiting' }])
  expect([await watcher.canOperate(), await host.api.canOperate()]).toEqual([false, true])
})

test('a watcher gets readbacks, is nobody to ask, and is cut off when sharing ends', async () => {
  const { host, ask, watcher } = await watched()
  const events = await watcher.events({ after: 0, console: true })
  while ((await events.next()).value.kind !== 'readbacks');

  expect(await host.api.consoles()).toBe(0)

  await host.api.viewOnly.close()
  await expect(Array.fromAsync(events)).rejects.toThrow()
  await expect(ask('/')).rejects.toThrow()
  expect(await host.api.viewOnly.addresses()).toEqual([])
})
