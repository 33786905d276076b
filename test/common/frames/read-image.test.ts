import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdtempSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest'
import { InputError } from '../../../common/errors.ts'
import { pixelToStage } from '../../../common/frames/geometry.ts'
import { inspectImage, readImage } from '../../../common/frames/read-image.ts'
import { loadSharp } from '../../../common/frames/sharp.ts'
import { scratchFolder } from '../../support/scratch.ts'
import { testData } from '../../support/test-data.ts'
import { python } from './python.ts'

async function refusalOf(source, options?) {
  const error = await readImage(source, options).catch((error) => error)
  expect(error).toBeInstanceOf(InputError)
  return error.message
}

function interleavedHash({ width, height, channels }) {
  const all = new channels[0].pixels.constructor(width * height * channels.length)
  for (let i = 0; i < all.length; i++) {
    all[i] = channels[i % channels.length].pixels[Math.floor(i / channels.length)]
  }
  return createHash('sha256').update(all).digest('hex')
}

test('reads TIFF files from other programs exactly', async (context) => {
  const files = JSON.parse(readFileSync(testData(context, 'tiff', 'expected.json'), 'utf8'))
  expect(Object.keys(files).length).toBeGreaterThan(0)

  for (const [name, expected] of Object.entries(files)) {
    const path = testData(context, 'tiff', name)
    const { width, height, pages, dtype, min, max, pixelSizeUm: size } = expected
    const close = (value) => expect.closeTo(value, 6)
    const pixelSize = size && { x: close(size.x), y: close(size.y), unit: 'um' }

    const summary = { width, height, pages, dtype, min, max, mean: close(expected.mean), pixelSize }
    expect(await inspectImage(path), name).toMatchObject(summary)
    const last = await inspectImage(path, { page: pages - 1 })
    expect(last.mean, name).toBeCloseTo(expected.lastPageMean, 6)

    const { frame } = await readImage(path)
    expect(interleavedHash(frame), name).toBe(expected.page0Sha256LE)
    for (const { x, y, value } of expected.probes) {
      const found = frame.channels.map(({ pixels }) => pixels[y * width + x])
      expect(found, name).toEqual([value].flat())
    }
  }
})

describe('files written by tifffile, NumPy and Pillow', () => {
  let folder = ''
  let files = {}

  beforeAll(() => {
    folder = mkdtempSync(join(tmpdir(), 'fiducial-'))
    const script = join(import.meta.dirname, 'write-images.py')
    if (python) files = JSON.parse(execFileSync(python, [script], { cwd: folder, maxBuffer: 1e8 }))
  })
  beforeEach((context) => context.skip(!python, 'needs Python with NumPy, tifffile and Pillow'))
  afterAll(() => rmSync(folder, { recursive: true }))

  test('read as they were written', async () => {
    expect(Object.keys(files).length).toBeGreaterThan(0)

    for (const [name, { page, planes, ...expected }] of Object.entries(files)) {
      const { frame, pages, pixelSize } = await readImage(join(folder, name), { page })
      expect.soft({ ...frame, channels: [], pages, pixelSize }, name).toMatchObject(expected)
      const found = frame.channels.map(({ pixels }) => Array.from(pixels, (value) => value + 0))
      expect.soft(JSON.stringify(found) === JSON.stringify(planes), name).toBe(true)
    }
  })

  test('are centred on the origin if they have a scale, and else have no geometry', async () => {
    const { frame } = await readImage(join(folder, 'imagej-nm.tif'))
    expect(pixelToStage(frame.geometry, { x: 24.5, y: 19 })).toEqual({
      x: 0,
      y: expect.closeTo(0.13),
    })
    expect((await readImage(join(folder, '300-dpi.tif'))).frame.geometry).toBeNull()
  })

  test('can be inspected one channel at a time', async () => {
    const path = join(folder, 'rgb16.png')
    const green = files['rgb16.png'].planes[1]

    expect(await inspectImage(path, { channel: 'G' })).toMatchObject({
      channels: ['R', 'G', 'B'],
      mean: green.reduce((sum, value) => sum + value) / green.length,
    })
    await expect(inspectImage(path, { channel: 'Fe' })).rejects.toThrow('It has: R, G, B')
  })

  test.for([
    'big-endian-predictor.tif',
    'big-endian-float.tif',
    'lzw.tif',
    'rgb16.png',
    'photo.jpg',
    'rgb.npy',
  ])('are refused when cut short: %s', async (name) => {
    const bytes = readFileSync(join(folder, name))
    for (const length of [9, 60, bytes.length >> 1, Math.floor(bytes.length * 0.98)]) {
      const message = await refusalOf(bytes.subarray(0, length), { name: 'pasted' })
      expect(message).toMatch(/^pasted: .*truncated.*$/)
    }
  })

  test.for([
    ['huge.tif', '60000 x 60000 pixels is more than the limit'],
    ['huge.png', '60000 x 60000 pixels is more than the limit'],
    ['huge.npy', '60000 x 60000 pixels is more than the limit'],
    ['complex.npy', `the array's type is "c16"`],
    ['five-axes.npy', 'an array of shape (2, 2, 2, 5, 5) is not an image'],
    ['int64.tif', 'TIFF files with 64-bit signed samples are not supported'],
  ])('are refused with the cause: %s', async ([name, cause]) => {
    expect(await refusalOf(join(folder, name))).toContain(`${name}: ${cause}`)
  })

  test('say which pages they have', async () => {
    expect(await refusalOf(join(folder, 'stack.npy'), { page: 5 })).toContain('pages 0 to 4')
    expect(await refusalOf(join(folder, 'lzw.tif'), { page: 1 })).toContain('only page 0')
  })

  test('are read even if their pages form a loop', async () => {
    const bytes = readFileSync(join(folder, '300-dpi.tif'))
    const first = bytes.readUInt32LE(4)
    bytes.writeUInt32LE(first, first + 2 + 12 * bytes.readUInt16LE(first))
    expect((await readImage(bytes)).pages).toBe(1)
  })
})

test('names a file that is missing, a folder, empty, no image, or too large', async () => {
  const folder = scratchFolder()
  const path = join(folder, 'scan.tif')
  expect(await refusalOf(path)).toBe(`${path}: there is no such file.`)
  expect(await refusalOf(folder)).toBe(`${folder}: this is a folder, not an image file.`)

  writeFileSync(path, '')
  expect(await refusalOf(path)).toBe(`${path}: the file is empty.`)

  writeFileSync(path, 'x,y\n1,2\n')
  expect(await refusalOf(path)).toBe(`${path}: this is not a TIFF, PNG, JPEG or NPY file.`)

  truncateSync(path, 2 ** 30 + 1)
  expect(await refusalOf(path)).toBe(`${path}: the file is larger than the limit of 1 GiB.`)
})

test('reads 8192 x 8192 pixels', async () => {
  const sharp = await loadSharp()
  const raw = { width: 8192, height: 8192, channels: 1 }
  const pixels = new Uint8Array(8192 * 8192).fill(9, -1)
  const bytes = await sharp(pixels, { raw }).toColourspace('b-w').png().toBuffer()

  expect(await inspectImage(bytes)).toMatchObject({ width: 8192, height: 8192, min: 0, max: 9 })
})
