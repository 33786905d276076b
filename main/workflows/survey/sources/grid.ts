/** The orders in which a grid of fields is visited. */

export const GRID_ORDERS = [
  'row_wise',
  'column_wise',
  'row_wise_snake',
  'column_wise_snake',
  'spiral',
] as const

export type GridOrder = (typeof GRID_ORDERS)[number]

/** Each from 0. */
export type Cell = { readonly row: number; readonly column: number }

export function cellsOfGrid(rows: number, columns: number, order: GridOrder): Cell[] {
  if (order === 'spiral') return spiral(rows, columns)

  const isByRow = order.startsWith('row')
  const [lines, length] = isByRow ? [rows, columns] : [columns, rows]
  return Array.from({ length: lines * length }, (_, count) => {
    const line = Math.floor(count / length)
    const isBackward = order.endsWith('snake') && line % 2 === 1
    const along = isBackward ? length - 1 - (count % length) : count % length
    return isByRow ? { row: line, column: along } : { row: along, column: line }
  })
}

/** Outward from the middle, ring by ring. Each ring begins beside where the last one ended. */
function spiral(rows: number, columns: number): Cell[] {
  function turnOf({ row, column }: Cell): number {
    const [x, y] = [column - Math.floor((columns - 1) / 2), row - Math.floor((rows - 1) / 2)]
    const ring = Math.max(Math.abs(x), Math.abs(y))
    const isFirstHalf = y > -x || (y === ring && x === -ring)
    const around = isFirstHalf ? y - x + 2 * ring : x - y + 6 * ring
    return (2 * ring - 1) ** 2 * Math.sign(ring) + around
  }
  return cellsOfGrid(rows, columns, 'row_wise').sort((a, b) => turnOf(a) - turnOf(b))
}
