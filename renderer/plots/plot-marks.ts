/** What a plot draws besides its curves: error bars, and named places along x. */
import uPlot from 'uplot'

export type Place = { readonly name: string; readonly x: number }

/** A series whose values come in pairs, each the two ends of one bar. */
export function errorBars(stroke: string): uPlot.Series {
  function paths(plot: uPlot, series: number) {
    const [xs, ys = []] = [plot.data[0], plot.data[series]]
    const cap = 3 * uPlot.pxRatio
    const path = new Path2D()
    let isOpen = false

    for (const [row, value] of Array.from(ys).entries()) {
      if (typeof value !== 'number') continue
      const [x, y] = [plot.valToPos(Number(xs[row]), 'x', true), plot.valToPos(value, 'y', true)]

      if (isOpen) path.lineTo(x, y)
      path.moveTo(x - cap, y)
      path.lineTo(x + cap, y)
      path.moveTo(x, y)
      isOpen = !isOpen
    }
    return { stroke: path }
  }
  return { stroke, width: 1, paths, points: { show: false } }
}

/** An upright dashed line at each place that is in view. Their names go down the side, one a row. */
export function placeLines(places: () => readonly Place[], colour: string, font: string) {
  function draw(plot: uPlot): void {
    const { ctx, bbox } = plot
    const ratio = uPlot.pxRatio
    const [top, bottom] = [bbox.top / ratio, (bbox.top + bbox.height) / ratio]
    const [left, right] = [bbox.left / ratio, (bbox.left + bbox.width) / ratio]

    ctx.save()
    ctx.scale(ratio, ratio)
    ctx.setLineDash([3, 3])
    Object.assign(ctx, { strokeStyle: colour, fillStyle: colour, lineWidth: 1, font })

    for (const [row, place] of places().entries()) {
      const x = plot.valToPos(place.x, 'x', true) / ratio
      if (!(x >= left && x <= right)) continue

      const side = x > right - 60 ? -1 : 1
      Object.assign(ctx, { textAlign: side < 0 ? 'right' : 'left', textBaseline: 'bottom' })
      ctx.stroke(new Path2D(`M${x},${top}V${bottom}`))
      ctx.fillText(place.name, x + 4 * side, bottom - 3 - 13 * row)
    }
    ctx.restore()
  }
  return { hooks: { draw } } satisfies uPlot.Plugin
}
