import { type Axis, PIXELS_PER_TICK, type Tick, tickLabel, ticksOf } from '../axis.ts'
import { type Box, type Canvas, ink, whiteCanvas } from './canvas.ts'
import { canDraw, drawText, TEXT_HEIGHT, textWidth } from './text.ts'

/** `length` is in pixels. */
export type DrawnAxis = Axis & { readonly length: number }

const TICK_LENGTH = 7
const GAP = 5
const LINE = TEXT_HEIGHT + 2 * GAP

/** A canvas with ticks and titles around an empty area. */
export function drawAxes(
  x: DrawnAxis,
  y: DrawnAxis,
  channels: 1 | 3,
): { canvas: Canvas; area: Box } {
  const xTicks = legibleTicks(x, (label) => textWidth(label) + 4 * GAP)
  const yTicks = legibleTicks(y, () => LINE)
  const left = Math.max(widest(yTicks) + TICK_LENGTH + 2 * GAP, widest(xTicks) / 2 + GAP)
  const area = { left, top: LINE + 2 * GAP, width: x.length, height: y.length }
  const bottom = area.top + area.height
  const width = left + Math.max(area.width + widest(xTicks) / 2 + GAP, textWidth(x.title))
  const canvas = whiteCanvas(width, bottom + TICK_LENGTH + 2 * LINE, channels)

  ink(canvas, { left: left - 1, top: area.top, width: 1, height: area.height + 1 })
  for (const { label, offset } of yTicks) {
    const at = area.top + offset
    ink(canvas, { left: left - TICK_LENGTH, top: at - 1, width: TICK_LENGTH, height: 2 })
    drawText(canvas, label, left - TICK_LENGTH - GAP - textWidth(label), at - TEXT_HEIGHT / 2)
  }

  ink(canvas, { left, top: bottom, width: area.width, height: 1 })
  for (const { label, offset } of xTicks) {
    ink(canvas, { left: left + offset - 1, top: bottom, width: 2, height: TICK_LENGTH })
    drawText(canvas, label, left + offset - textWidth(label) / 2, bottom + TICK_LENGTH + GAP)
  }

  const titleLeft = left + (area.width - textWidth(x.title)) / 2
  drawText(canvas, x.title, titleLeft, bottom + TICK_LENGTH + LINE + 2)
  drawText(canvas, y.title, GAP, GAP)
  return { canvas, area }
}

/** A unit that the font can't spell is left to the caption. */
export function axisTitle(name: string, unit: string): string {
  return canDraw(unit) ? `${name} (${unit})` : name
}

/** The ends of an axis, precise to 1/10,000 of its length however far it is from zero. */
export function rangeText(from: number, to: number): string {
  const text = (value: number) => Number(tickLabel(value, (to - from || value) / 10_000))
  return `${text(from)} to ${text(to)}`
}

/** As many ticks as leave each label the room that it needs. */
function legibleTicks(axis: DrawnAxis, roomFor: (label: string) => number): Tick[] {
  for (let about = Math.ceil(axis.length / PIXELS_PER_TICK) + 1; ; about--) {
    const ticks = ticksOf(axis, axis.length, about)
    const [first, second] = ticks
    const spacing = first && second ? Math.abs(second.offset - first.offset) : axis.length / 10

    if (about === 1 || ticks.every(({ label }) => roomFor(label) <= spacing)) {
      return ticks.map(({ label, offset }) => ({ label, offset: Math.round(offset) }))
    }
  }
}

function widest(ticks: readonly Tick[]): number {
  return Math.max(0, ...ticks.map(({ label }) => textWidth(label)))
}
