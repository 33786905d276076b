/** How a camera's pixels lie on its stage. */
import { z } from 'zod'
import type { Geometry } from '../../common/frames/frame.ts'
import { compose, type Matrix } from '../../common/frames/matrix.ts'
import { convertLength, isLengthUnit } from '../../common/frames/units.ts'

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
  /** The direction of a row, in degrees from +x toward +y. */
  readonly rotation?: number | undefined
  readonly flip?: boolean | undefined
}

/** In `unit`: by the lab file's optics, or else by what the camera reported, if it did. */
export function matrixOf(optics: Optics, reported: Geometry | null, unit: string): Matrix | null {
  const { pixelSize, rotation = 0, flip = false } = optics
  if (!pixelSize) {
    const hasScale = reported && isLengthUnit(reported.unit)
    return hasScale ? compose(reported, scaling(convertLength(1, reported.unit, unit))) : null
  }

  const radians = (rotation * Math.PI) / 180
  const [cos, sin] = [Math.cos(radians), Math.sin(radians)]
  const down = flip ? -1 : 1
  const turn = { perColumn: { x: cos, y: sin }, perRow: { x: -sin * down, y: cos * down } }
  return compose(turn, scaling(convertLength(pixelSize.value, pixelSize.unit, unit)))
}

export function scaling(factor: number): Matrix {
  return { perColumn: { x: factor, y: 0 }, perRow: { x: 0, y: factor } }
}
