/** Small files that claim, or unpack to, more than the memory cap. */
import { constants, crc32, deflateRawSync, deflateSync, zstdCompressSync } from 'node:zlib'
import sharp from 'sharp'

export const MB = 2 ** 20

const TIFF_TAGS = {
  width: 256,
  height: 257,
  bits: 258,
  compression: 259,
  stripOffsets: 273,
  stripBytes: 279,
  tileWidth: 322,
  tileHeight: 323,
  tileOffsets: 324,
  tileBytes: 325,
}

/** Deflate blocks that can follow themselves, so that gigabytes cost nothing to make. */
export function deflatedBlock(text) {
  return deflateRawSync(Buffer.alloc(MB, text), { finishFlush: constants.Z_FULL_FLUSH })
}

/** A zlib stream of so many megabytes of spaces. */
function deflated(megabytes) {
  const [header, lastBlock] = [Buffer.from([0x78, 0x9c]), Buffer.from([3, 0, 0, 0, 0, 0])]
  return Buffer.concat([header, ...Array(megabytes).fill(deflatedBlock(' ')), lastBlock])
}

/** One block of 8-bit pixels. `fields` are tags by name, whose values need not be true. */
function tiff(data, fields) {
  const block = fields.tileWidth ? 'tile' : 'strip'
  const placed = { [`${block}Offsets`]: 8, [`${block}Bytes`]: data.length }
  const entries = Object.entries({ width: 16, height: 16, bits: 8, ...placed, ...fields })

  const directory = Buffer.alloc(2 + 12 * entries.length + 4)
  directory.writeUInt16LE(entries.length)
  for (const [index, [name, value]] of entries.entries()) {
    const at = 2 + 12 * index
    directory.writeUInt16LE(TIFF_TAGS[name], at)
    directory.writeUInt16LE(4, at + 2)
    directory.writeUInt32LE(1, at + 4)
    directory.writeUInt32LE(value, at + 8)
  }

  const header = Buffer.from('II*\0....', 'latin1')
  header.writeUInt32LE(8 + data.length, 4)
  return Buffer.concat([header, data, directory])
}

/** Each code is the entry about to be made, so that the runs of zeros grow by one each time. */
function lzwZeros(repeats) {
  const bitsOf = (code, next) => code.toString(2).padStart(Math.floor(Math.log2(next + 1)) + 1, '0')
  const growing = Array.from({ length: 3800 }, (_, index) => bitsOf(258 + index, 258 + index))
  const round = [bitsOf(0, 258), ...growing, bitsOf(256, 4058)].join('')

  const bits = bitsOf(256, 258) + round.repeat(repeats)
  return Buffer.from(bits.match(/.{8}/g).map((byte) => Number.parseInt(byte, 2)))
}

const dot = () => sharp({ create: { width: 16, height: 16, channels: 3, background: 'grey' } })

async function jpegClaiming(side) {
  const bytes = await dot().jpeg().toBuffer()
  const frame = bytes.indexOf(Buffer.from([0xff, 0xc0]))
  bytes.writeUInt16BE(side, frame + 5)
  bytes.writeUInt16BE(side, frame + 7)
  return bytes
}

export async function pngClaiming(side) {
  const bytes = await dot().png().toBuffer()
  bytes.writeUInt32BE(side, 16)
  bytes.writeUInt32BE(side, 20)
  bytes.writeUInt32BE(crc32(bytes.subarray(12, 29)), 29)
  return bytes
}

function npyClaiming(shape) {
  const header = `{'descr': '<f8', 'fortran_order': False, 'shape': (${shape})}\n`
  return Buffer.from(`\x93NUMPY\x01\x00${String.fromCharCode(header.length)}\0${header}`, 'latin1')
}

const PIXELS = 'more than the limit of 134217728'
const UNPACKS = 'unpack to more than its header says'

export const IMAGES = [
  ['a PNG that claims 60,000 pixels a side', () => pngClaiming(60_000), PIXELS],
  ['a JPEG that does', () => jpegClaiming(60_000), PIXELS],
  ['an NPY file that does', () => npyClaiming('60000, 60000'), PIXELS],
  ['a TIFF that does', () => tiff(Buffer.alloc(8), { width: 60_000, height: 60_000 }), PIXELS],
  ['colours that come to 3 GiB', () => npyClaiming('8192, 16384, 3'), 'over the limit of 1 GiB'],
  [
    'a small TIFF in one huge tile',
    () => tiff(Buffer.alloc(0), { tileWidth: 60_000, tileHeight: 60_000 }),
    'far larger than the image',
  ],
  [
    'a TIFF in 100 million tiles',
    () => tiff(Buffer.alloc(1), { width: 10_000, height: 10_000, tileWidth: 1, tileHeight: 1 }),
    'over the limit of 1048576',
  ],
  ['a TIFF of 4 GB of Deflate', () => tiff(deflated(4000), { compression: 8 }), UNPACKS],
  ['a TIFF of 2 GB of LZW', () => tiff(lzwZeros(280), { compression: 5 }), UNPACKS],
  [
    'a TIFF of 500 MB of PackBits',
    () => tiff(Buffer.alloc(8 * MB, 0x81), { compression: 32773 }),
    UNPACKS,
  ],
  [
    'a TIFF of 4 GB of Zstandard',
    () => {
      const frames = Array(125).fill(zstdCompressSync(Buffer.alloc(32 * MB)))
      return tiff(Buffer.concat(frames), { compression: 50000 })
    },
    UNPACKS,
  ],
  [
    'a small TIFF that holds a huge JPEG',
    async () => tiff(await jpegClaiming(60_000), { compression: 7 }),
    UNPACKS,
  ],
]

/** One page, whose content is 4 GB of spaces, deflated twice. */
export function pdfBomb() {
  const content = deflateSync(deflated(4000))
  const filters = '/Filter [/FlateDecode /FlateDecode]'
  const objects = [
    '<< /Type /Catalog /Pages 2 0 R >>',
    '<< /Type /Pages /Kids [3 0 R] /Count 1 /MediaBox [0 0 595 842] >>',
    '<< /Type /Page /Parent 2 0 R /Contents 4 0 R >>',
    `<< /Length ${content.length} ${filters} >>\nstream\n${content.toString('latin1')}\nendstream`,
  ]

  const body = objects.map((object, index) => `${index + 1} 0 obj\n${object}\nendobj\n`).join('')
  return Buffer.from(`%PDF-1.4\n${body}trailer\n<< /Root 1 0 R >>\n%%EOF\n`, 'latin1')
}

/** Each level holds the one before nine times. */
function laughs(holding) {
  const levels = Array.from({ length: 12 }, (_, level) => {
    return `l${level + 1}: &l${level + 1} ${holding(Array(9).fill(`*l${level}`).join(', '))}`
  })
  return ['l0: &l0 { a: 1 }', ...levels].join('\n')
}

const keys = Array.from({ length: 25_000 }, (_, index) => `k${index}: 1`)

/** Each is under the 256 kB of the smallest file limit. */
export const YAML = [
  ['aliases that multiply', laughs((aliases) => `[${aliases}]`), /alias/],
  ['merges that multiply', laughs((aliases) => `{ <<: [${aliases}] }`), /alias/],
  ['60,000 aliases', `a: &a 1\nb: [${'*a, '.repeat(60_000)}]`, /limit of 1000 aliases/],
  ['lists 100,000 deep', `a: ${'['.repeat(1e5)}${']'.repeat(1e5)}`, /limit of 100 levels/],
  ['25,000 keys, of which the last is given twice', [...keys, 'k0: 2'].join('\n'), /twice/],
]
