import sharp from 'sharp'

const SIZE = { width: 64, height: 48 }

/** A file's bytes. The first pixel is `mark`, and no two marks give the same last pixels. */
export async function picture(mark, format = 'png', { isDarkAtEnd = false } = {}) {
  const { width, height } = SIZE
  const pixels = Buffer.alloc(width * height).map((_, index) => mark + (index % 37) * 2)
  if (isDarkAtEnd) pixels.fill(0, pixels.length - width)

  if (format === 'npy') {
    const header = `{'descr': '|u1', 'fortran_order': False, 'shape': (${height}, ${width}), }`
    const start = `\x93NUMPY\x01\0\x76\0${header.padEnd(117)}\n`
    return Buffer.concat([Buffer.from(start, 'latin1'), pixels])
  }

  const image = sharp(pixels, { raw: { width, height, channels: 1 } }).toColourspace('b-w')
  const options = { jpeg: { quality: 100 }, tiff: { compression: 'none' }, png: {} }
  return image.toFormat(format, options[format]).toBuffer()
}
