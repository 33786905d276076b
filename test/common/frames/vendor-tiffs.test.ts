import { execFileSync } from 'node:child_process'
import { mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { inspectImage, readImage } from '../../../common/frames/read-image.ts'
import { testData } from '../../support/test-data.ts'
import { python } from './python.ts'

const within = (share, value) => expect.closeTo(value, -Math.log10(2 * share * value))
const sizeOf = (x, y, share) => ({ x: within(share, x), y: within(share, y), unit: 'um' })

describe("files in microscopes' own conventions", () => {
  let folder = ''
  let files = {}

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), 'fiducial-'))
    const script = join(import.meta.dirname, 'write-vendor-tiffs.py')
    if (python) files = JSON.parse(execFileSync(python, [script], { cwd: folder }))
  })
  beforeEach((context) => context.skip(!python, 'needs Python with NumPy, tifffile and Pillow'))
  afterAll(() => rmSync(folder, { recursive: true }))

  test('give every page, and its pixel size if it has one', async () => {
    expect(Object.keys(files).length).toBeGreaterThan(0)

    for (const [name, pages] of Object.entries(files)) {
      for (const [page, { size, mean }] of pages.entries()) {
        expect.soft(await inspectImage(join(folder, name), { page }), name).toMatchObject({
          pages: pages.length,
          mean: expect.closeTo(mean, 6),
          pixelSize: size && sizeOf(...size, 1e-6),
        })
      }
    }
  })

  test.for(['fei-34682.tif', 'tescan.tif'])(
    'leave the data bar out of a frame: %s',
    async (name) => {
      const path = join(folder, name)
      expect(await inspectImage(path)).toMatchObject({ height: 24, dataBar: 4 })

      const { frame } = await readImage(path)
      const whole = await readImage(path, { keepDataBar: true })
      expect(frame.height).toBe(20)
      expect(frame.channels[0].pixels).toEqual(whole.frame.channels[0].pixels.slice(0, 32 * 20))
      expect(frame.geometry.origin.y / frame.geometry.perRow.y).toBeCloseTo(-9.5)
    },
  )

  test('may be stacks of over 1 GiB, whose missing pages are refused', async () => {
    const path = join(folder, 'long.tif')
    const short = readFileSync(join(folder, 'one-directory.tif'), 'latin1')
    writeFileSync(path, short.replace('images=3\nchannels', 'images=800000\nxyz'), 'latin1')
    truncateSync(path, 2 ** 30 + 2 ** 20)

    const { mean } = files['one-directory.tif'][2]
    expect(await inspectImage(path, { page: 2 })).toMatchObject({ pages: 800_000, mean })
    expect(await inspectImage(path, { page: 699_500 })).toMatchObject({ max: 0 })
    await expect(inspectImage(path, { page: 799_999 })).rejects.toThrow('truncated')
  })
})

test("reads other people's examples of those conventions", async (context) => {
  const { tiffs } = JSON.parse(readFileSync(testData(context, 'faults', 'expected.json'), 'utf8'))
  expect(Object.keys(tiffs).length).toBeGreaterThan(0)

  for (const [name, { pixelSizeUm: size, means, ...shape }] of Object.entries(tiffs)) {
    for (const [page, mean] of means.entries()) {
      expect(await inspectImage(testData(context, 'faults', name), { page }), name).toMatchObject({
        ...shape,
        mean: expect.closeTo(mean, 4),
        pixelSize: size && sizeOf(size, size, 1e-3),
      })
    }
  }
})
