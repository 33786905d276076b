import * as fs from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test } from 'vitest'
import { decodeImage } from '../../../common/frames/read-image.ts'
import { folderCamera } from '../../../instruments/cameras/folder/folder-camera.ts'
import { openLab } from '../../support/open-lab.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { picture } from './pictures.ts'

/** Longer than several polls and `quietMs` together. */
const PAUSE_MS = 300

async function openFolder(options = {}) {
  const folder = scratchFolder()
  const log = []
  const camera = await folderCamera.connect(
    folderCamera.options.parse({ folder, skip: 0, quietMs: 50, pauseMs: 30_000, ...options }),
    {
      name: 'cam',
      stateFile: join(scratchFolder(), 'state.json'),
      resolvePath: (path) => path,
      log: (text) => log.push(text),
      reportOnline() {},
      reportOffline() {},
    },
  )
  onTestFinished(() => camera.close())

  const path = (name) => join(folder, name)
  return {
    path,
    save: (name, bytes, flag = 'w') => fs.writeFileSync(path(name), bytes, { flag }),

    /** Resolves once the camera is waiting, with a check of the picture that it then gives. */
    async begin() {
      log.length = 0
      const taking = camera.imager.acquire({ x: 0, y: 0 }, {}, new AbortController())
      taking.catch(() => undefined)
      await expect.poll(() => log.join()).toContain('Waiting')

      async function gives(bytes) {
        expect((await taking).channels).toEqual((await decodeImage(bytes)).frame.channels)
      }
      return { taking, gives }
    },
  }
}

const firstHalf = (bytes) => bytes.subarray(0, bytes.length >> 1)
const secondHalf = (bytes) => bytes.subarray(bytes.length >> 1)

test.each(['png', 'jpeg', 'tiff', 'npy'])('waits out a pause in writing a %s', async (format) => {
  const { save, begin } = await openFolder()
  const bytes = await picture(10, format)
  const { gives } = await begin()

  save(`a.${format}`, firstHalf(bytes))
  await sleep(PAUSE_MS)
  save(`a.${format}`, secondHalf(bytes), 'a')

  await gives(bytes)
})

test.each(['png', 'jpeg', 'npy'])('waits for a preallocated %s to fill', async (format) => {
  const { save, begin, path } = await openFolder()
  const bytes = await picture(10, format)
  const { gives } = await begin()

  // As through a memory map, neither its size nor its time tells of the second write.
  save(`a.${format}`, Buffer.from(bytes).fill(0, Math.floor(bytes.length * 0.7)))
  fs.utimesSync(path(`a.${format}`), 1000, 1000)
  await sleep(PAUSE_MS)
  save(`a.${format}`, bytes, 'r+')
  fs.utimesSync(path(`a.${format}`), 1000, 1000)

  await gives(bytes)
})

test('takes a picture that really ends in zeros once it has stayed so', async () => {
  const { save, begin } = await openFolder({ pauseMs: 200 })

  for (const mark of [10, 20]) {
    const bytes = await picture(mark, 'npy', { isDarkAtEnd: true })
    const { gives } = await begin()
    save('latest.npy', bytes)
    await gives(bytes)
  }
})

test("goes by no clock: a share's old file may be dated ahead, and its new one behind", async () => {
  const { save, begin, path } = await openFolder()
  const fresh = await picture(20)
  save('old.png', await picture(10))
  fs.utimesSync(path('old.png'), 4e9, 4e9)
  const { gives } = await begin()

  await sleep(PAUSE_MS)
  save('new.part', fresh)
  fs.utimesSync(path('new.part'), 1000, 1000)
  fs.renameSync(path('new.part'), path('NEW.PNG'))

  await gives(fresh)
})

test.each([
  ['is finished in place', 'a.png', 'a.png'],
  ['is finished and renamed', 'a.png.tmp', 'a.png'],
  ['is renamed over an older picture', '.latest.png', 'latest.png'],
])('passes over a file that had been begun, and %s', async (_, begunAs, endsAs) => {
  const { save, begin, path } = await openFolder()
  const [early, fresh] = [await picture(10), await picture(20)]
  save('latest.png', await picture(5))
  save(begunAs, firstHalf(early))
  const { gives } = await begin()

  save(begunAs, secondHalf(early), 'a')
  fs.renameSync(path(begunAs), path(endsAs))
  await sleep(3 * PAUSE_MS)
  save('next.png', fresh)

  await gives(fresh)
})

