import type uPlot from 'uplot'

export type PlotPoint = { readonly x: number; readonly y: number | null; readonly error?: number }

/**
 * Curves as the columns that uPlot takes, x first. Every point has a row of its own, so a repeated
 * x is kept. Null breaks a curve, and undefined is another curve's row.
 */
export function tableOf(curves: readonly (readonly PlotPoint[])[]): uPlot.AlignedData {
  const rows = curves
    .flatMap((points, curve) => points.map(({ x, y }) => ({ x, y, curve })))
    .sort((a, b) => a.x - b.x)

  const columns = curves.map((_, curve) =>
    rows.map((row) => (row.curve === curve ? row.y : undefined)),
  )
  return [rows.map(({ x }) => x), ...columns]
}

/** Of the point whose x is nearest, or -1 if there is none. */
export function nearestIndex(points: readonly PlotPoint[], x: number): number {
  const distances = points.map((point) => Math.abs(point.x - x))
  return distances.indexOf(distances.reduce((a, b) => Math.min(a, b), Infinity))
}
