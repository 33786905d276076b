import type { Pixels, Point } from '../../common/frames/frame.ts'
import { pixelSizeOf, pixelToStage } from '../../common/frames/geometry.ts'
import { displayUnit, formatNumber } from '../../common/frames/units.ts'
import { clamp } from '../../common/numbers.ts'
import { moment } from '../ui/wording.ts'
import { indexOf, type Shown } from './layers.ts'

const BETWEEN = '  ·  '

export function describe({ title, frame, layers }: Shown): string {
  const { source, width, height, geometry, at, index } = frame
  const size = geometry && pixelSizeOf(geometry)
  const sides = size ? [...new Set([size.x, size.y].map(formatNumber))].join(' × ') : ''
  const scale = geometry ? ` of ${sides} ${displayUnit(geometry.unit)}` : ''

  // Either could make a frame look wrong to someone who has forgotten it.
  const locked = layers.some(({ isLocked }) => isLocked) && 'limits locked'
  const log = layers.some((layer) => layer.log) && 'log'

  const milliseconds = String(Math.floor(at) % 1000).padStart(3, '0')
  const when = index?.frame === undefined ? moment(at) : `${moment(at)}.${milliseconds}`

  const parts = [title, locked, log, source, `${width} × ${height} px${scale}`, when]
  return parts.filter(Boolean).join(BETWEEN)
}

/** The place and the stored values of the pixel that holds a point. Nothing, off the frame. */
export function valuesAt(shown: Shown, point: Point): string | undefined {
  const { geometry } = shown.frame
  const pixel = { x: Math.round(point.x), y: Math.round(point.y) }
  const index = indexOf(shown, pixel)
  if (index === undefined) return undefined

  const { x, y } = geometry ? pixelToStage(geometry, pixel) : pixel
  const unit = geometry?.unit ?? 'px'
  const step = geometry ? Math.min(...Object.values(pixelSizeOf(geometry))) : 1
  const about = (shown.patch?.stride ?? 1) > 1 ? '≈' : ''
  const values = shown.layers.map(({ name, pixels }) => {
    return `${name} ${about}${storedText(pixels, index)}`
  })
  return [`x ${placeText(x, step, unit)}`, `y ${placeText(y, step, unit)}`, ...values].join(BETWEEN)
}

/** To a hundredth of a pixel, however far the stage is from its zero. */
function placeText(value: number, step: number, unit: string): string {
  const decimals = clamp(2 - Math.floor(Math.log10(step)), 0, 20)
  return `${Number(value.toFixed(decimals))} ${displayUnit(unit)}`
}

/** The fewest digits that give back the stored bits. */
function storedText(pixels: Pixels, index: number): string {
  const value = pixels[index] ?? Number.NaN
  if (!(pixels instanceof Float32Array) || Number.isInteger(value)) return String(value)

  const rounded = [6, 7, 8, 9].map((digits) => Number(value.toPrecision(digits)))
  return String(rounded.find((each) => Math.fround(each) === value) ?? value)
}
