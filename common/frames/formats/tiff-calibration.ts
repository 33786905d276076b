import type { GeoTIFFImage } from 'geotiff'
import type { Point } from '../frame.ts'
import { convertLength, isLengthUnit } from '../units.ts'

/**
 * A page's pixel size in um, from the OME or ImageJ metadata on the file's first page.
 * A resolution tag alone is a printing size that most writers fill in with 72 dpi.
 */
export async function pixelSizeOfTiff(first: GeoTIFFImage, page: number): Promise<Point | null> {
  const description = String((await first.fileDirectory.loadValue('ImageDescription')) ?? '')

  if (/<(\w+:)?OME\b/.test(description)) {
    return fromOme(description, page * first.getSamplesPerPixel())
  }
  return description.startsWith('ImageJ=') ? fromImageJ(description, first) : null
}

/** Each series has its own scale, and their planes follow one another in the file. */
function fromOme(xml: string, plane: number): Point | null {
  let planes = 0
  for (const [tag] of xml.matchAll(/<(\w+:)?Pixels\s[^>]*>/g)) {
    const attribute = (name: string) => new RegExp(`\\s${name}=["']([^"']*)`).exec(tag)?.[1]
    const size = (axis: string) => Number(attribute(`Size${axis}`) ?? 1)
    const length = (axis: string) =>
      inMicrons(
        Number(attribute(`PhysicalSize${axis}`)),
        attribute(`PhysicalSize${axis}Unit`) ?? 'um',
      )

    planes += size('C') * size('Z') * size('T')
    if (plane < planes) return pixelSize(length('X'), length('Y'))
  }
  return null
}

/** ImageJ names the unit in the description, and puts pixels per unit in the resolution tags. */
async function fromImageJ(description: string, image: GeoTIFFImage): Promise<Point | null> {
  const unit = /^unit=(.*)$/m.exec(description)?.[1] ?? ''
  const yUnit = /^yunit=(.*)$/m.exec(description)?.[1] ?? unit

  async function perPixel(tag: 'XResolution' | 'YResolution'): Promise<number> {
    const fraction: unknown = await image.fileDirectory.loadValue(tag)
    const [pixels, units] = fraction instanceof Uint32Array ? fraction : []
    return Number(units) / Number(pixels)
  }
  const x = inMicrons(await perPixel('XResolution'), unit)
  return pixelSize(x, inMicrons(await perPixel('YResolution'), yUnit))
}

function inMicrons(length: number, writtenUnit: string): number | null {
  // ImageJ escapes the micro sign as Java does, and XML may as a character reference.
  const unit = writtenUnit.trim().replace(/\\u00b5|&#181;|&#xb5;/i, 'u')
  const isUsable = length > 0 && Number.isFinite(length) && isLengthUnit(unit)
  return isUsable ? convertLength(length, unit, 'um') : null
}

function pixelSize(x: number | null, y: number | null): Point | null {
  return x === null ? null : { x, y: y ?? x }
}