test('passes over a preallocated file that had been begun', async () => {
  const { save, begin } = await openFolder()
  const [early, fresh] = [await picture(10, 'npy'), await picture(20, 'npy')]
  save('a.npy', Buffer.from(early).fill(0, 1000))
  const { gives } = await begin()

  save('a.npy', early, 'r+')
  await sleep(PAUSE_MS)
  save('b.npy', fresh)

  await gives(fresh)
})

test('passes over an old picture that is only touched or renamed', async () => {
  const { save, begin, path } = await openFolder()
  const fresh = await picture(30)
  save('a.png', await picture(10))
  save('b.png', await picture(20))
  const { gives } = await begin()

  fs.utimesSync(path('a.png'), 4e9, 4e9)
  fs.renameSync(path('b.png'), path('kept.png'))
  await sleep(PAUSE_MS)
  save('c.png', fresh)

  await gives(fresh)
})

test.each([
  ['emptied first', 'png', 'w'],
  ['written over in place', 'npy', 'r+'],
])('takes each new picture of one file that is %s', async (_, format, flag) => {
  const { save, begin } = await openFolder()
  save(`latest.${format}`, await picture(5, format))

  for (const mark of [10, 20]) {
    const bytes = await picture(mark, format)
    const { gives } = await begin()
    save(`latest.${format}`, firstHalf(bytes), flag)
    await sleep(PAUSE_MS)
    save(`latest.${format}`, bytes, 'r+')
    await gives(bytes)
  }
})

test('takes a new file that replaces a deleted one', async () => {
  const { save, begin, path } = await openFolder()
  const fresh = await picture(20)
  save('1.png', await picture(10))
  const { gives } = await begin()

  fs.rmSync(path('1.png'))
  save('2.png', fresh)

  await gives(fresh)
})

test('by default passes over the first picture, which may be from before the move', async () => {
  const { save, begin } = await openFolder({ skip: undefined })
  const [moving, still] = [await picture(10), await picture(20)]
  const { gives } = await begin()

  save('1.png', moving)
  save('2.png', still)

  await gives(still)
})

test('skips files that match the pattern in the order they were begun', async () => {
  const { save, begin } = await openFolder({ pattern: 'img (?)*.png', skip: 1 })
  const [other, first, second] = [await picture(5), await picture(10), await picture(20)]
  const { gives } = await begin()

  save('preview.png', other)
  save('img (1).png', firstHalf(first))
  await sleep(PAUSE_MS)
  save('img (2).png', second)

  await gives(second)
})

test.each([
  ['a.png', 'a.png: the end of the file is missing.'],
  ['a.bmp', "a.bmp came, but its name doesn't match."],
])('gives up in time, and says what was wrong with %s', async (name, hint) => {
  const { save, begin } = await openFolder({ timeoutMs: 1000 })
  const bytes = firstHalf(await picture(10))
  const { taking } = await begin()

  save(name, bytes)

  await expect(taking).rejects.toThrow(`within 1 s. ${hint}`)
})

test('is offline until its folder is there, needs no input, and ends its wait at Stop', async () => {
  const folder = join(scratchFolder(), 'incoming')
  const lab = await openLab({ keys: { instruments: { cam: { driver: 'folder-camera', folder } } } })
  const whyOffline = async () => (await lab.api.lab()).instruments[0].offline
  expect((await lab.call('cam.acquire_image', {})).error).toContain('there is no such folder')

  fs.mkdirSync(folder)
  await expect.poll(whyOffline).toBeNull()
  const run = await lab.api.call({ tool: 'cam.acquire_image', input: {} })
  await expect.poll(() => lab.outcomes(run)).toEqual(['started'])
  await lab.api.stop()
  await lab.settled(run)
  expect(lab.outcomes(run)).toEqual(['stopped'])

  const lost = await lab.api.call({ tool: 'cam.acquire_image', input: {} })
  await expect.poll(() => lab.outcomes(lost)).toEqual(['started'])
  fs.rmdirSync(folder)
  expect((await lab.settled(lost)).status).toBe('failed')
  await expect.poll(whyOffline).toContain('there is no such folder')
})
