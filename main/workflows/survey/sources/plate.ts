/** The wells of a plate as sites. */
import { z } from 'zod'
import { InputError } from '../../../../common/errors.ts'
import { form } from '../../../../common/form-hints.ts'
import type { Point } from '../../../../common/frames/frame.ts'
import { convertLength, formatValue, withoutNoise } from '../../../../common/frames/units.ts'
import type { Size } from '../../../tasks/grant-terms.ts'
import { Length, X, Y } from '../../field-input.ts'
import { type Cell, cellsOfGrid } from './grid.ts'

/** The pitch, in mm, is that of ANSI/SLAS 4 from 96 wells up. It sets none for fewer, which have Corning's. */
export const PLATES = {
  6: { rows: 2, columns: 3, pitch: 39.12 },
  12: { rows: 3, columns: 4, pitch: 26.01 },
  24: { rows: 4, columns: 6, pitch: 19.3 },
  48: { rows: 6, columns: 8, pitch: 13.08 },
  96: { rows: 8, columns: 12, pitch: 9 },
  384: { rows: 16, columns: 24, pitch: 4.5 },
  1536: { rows: 32, columns: 48, pitch: 2.25 },
}

const Count = z.int().min(1).max(100)

export const Plate = z.strictObject({
  format: z.union([
    z.literal([6, 12, 24, 48, 96, 384, 1536]).meta(form({ label: 'Standard', start: 96 })),
    z
      .strictObject({ rows: Count, columns: Count, pitch: z.number().positive().describe('In mm') })
      .meta(form({ label: 'Custom' })),
  ]),
  a1: z.strictObject({ x: X, y: Y }).meta(form({ label: 'Centre of A1' })),
  wells: z
    .union([z.string(), z.array(z.string()).min(1)])
    .optional()
    .meta(form({ control: 'text', upFront: true }))
    .describe('As "A1:B6, D3". By default all'),
  fields: z
    .strictObject({ rows: Count, columns: Count, spacing: Length.optional() })
    .optional()
    .meta(form({ label: 'Fields in a well', upFront: true })),
  second: z
    .strictObject({ well: z.string(), x: X, y: Y })
    .optional()
    .meta(form({ label: 'A far well', upFront: true }))
    .describe('Its measured centre gives the rotation'),
  rotation: z
    .number()
    .optional()
    .meta(form({ unit: '°' })),
  flip: z.enum(['x', 'y', 'xy']).optional().describe('Axes that fall from A1 onward'),
})

export type Plate = z.infer<typeof Plate>

/** `pitch` is from one well to the next, with its sign, before the plate is turned by `degrees`. */
export type Layout = { readonly a1: Point; readonly pitch: Point; readonly degrees: number }

type Shape = { readonly rows: number; readonly columns: number }

/** A second well that asks for more than these has been mistaken for another. */
const MOST_DEGREES = 5
const MOST_STRETCH = 0.04

/** `cover` is what one image shows, and all lengths are in `unit`. */
export function sitesOfPlate(plate: Plate, cover: Size, unit: string, most: number) {
  const format = typeof plate.format === 'number' ? PLATES[plate.format] : plate.format
  const pitch = convertLength(format.pitch, 'mm', unit)
  const layout = layoutOf(plate, format, pitch, unit)
  const wells = wellsIn(plate.wells, format)
  const fields = fieldsOf(plate, cover, pitch)
  if (wells.length * fields.length > most) {
    throw new InputError(
      `plate: that is ${wells.length * fields.length} sites, and the limit is ${most}.`,
    )
  }

  return wells.flatMap((well) => {
    const centre = centreOf(well, layout)
    return fields.map(({ x, y }, field) => ({
      name: fields.length > 1 ? `${nameOfWell(well)}-${field + 1}` : nameOfWell(well),
      x: withoutNoise(centre.x + x, 1000 * pitch),
      y: withoutNoise(centre.y + y, 1000 * pitch),
    }))
  })
}

export function centreOf({ row, column }: Cell, { a1, pitch, degrees }: Layout): Point {
  const [cos, sin] = [Math.cos((degrees * Math.PI) / 180), Math.sin((degrees * Math.PI) / 180)]
  const [along, across] = [column * pitch.x, row * pitch.y]
  return { x: a1.x + cos * along - sin * across, y: a1.y + sin * along + cos * across }
}

/** After row Z comes AA. */
export function nameOfWell({ row, column }: Cell): string {
  const letter = (index: number) => String.fromCharCode(65 + index)
  return `${row < 26 ? '' : letter(Math.floor(row / 26) - 1)}${letter(row % 26)}${column + 1}`
}

