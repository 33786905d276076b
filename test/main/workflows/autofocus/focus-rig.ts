import { z } from 'zod'
import { decodeImage } from '../../../../common/frames/decode-image.ts'
import { shapeOfField, shapeOfLine } from '../../../../common/frames/geometry.ts'
import { normalFrom, seededRandom } from '../../../../common/random.ts'
import { gainsOf } from './cameras.ts'
import { opticsOf, spots } from './optics.ts'

/**
 * An instant microscope, whose sample is at (0, 0). At `depth` from `focus` it blurs by a pixel.
 * `shift` is how many pixels the image moves over a depth, from where it was at the start. `spoil`
 * changes the pixels of the nth frame, and `light` scales its brightness. `ground` is the light
 * where there is no sample. The camera has `flaws`, and hands frames back `lag` exposures late. It
 * begins by holding views of `heldAt`, a place and a focus.
 */
export function makeFocusRig(options = {}) {
  const { start = 0, focus = 3, depth = 1, backlash = 0, shift = { x: 0, y: 0 } } = options
  const { scene = spots(1), blur, sharpest, counts = 1000, seed = 1, step = 1 } = options
  const { light = () => 1, spoil = () => {}, flipped = false } = options
  const { flaws = [], ground = 0.05 } = options
  let gains = null
  const optics = opticsOf(scene, blur, sharpest)
  const random = seededRandom('noise', seed)
  const bell = () => normalFrom(random)

  function expose(rig, centre, shape) {
    const moved = (axis) => (shift[axis] * (rig.carriage - start)) / depth - centre[axis] / step
    const image = optics(shape, (rig.carriage - focus) / depth, { x: moved('x'), y: moved('y') })
    const brightness = counts * light(rig.frames)
    gains ??= gainsOf(flaws, seed, shape)

    const pixels = Uint16Array.from(image, (value, index) => {
      const mean = brightness * gains[index] * Math.max(value + ground, 0)
      return Math.min(100 + mean + Math.sqrt(mean + 4) * bell(), 65_535)
    })
    spoil(pixels, rig.frames)
    return { ...shape, dtype: 'uint16', channels: [{ name: 'counts', pixels }] }
  }

  const defaultField = { width: 64 * step, height: 64 * step, step }
  return rigOf({ ...options, start, backlash, defaultField }, (rig, centre, shape) => {
    const frame = expose(rig, centre, shape)
    return flipped ? halfTurned(frame) : frame
  })
}

/** A camera with no stage that gives the nearest page of a stack. The parameter counts pages. */
export async function makeStackRig(path, pages, start, lag = 0) {
  const frames = []
  for (let page = 0; page < pages; page++) frames.push((await decodeImage(path, { page })).frame)

  const { width, height } = frames[0]
  const options = {
    start,
    lag,
    backlash: 0,
    hasAxes: false,
    defaultField: { width, height, step: 1 },
  }
  return rigOf(options, (rig) => ({ ...frames[Math.round(rig.carriage)], geometry: null }))
}

function rigOf(options, expose) {
  const { start, backlash, defaultField, hasAxes = true, limits = [-1e4, 1e4], overshoot } = options
  const rig = { values: { x: 0, y: 0, z: start }, carriage: start, frames: 0, sent: [] }

  const parameter = (name, more) => ({
    kind: 'number',
    description: name,
    unit: 'um',
    limits: options.stageLimits ?? [-1e4, 1e4],
    tolerance: 1e-9,
    read: async () => ({ value: rig.values[name], at: Date.now(), quality: 'good' }),
    write: async (target) => {
      rig.values[name] = target
    },
    ...more,
  })

  async function moveFocus(target) {
    rig.sent.push(target)
    rig.values.z = target
    rig.carriage = Math.max(target, Math.min(rig.carriage, target + backlash))
  }

  const { lag = 0, heldAt = { x: 0, y: 0, z: start } } = options
  const held = Array.from({ length: lag }, () => heldAt)

  const acquire = (shapeOf) => async (view) => {
    Object.assign(rig.values, { x: view.x, y: view.y })
    held.push({ x: view.x, y: view.y, z: rig.carriage })
    const seen = held.shift()
    const frame = expose({ ...rig, carriage: seen.z }, seen, shapeOf(view, 'um'))
    rig.frames++
    return frame
  }

  const connect = async (_options, { name }) => ({
    description: 'A microscope to focus',
    parameters: {
      ...(hasAxes && { x: parameter('x'), y: parameter('y') }),
      z: parameter('z', { limits, overshoot, write: moveFocus }),
    },
    imager: {
      unit: 'um',
      axes: hasAxes ? { x: `${name}.x`, y: `${name}.y` } : undefined,
      defaultField,
      acquire: acquire(shapeOfField),
      lineScan: acquire(shapeOfLine),
    },
  })

  return Object.assign(rig, { driver: { options: z.strictObject({}), connect } })
}

/** The frame as a camera that is mounted upside down gives it. */
function halfTurned(frame) {
  const { origin, perColumn, perRow, unit } = frame.geometry
  frame.channels[0].pixels.reverse()

  const geometry = {
    unit,
    origin: {
      x: origin.x + (frame.width - 1) * perColumn.x,
      y: origin.y + (frame.height - 1) * perRow.y,
    },
    perColumn: { x: -perColumn.x, y: 0 },
    perRow: { x: 0, y: -perRow.y },
  }
  return { ...frame, geometry }
}
