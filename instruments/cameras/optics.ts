/** How a camera's pixels lie on its stage. */
import { z } from 'zod'
import type { FrameShape } from '../../common/frames/frame.ts'
import { pixelSizeOf } from '../../common/frames/geometry.ts'
import { compose, type Matrix } from '../../common/frames/matrix.ts'
import { convertLength, formatValue, isLengthUnit } from '../../common/frames/units.ts'

const LENGTH_ADVICE = 'Write a length above zero with its unit, such as 0.65 um.'

/** A bare number is refused, since a stage in mm would take it a thousand times too large. */
export const Length = z
  .string({ error: LENGTH_ADVICE })
  .transform((written) => {
    const [, amount, unit = ''] = /^([\d.]+(?:e[-+]?\d+)?)\s*(\S+)$/i.exec(written.trim()) ?? []
    return { value: Number(amount), unit }
  })
  .refine(({ value, unit }) => value > 0 && value < Infinity && isLengthUnit(unit), LENGTH_ADVICE)

export interface Optics {
  readonly pixelSize?: z.infer<typeof Length> | undefined
  /** The width in pixels of the pictures for which that holds. Others are binned. */
  readonly pixelSizeAt?: number | 'any' | undefined
  /** The direction of a row, in degrees from +x toward +y. */
  readonly rotation?: number | undefined
  readonly flip?: boolean | undefined
}

/** In `unit`: by the lab file's optics, or else by what the camera reported, if it did. */
export function matrixOf(
  optics: Optics,
  shape: FrameShape | undefined,
  unit: string,
): Matrix | null {
  const { pixelSize, rotation = 0, flip = false } = optics
  if (!pixelSize) {
    const reported = shape?.geometry
    const hasScale = reported && isLengthUnit(reported.unit)
    return hasScale ? compose(reported, scaling(convertLength(1, reported.unit, unit))) : null
  }

  const radians = (rotation * Math.PI) / 180
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)]
  const down = flip ? -1 : 1
  const turn = { perColumn: { x: cos, y: sin }, perRow: { x: -sin * down, y: cos * down } }
  const size = pixelSize.value * (shape ? binningOf(optics, shape) : 1)
  return compose(turn, scaling(convertLength(size, pixelSize.unit, unit)))
}

/** What shows that the `pixelSize` of one picture may not hold for the next, and what to do. */
export function changeOfScale(
  optics: Optics,
  before: FrameShape,
  now: FrameShape,
): string | undefined {
  if (optics.pixelSizeAt === 'any') return undefined

  if (before.geometry && now.geometry) {
    const [was, is] = [pixelSizeOf(before.geometry).x, pixelSizeOf(now.geometry).x]
    const expected = (was * binningOf(optics, now)) / binningOf(optics, before)
    if (Math.abs(is / expected - 1) < 0.01) return undefined

    const { unit } = now.geometry
    return (
      `the camera's own pixel size is now ${formatValue(is, unit)}, not ${formatValue(expected, unit)}. ` +
      "Correct pixelSize in the lab file, or leave it out to follow the camera's."
    )
  }

  const factor = wholeFactor(before.width, now.width)
  const mayBeBinned = factor !== 1 && factor === wholeFactor(before.height, now.height)
  if (!mayBeBinned || optics.pixelSizeAt) return undefined
  return (
    `its pictures have gone from ${before.width} x ${before.height} to ${now.width} x ${now.height} ` +
    'pixels. If that is binning, set pixelSizeAt in the lab file to the width for which pixelSize ' +
    'holds. If it is cropping, set it to "any".'
  )
}

function binningOf({ pixelSizeAt }: Optics, { width }: FrameShape): number {
  return typeof pixelSizeAt === 'number' ? wholeFactor(pixelSizeAt, width) : 1
}

/** `from / to` if one is a multiple of the other, less the pixels that binning leaves over. Else 1. */
function wholeFactor(from: number, to: number): number {
  if (from < to) return 1 / wholeFactor(to, from)

  const factor = Math.round(from / to)
  return Math.abs(from / factor - to) < 1 ? factor : 1
}

export function scaling(factor: number): Matrix {
  return { perColumn: { x: factor, y: 0 }, perRow: { x: 0, y: factor } }
}
