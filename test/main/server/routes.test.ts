import { join } from 'node:path'
import { Hono } from 'hono'
import sharp from 'sharp'
import { beforeEach, expect, test } from 'vitest'
import { MAX_FRAME_BYTES } from '../../../common/frames/frame.ts'
import { consoleFiles } from '../../../main/server/console-files.ts'
import { MAX_REQUEST_BYTES } from '../../../main/server/limits.ts'
import { clientFor } from '../../../main/server/reach.ts'
import { writeFiles } from '../../support/child-process.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { hosted, useScratchHome } from './hosted.ts'

beforeEach(() => void useScratchHome())

test('an uploaded image comes back as its pixels and as a preview', async () => {
  const { ask } = await hosted()
  const pixels = Buffer.from([0, 10, 20, 30, 40, 255])
  const raw = { width: 3, height: 2, channels: 1 }
  const body = await sharp(pixels, { raw }).toColourspace('b-w').png().toBuffer()

  const frame = JSON.parse((await ask('/frames?name=a%20b.png', { method: 'POST', body })).text)
  const preview = await ask(`/frames/${frame.id}/preview`)

  expect(frame).toMatchObject({ width: 3, height: 2, source: 'a b.png' })
  expect((await ask(`/frames/${frame.id}/pixels`)).bytes).toEqual(pixels)
  expect([...(await ask(`/frames/${frame.id}/pixels?stride=2`)).bytes]).toEqual([0, 20])
  expect((await ask(`/frames/${frame.id}/pixels?stride=0`)).status).toBe(400)
  expect(preview.headers['content-type']).toBe(
    `image/${(await sharp(preview.bytes).metadata()).format}`,
  )
})

test('a file that is no image, or an unknown frame, gets a message', async () => {
  const { ask } = await hosted()

  expect(await ask('/frames?name=notes.txt', { method: 'POST', body: 'hello' })).toMatchObject({
    status: 400,
    text: expect.stringContaining('notes.txt'),
  })
  expect(await ask('/frames/99/pixels')).toMatchObject({
    status: 400,
    text: expect.stringContaining('99'),
  })
})

test('refuses an oversized upload by its declared length, before any of it is sent', async () => {
  const { ask, bearer } = await hosted()
  const headers = { ...bearer, 'content-length': MAX_FRAME_BYTES + 1 }

  expect(await ask('/frames', { method: 'POST', headers })).toMatchObject({
    status: 413,
    text: 'This image is over the limit of 1024 MB.',
  })
})

test('an oversized request is an error that names the limit, and makes no run', async () => {
  const api = clientFor((await hosted()).address)

  await expect(api.send({ text: 'a'.repeat(MAX_REQUEST_BYTES) })).rejects.toThrow(/limit of 4 MB/)
  expect((await api.overview()).runs).toEqual([])
})

test('says how to build a missing console, and serves it once it is built', async () => {
  const folder = scratchFolder()
  const app = new Hono().get('*', consoleFiles(join(folder, 'renderer')))
  expect(await (await app.request('/')).text()).toContain('npm run build')

  writeFiles(folder, { 'renderer/index.html': 'console', 'private.txt': 'private' })
  expect(await (await app.request('/')).text()).toBe('console')
  expect((await app.request('/..%2fprivate.txt')).status).toBe(404)
})
