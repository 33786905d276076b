/** A lab whose sample is bare but for a few marks, seen by a scanner or by a camera. */
import { join } from 'node:path'
import sharp from 'sharp'
import { pixelToStage, shapeOfField } from '../../../../common/frames/geometry.ts'
import { seededRandom } from '../../../../common/random.ts'
import { openLab } from '../../../support/open-lab.ts'
import { makeRig } from '../../../support/rig.ts'
import { scratchFolder } from '../../../support/scratch.ts'

export const STEP = 0.25
export const FIELD = { width: 16, height: 16, step: STEP }
export const AREA = { x: [-24, 24], y: [-24, 24] }

/** Spots, scattered with no symmetry over a square of side `size`. */
export function constellation(size = 8, seed = 1) {
  const random = seededRandom('constellation', seed)
  const along = () => random.between(-0.42, 0.42) * size
  return Array.from({ length: (size * size) / 4 }, () => ({ x: along(), y: along() }))
}

export const ring = Array.from({ length: 24 }, (_, index) => {
  const angle = (index * Math.PI) / 12
  return { x: 1.5 * Math.cos(angle), y: 1.5 * Math.sin(angle) }
})

export const placeAt = (spots, at) => spots.map(({ x, y }) => ({ x: x + at.x, y: y + at.y }))

export const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y)

/**
 * `camera` is `{ columns, rows, degrees, flipped }`: it then gives that, whatever is asked.
 * `imager` overrides members of the imager, and `widest` is the widest field that it takes.
 */
export async function markedLab(spots, options = {}) {
  const { camera, widest = Infinity, imager = {}, ...lab } = options
  const rig = makeRig()
  const { connect } = rig.driver
  const fields = []

  async function acquire(field) {
    if (field.width > widest) throw new Error('The field is too wide.')
    fields.push(field)
    Object.assign(rig.values, { x: field.x, y: field.y })

    const shape = camera ? cameraShape(camera, field) : shapeOfField(field, 'um')
    const random = seededRandom('noise', fields.length)
    const counts = paint(spots, shape).map((value) => 300 + 1000 * value + random.between(-40, 40))
    const channels = [
      { name: 'counts', pixels: counts },
      { name: 'blank', pixels: counts.map(() => random.between(0, 80)) },
    ]
    return { ...shape, dtype: 'float32', channels }
  }

  rig.driver.connect = async (...args) => {
    const instrument = await connect(...args)
    return {
      ...instrument,
      imager: { ...instrument.imager, defaultField: FIELD, acquire, ...imager },
    }
  }
  const opened = await openLab({ rig, ...lab })

  const inputOf = (input) => ({ imager: 'rig', area: AREA, field: FIELD, ...input })
  return {
    ...opened,
    fields,
    start: (input) => opened.api.start({ workflow: 'roi-search', input: inputOf(input) }),
    begin: (input) => opened.approved('roi-search', inputOf(input)),
    search: async (input) => opened.settled(await opened.approved('roi-search', inputOf(input))),
  }
}

/** A PNG of the spots, with no pixel size of its own: upright, or as `camera` would save it. */
export async function imageOf(spots, size = 8, camera = {}) {
  const side = size / STEP
  const shape = cameraShape({ ...camera, columns: side, rows: side }, { x: 0, y: 0 })
  const grey = Uint8Array.from(paint(spots, shape), (value) => Math.min(80 * value, 255))

  const path = join(scratchFolder(), 'target.png')
  await sharp(grey, { raw: { width: side, height: side, channels: 1 } }).toFile(path)
  return path
}

function cameraShape({ columns, rows, degrees = 0, flipped = false }, centre) {
  const radians = (degrees * Math.PI) / 180
  const [cos, sin] = [STEP * Math.cos(radians), STEP * Math.sin(radians)]
  const perRow = flipped ? { x: sin, y: -cos } : { x: -sin, y: cos }
  const axes = { unit: 'um', perColumn: { x: cos, y: sin }, perRow }

  const origin = pixelToStage(
    { ...axes, origin: centre },
    { x: (1 - columns) / 2, y: (1 - rows) / 2 },
  )
  return { width: columns, height: rows, geometry: { ...axes, origin } }
}

function paint(spots, { width, height, geometry }) {
  return new Float32Array(width * height).map((_, at) => {
    const { x, y } = pixelToStage(geometry, { x: at % width, y: Math.floor(at / width) })
    return spots.reduce((sum, spot) => {
      const square = (spot.x - x) ** 2 + (spot.y - y) ** 2
      return square < 3 ? sum + Math.exp(-square / 0.25) : sum
    }, 0)
  })
}
