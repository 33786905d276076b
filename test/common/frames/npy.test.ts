import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { InputError } from '../../../common/errors.ts'
import { decodeImage } from '../../../common/frames/decode-image.ts'

const WRITERS = { u1: 'Uint8', i2: 'Int16', u4: 'Uint32', f4: 'Float32', f8: 'Float64' }

const arrays = fc.record({
  type: fc.constantFrom(...Object.keys(WRITERS)),
  order: fc.constantFrom('<', '>'),
  isFortran: fc.boolean(),
  pages: fc.integer({ min: 1, max: 3 }),
  height: fc.integer({ min: 1, max: 6 }),
  width: fc.integer({ min: 5, max: 9 }),
  padding: fc.nat(70),
})

const valueAt = (page, y, x) => page * 60 + y * 10 + x

function encode({ type, order, isFortran, pages, height, width, padding }) {
  const size = Number(type[1])
  const data = new DataView(new ArrayBuffer(pages * height * width * size))
  for (let i = 0; i < pages * height * width; i++) {
    const [page, y, x] = [i / width / height, (i / width) % height, i % width].map(Math.floor)
    const index = isFortran ? (x * height + y) * pages + page : i
    data[`set${WRITERS[type]}`](index * size, valueAt(page, y, x), order === '<')
  }

  const header =
    `{'descr': '${order}${type}', 'fortran_order': ${isFortran ? 'True' : 'False'}, ` +
    `'shape': (${pages}, ${height}, ${width}), }${' '.repeat(padding)}\n`
  const head = `\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\x00${header}`
  return Buffer.concat([Buffer.from(head, 'latin1'), Buffer.from(data.buffer)])
}

test('reads any layout, byte order and alignment', async () => {
  const property = fc.asyncProperty(arrays, async (array) => {
    const { pages, height, width } = array
    const { frame } = await decodeImage(encode(array), { page: pages - 1 })

    expect([...frame.channels[0].pixels]).toEqual(
      Array.from({ length: width * height }, (_, i) =>
        valueAt(pages - 1, Math.floor(i / width), i % width),
      ),
    )
  })
  await fc.assert(property, { seed: 1, numRuns: 200 })
})

test('refuses a file that is cut short anywhere', async () => {
  const property = fc.asyncProperty(arrays, fc.nat(), async (array, cut) => {
    const bytes = encode(array)
    await expect(decodeImage(bytes.subarray(0, cut % bytes.length))).rejects.toThrow(InputError)
  })
  await fc.assert(property, { seed: 1, numRuns: 200 })
})

test('gives a whole frame or an InputError when a header byte is wrong', async () => {
  const property = fc.asyncProperty(arrays, fc.nat(75), fc.nat(127), async (array, at, byte) => {
    const result = await decodeImage(encode(array).fill(byte, at, at + 1)).catch((error) => error)
    if (result instanceof InputError) return

    const { width, height, channels } = result.frame
    expect(channels[0].pixels).toHaveLength(width * height)
  })
  await fc.assert(property, { seed: 1, numRuns: 500 })
})
