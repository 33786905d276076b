import * as fs from 'node:fs'
import { open } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { crc32 } from 'node:zlib'
import { expect, onTestFinished, test, vi } from 'vitest'
import { Store } from '../../../main/store/store.ts'
import { digestsIn } from '../../faults/support.ts'
import { scratchFolder } from '../../support/scratch.ts'

const ORIGIN = { run: null, step: null, source: 'test', settings: {}, parameters: {} }

function frameOf(value) {
  const channels = [{ name: 'a', pixels: new Uint16Array(64).fill(value) }]
  return { width: 8, height: 8, geometry: null, dtype: 'uint16', channels }
}

/** Opens a database as an engine does. */
async function opened(database = join(scratchFolder(), 'a.db')) {
  const store = new Store(database)
  const { frames } = store
  const close = async () => {
    if (store.isOpen) store.close()
    await frames.close()
  }
  onTestFinished(close)
  await frames.gather()

  return {
    frames,
    database,
    close,
    add: async (value) => frames.insert(await frames.stage(frameOf(value), ORIGIN)),
    insertAll: (group) => store.commit(() => group.map((frame) => frames.insert(frame))),
    levelOf: async (id) => (await frames.load(id)).channels[0].pixels[0],
  }
}

async function closedWith(value, database = undefined) {
  const experiment = await opened(database)
  await experiment.add(value)
  await experiment.close()
  return experiment.database
}

async function fileHandles() {
  const handle = await open(import.meta.filename)
  await handle.close()
  return Object.getPrototypeOf(handle)
}

function spyOn(target, method) {
  const spy = vi.spyOn(target, method)
  onTestFinished(() => spy.mockRestore())
  return spy
}

test("a plane's row says where its bytes lie, and gives their CRC-32", async () => {
  const { frames, database, add } = await opened()
  await add(1)
  await add(0x0102)

  const [{ file, offset, bytes, checksum }] = frames.planesOf(2)
  const stored = fs.readFileSync(join(`${database}.frames`, file)).subarray(offset, offset + bytes)
  expect(stored).toEqual(Buffer.alloc(128, Buffer.of(2, 1)))
  expect(checksum).toBe(crc32(stored))
})

test('a frame is staged only once its file and both folders are synced', async () => {
  const { frames } = await opened()
  const handles = await fileHandles()
  const [folders, pixels] = [spyOn(handles, 'sync'), spyOn(handles, 'datasync')]
  await frames.stage(frameOf(1), ORIGIN)

  const done = { type: 'fulfilled' }
  expect(pixels.mock.settledResults).toMatchObject([done])
  expect(folders.mock.settledResults).toMatchObject(
    process.platform === 'win32' ? [] : [done, done],
  )
})

test('a series is kept in order and in groups, and its source is held to the pace of the disk', async () => {
  const { frames, insertAll, levelOf } = await opened()
  const syncs = spyOn(await fileHandles(), 'datasync')
  let [given, kept, mostAhead] = [0, 0, 0]

  async function* camera() {
    while (given < 500) {
      mostAhead = Math.max(mostAhead, given - kept)
      yield { frame: frameOf(++given), origin: ORIGIN }
    }
    throw new Error('The camera has dropped a frame.')
  }

  const series = frames.stageAll(camera(), (group) => (kept += insertAll(group).length))
  await expect(series).rejects.toThrow('dropped a frame')

  for (let id = 1; id <= 500; id++) expect(await levelOf(id)).toBe(id)
  expect(mostAhead).toBeLessThan(100)
  expect(syncs.mock.calls.length).toBeLessThan(50)
})

test('a series ends at a write that fails, with no gap, and the room of that write is given back', async () => {
  const { frames, database, insertAll, add, levelOf } = await opened()
  const syncs = spyOn(await fileHandles(), 'datasync')
  let hasEnded = false

  async function* camera() {
    try {
      for (let value = 1; ; value++) yield { frame: frameOf(value), origin: ORIGIN }
    } finally {
      hasEnded = true
    }
  }

  const series = frames.stageAll(camera(), (group) => {
    if (group[0].id === 1) syncs.mockRejectedValueOnce(new Error('EIO: i/o error'))
    insertAll(group)
  })
  await expect(series).rejects.toThrow("a.db.frames can't be written: EIO")
  expect(hasEnded).toBe(true)

  const ids = frames.where('true').map(({ id }) => id)
  expect(ids).toEqual(ids.map((_, index) => index + 1))
  expect(fs.statSync(join(`${database}.frames`, frames.files[0])).size).toBe(128 * ids.length)
  expect(await levelOf((await add(7)).id)).toBe(7)
})

test('a write that the system cuts short is carried on', async () => {
  const { frames, insertAll, levelOf } = await opened()
  const handles = await fileHandles()
  spyOn(handles, 'writev').mockImplementation(function ([first], position) {
    return this.write(first, 0, Math.min(first.length, 50), position)
  })

  insertAll(await Promise.all([1, 2].map((value) => frames.stage(frameOf(value), ORIGIN))))
  expect([await levelOf(1), await levelOf(2)]).toEqual([1, 2])
})

const refusing = (code) => () => Promise.reject(Object.assign(new Error(code), { code }))

