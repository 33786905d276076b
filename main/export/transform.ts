import type { Geometry } from '../../common/frames/frame.ts'

/** The pixel-to-stage transform under the names that every exported file gives its six numbers. */
export const TRANSFORM = {
  x_origin: ({ origin }) => origin.x,
  y_origin: ({ origin }) => origin.y,
  x_per_column: ({ perColumn }) => perColumn.x,
  y_per_column: ({ perColumn }) => perColumn.y,
  x_per_row: ({ perRow }) => perRow.x,
  y_per_row: ({ perRow }) => perRow.y,
} satisfies Record<string, (geometry: Geometry) => number>

export function transformOf(geometry: Geometry): Record<string, number> {
  return Object.fromEntries(Object.entries(TRANSFORM).map(([name, of]) => [name, of(geometry)]))
}
