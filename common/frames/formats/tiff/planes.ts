import type { GeoTIFFImage, Pool } from 'geotiff'
import type { Pixels } from '../../frame.ts'

const PREDICTOR_TAG = 317
const PREDICTOR = { none: 1, horizontal: 2, floatingPoint: 3 }

/** One array for each of `samples`. It steers geotiff around what it misreads in big-endian files. */
export async function readPlanes(
  image: GeoTIFFImage,
  samples: number[],
  pool: Pool,
): Promise<Pixels[]> {
  const predictor = await image.fileDirectory.loadValue('Predictor')

  // geotiff unpacks these into little-endian values, and then reads them in the file's order.
  const isPacked = image.getBitsPerSample() % 8 !== 0
  if (isPacked || predictor === PREDICTOR.floatingPoint) image.littleEndian = true

  if (image.littleEndian || predictor !== PREDICTOR.horizontal) {
    return image.readRasters({ samples, pool })
  }

  // geotiff would add up the differences before swapping their bytes, which loses the carries.
  image.fileDirectory.actualizedFields.set(PREDICTOR_TAG, PREDICTOR.none)
  const planes = await image.readRasters({ samples, pool })
  for (const plane of planes) accumulate(plane, image.getWidth(), image.getTileWidth())
  return planes
}

/** The differences start afresh in each row of each tile, and are between integer bit patterns. */
function accumulate(plane: Pixels, width: number, tileWidth: number): void {
  const values = plane instanceof Float32Array ? new Uint32Array(plane.buffer) : plane

  for (let row = 0; row < values.length; row += width) {
    for (let x = 1; x < width; x++) {
      if (x % tileWidth !== 0) values[row + x] = (values[row + x] ?? 0) + (values[row + x - 1] ?? 0)
    }
  }
}