/** Sizes that begin and end within the disk's blocks, on them, and beyond one write's worth. */
async function* largeFrames() {
  for (const [seed, width] of [7, 300_001, 1, 2 ** 21 + 2 ** 18, 2 ** 17, 150_003].entries()) {
    const ramp = (step) => new Uint16Array(width).map((_, index) => seed + (index % 65_521) * step)
    const channels = [1, 3].map((step) => ({ name: `by ${step}`, pixels: ramp(step) }))
    yield { frame: { width, height: 1, geometry: null, dtype: 'uint16', channels }, origin: ORIGIN }
    if (seed % 2 === 0) await setTimeout(20)
  }
}

/** `instead` stands in for each write that goes past the system's cache. */
async function storeLargeFrames(instead) {
  const { frames, insertAll, database } = await opened()
  const handles = await fileHandles()
  const { writev } = handles
  const direct = vi.fn(instead ?? writev)

  spyOn(handles, 'writev').mockImplementation(function (...given) {
    const [, flags] = fs.readFileSync(`/proc/self/fdinfo/${this.fd}`, 'utf8').match(/flags:\s(\d+)/)
    return (Number.parseInt(flags, 8) & fs.constants.O_DIRECT ? direct : writev).apply(this, given)
  })
  await frames.stageAll(largeFrames(), insertAll)
  return { direct, stored: fs.readFileSync(join(`${database}.frames`, frames.files[0])) }
}

test.runIf(process.platform === 'linux').for([
  ['takes such writes', undefined],
  ['refuses them', refusing('EINVAL')],
  ['cuts them short', async () => ({ bytesWritten: 0 })],
])('a series that goes past the cache is stored whole by a disk that %s', async ([, instead]) => {
  const { direct, stored } = await storeLargeFrames(instead)
  const given = (await Array.fromAsync(largeFrames())).flatMap(({ frame }) => frame.channels)

  expect(stored.equals(Buffer.concat(given.map(({ pixels }) => Buffer.from(pixels.buffer))))).toBe(
    true,
  )
  expect(direct).toHaveBeenCalled()
  if (!instead)
    expect(direct.mock.settledResults.filter(({ type }) => type === 'rejected')).toEqual([])
})

test.runIf(process.platform === 'linux')('a fault in such a write ends the series', async () => {
  await expect(storeLargeFrames(refusing('EIO'))).rejects.toThrow("can't be written")
})

test('a torn tail is left as it is, and harms no frame', async () => {
  const database = await closedWith(1)
  const [file] = fs.readdirSync(`${database}.frames`)
  fs.appendFileSync(join(`${database}.frames`, file), 'half a fra')
  const before = digestsIn(`${database}.frames`)

  const { add, levelOf, close } = await opened(database)
  await add(2)
  expect([await levelOf(1), await levelOf(2)]).toEqual([1, 2])
  await close()
  expect(digestsIn(`${database}.frames`)).toMatchObject(before)
})

test('a renamed database is read as it is, and takes its folder along when it is opened', async () => {
  const database = await closedWith(1)
  const renamed = join(dirname(database), 'b.db')
  fs.renameSync(database, renamed)

  const snapshot = new Store(renamed, { snapshot: true })
  expect((await snapshot.frames.load(1)).channels[0].pixels[0]).toBe(1)
  snapshot.close()

  await closedWith(2, renamed)
  expect(fs.readdirSync(dirname(database)).sort()).toEqual(['b.db', 'b.db.frames'])
  expect(await (await opened(renamed)).levelOf(1)).toBe(1)
})

test('a copy in the same folder goes its own way, and outlives the original', async () => {
  const database = await closedWith(1)
  const copied = join(dirname(database), 'b.db')
  fs.copyFileSync(database, copied)

  const [original, copy] = [await opened(database), await opened(copied)]
  await Promise.all([original.add(2), copy.add(3)])
  expect([await original.levelOf(1), await original.levelOf(2)]).toEqual([1, 2])

  await original.close()
  fs.rmSync(`${database}.frames`, { recursive: true })
  expect([await copy.levelOf(1), await copy.levelOf(2)]).toEqual([1, 3])
})

test('a new database in the place of one that has gone leaves its frames alone', async () => {
  const database = await closedWith(1)
  const away = join(scratchFolder(), 'a.db')
  fs.renameSync(database, away)
  const before = digestsIn(`${database}.frames`)

  await closedWith(2, database)
  expect(digestsIn(`${database}.frames`)).toMatchObject(before)

  fs.cpSync(`${database}.frames`, `${away}.frames`, { recursive: true })
  expect(await (await opened(away)).levelOf(1)).toBe(1)
  expect(await (await opened(database)).levelOf(1)).toBe(2)
})

test("another experiment's folder under its name is not taken for its own", async () => {
  const [database, other] = [await closedWith(1), await closedWith(2)]
  fs.rmSync(`${database}.frames`, { recursive: true })
  fs.renameSync(`${other}.frames`, `${database}.frames`)

  const { levelOf } = await opened(database)
  await expect(levelOf(1)).rejects.toThrow(/Frame 1 is missing: there is no .*a\.db\.frames/)
})

test('frames that come after the folder was deleted are kept', async (context) => {
  context.skip(process.platform === 'win32', "Windows doesn't delete a file that is open")
  const { database, add, levelOf } = await opened()
  await add(1)
  fs.rmSync(`${database}.frames`, { recursive: true })

  await add(2)
  expect(await levelOf(2)).toBe(2)
  await expect(levelOf(1)).rejects.toThrow('Frame 1 is missing')
})