/** A second well also tells which way each axis runs, if it differs from A1 along that axis. */
function layoutOf(
  { a1, second, rotation = 0, flip }: Plate,
  shape: Shape,
  pitch: number,
  unit: string,
): Layout {
  const signed = (axis: 'x' | 'y') => (flip?.includes(axis) ? -pitch : pitch)
  if (!second) return { a1, pitch: { x: signed('x'), y: signed('y') }, degrees: rotation }

  const well = wellNamed(second.well, shape)
  if (well.row + well.column === 0)
    throw new InputError('plate: second must be another well than A1.')

  const seen = centreOf(
    { row: 1, column: 1 },
    {
      a1: { x: 0, y: 0 },
      pitch: { x: second.x - a1.x, y: second.y - a1.y },
      degrees: -rotation,
    },
  )
  const way = (axis: 'x' | 'y', steps: number) =>
    steps && !flip ? Math.sign(seen[axis]) * pitch : signed(axis)
  const nominal = { x: way('x', well.column), y: way('y', well.row) }
  const due = { x: well.column * nominal.x, y: well.row * nominal.y }

  const [measured, expected] = [
    Math.hypot(seen.x, seen.y),
    Math.hypot(well.row, well.column) * pitch,
  ]
  const radians = Math.atan2(due.x * seen.y - due.y * seen.x, due.x * seen.x + due.y * seen.y)
  const [stretch, degrees] = [measured / expected, (radians * 180) / Math.PI]
  if (Math.abs(stretch - 1) > MOST_STRETCH) {
    throw new InputError(
      `plate: ${nameOfWell(well)} should be ${formatValue(expected, unit)} from A1, and is ` +
        `${formatValue(measured, unit)}. Check the well and the format.`,
    )
  }
  if (Math.abs(degrees) > MOST_DEGREES || nominal.x * nominal.y === 0) {
    throw new InputError(
      `plate: ${nameOfWell(well)} isn't in its direction from A1. Check the well, or give the plate's rough rotation.`,
    )
  }
  return {
    a1,
    pitch: { x: nominal.x * stretch, y: nominal.y * stretch },
    degrees: rotation + degrees,
  }
}

/** A block goes to and fro, row by row. A well that is named twice is visited once. */
function wellsIn(given: Plate['wells'], shape: Shape): Cell[] {
  if (given === undefined) return cellsOfGrid(shape.rows, shape.columns, 'row_wise_snake')

  const typed = [given]
    .flat()
    .join()
    .replace(/\s*[:\u2013-]\s*/g, ':')
  const wells = typed
    .split(/[\s,;]+/)
    .filter(Boolean)
    .flatMap((part) => blockOf(part, shape))
  if (wells.length === 0) throw new InputError('plate: wells names none. Leave it out for all.')
  return [...new Map(wells.map((well) => [nameOfWell(well), well])).values()]
}

function blockOf(part: string, shape: Shape): Cell[] {
  const [first = '', ...rest] = part.split(':')
  const [from, to] = [
    wellNamed(first, shape),
    wellNamed(rest.length > 0 ? rest.join(':') : first, shape),
  ]
  const [down, across] = [to.row - from.row, to.column - from.column]

  return cellsOfGrid(Math.abs(down) + 1, Math.abs(across) + 1, 'row_wise_snake').map((cell) => ({
    row: from.row + Math.sign(down) * cell.row,
    column: from.column + Math.sign(across) * cell.column,
  }))
}

function wellNamed(name: string, { rows, columns }: Shape): Cell {
  const [, letters = '', digits] = /^([A-Z]{1,2})(\d+)$/.exec(name.trim().toUpperCase()) ?? []
  const row = [...letters].reduce((count, letter) => 26 * count + letter.charCodeAt(0) - 64, 0) - 1
  const column = Number(digits) - 1
  if (row >= 0 && row < rows && column >= 0 && column < columns) return { row, column }

  const last = nameOfWell({ row: rows - 1, column: columns - 1 })
  throw new InputError(`plate: there is no well "${name}". They run from A1 to ${last}.`)
}

/** About a well's centre, along the stage's axes. By default the fields are side by side. */
function fieldsOf({ fields }: Plate, cover: Size, pitch: number): Point[] {
  const { rows, columns, spacing } = fields ?? { rows: 1, columns: 1 }
  const step = { x: spacing ?? cover.width, y: spacing ?? cover.height }
  if (Math.max((columns - 1) * step.x, (rows - 1) * step.y) >= pitch) {
    throw new InputError(
      'plate: the fields reach beyond their well. Take fewer, or space them closer.',
    )
  }

  return cellsOfGrid(rows, columns, 'row_wise_snake').map(({ row, column }) => ({
    x: (column - (columns - 1) / 2) * step.x,
    y: (row - (rows - 1) / 2) * step.y,
  }))
}
