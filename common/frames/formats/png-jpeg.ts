import { pixelArrays } from '../frame.ts'
import { loadSharp } from '../sharp.ts'
import { checkPage, nameChannels, type Raster, type SizeCheck } from './raster.ts'

/** Stored values, upright as EXIF says. Alpha is dropped, and a colour profile isn't applied. */
export async function decodePngOrJpeg(
  bytes: Uint8Array,
  page: number,
  checkSize: SizeCheck,
): Promise<Raster> {
  checkPage(page, 1)

  const sharp = await loadSharp()
  const image = sharp(bytes, { ignoreIcc: true, limitInputPixels: false, failOn: 'error' })
  const { autoOrient, channels, depth } = await image.metadata()
  const { width, height } = autoOrient
  const isColour = channels >= 3
  const dtype = depth === 'ushort' ? 'uint16' : 'uint8'
  checkSize(width, height, isColour ? 3 : 1, dtype)

  // Unless it is told the colour space, sharp reduces everything to 8-bit sRGB.
  const spaces = isColour ? { uint8: 'srgb', uint16: 'rgb16' } : { uint8: 'b-w', uint16: 'grey16' }
  const { data, info } = await image
    .autoOrient()
    .removeAlpha()
    .toColourspace(spaces[dtype])
    .raw({ depth })
    .toBuffer({ resolveWithObject: true })
  const interleaved =
    dtype === 'uint16' ? new Uint16Array(data.buffer, data.byteOffset, data.length / 2) : data

  const planes = Array.from({ length: isColour ? 3 : 1 }, (_, channel) => {
    const pixels = new pixelArrays[dtype](width * height)
    for (let i = 0; i < pixels.length; i++)
      pixels[i] = interleaved[i * info.channels + channel] ?? 0
    return pixels
  })
  const named = nameChannels(planes, isColour)
  return { width, height, dtype, channels: named, pages: 1, pixelSize: null }
}
