import uPlot from 'uplot'
import { formatNumber } from '../../common/frames/units.ts'
import type { Threshold } from './measured.ts'

const PADDING = 0.15

/** Draws each threshold as a dashed line with its name, and widens the y axis to take them in. */
export function thresholdLines(
  thresholds: readonly Threshold[],
  colour: string,
  font: string,
): uPlot.Plugin {
  const levels = thresholds.map(({ value }) => value)

  // With no good reading yet, uPlot gives null for both.
  function range(_plot: uPlot, low: number | null, high: number | null): uPlot.Range.MinMax {
    const all = [...levels, low ?? [], high ?? []].flat()
    return uPlot.rangeNum(Math.min(...all), Math.max(...all), PADDING, true)
  }

  function draw(plot: uPlot): void {
    const { ctx, bbox } = plot
    const ratio = uPlot.pxRatio
    const [left, right] = [bbox.left / ratio, (bbox.left + bbox.width) / ratio]

    ctx.save()
    ctx.scale(ratio, ratio)
    ctx.setLineDash([6, 4])
    Object.assign(ctx, { strokeStyle: colour, fillStyle: colour, lineWidth: 1, font })
    Object.assign(ctx, { textAlign: 'left', textBaseline: 'bottom' })

    for (const { name, value } of thresholds) {
      const y = plot.valToPos(value, 'y', true) / ratio
      ctx.stroke(new Path2D(`M${left},${y}H${right}`))
      ctx.fillText(`${name} ${formatNumber(value)}`, left + 4, y - 2)
    }
    ctx.restore()
  }

  return {
    opts: (_plot, options) => ({ ...options, scales: { ...options.scales, y: { range } } }),
    hooks: { draw },
  }
}
