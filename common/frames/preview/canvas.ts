/** 8-bit grey or RGB pixels, interleaved, row by row. */
export type Canvas = {
  readonly width: number
  readonly height: number
  readonly channels: 1 | 3
  readonly data: Uint8ClampedArray
}

export type Box = {
  readonly left: number
  readonly top: number
  readonly width: number
  readonly height: number
}

export type Drawing = { readonly canvas: Canvas; readonly caption: string }

export function whiteCanvas(width: number, height: number, channels: 1 | 3): Canvas {
  const data = new Uint8ClampedArray(width * height * channels).fill(255)
  return { width, height, channels, data }
}

/** Paints a box black, as far as it lies on the canvas. */
export function ink({ width, height, channels, data }: Canvas, box: Box): void {
  const left = Math.max(Math.round(box.left), 0)
  const right = Math.min(Math.round(box.left + box.width), width)
  const bottom = Math.min(Math.round(box.top + box.height), height)
  if (left >= right) return

  for (let y = Math.max(Math.round(box.top), 0); y < bottom; y++) {
    data.fill(0, (y * width + left) * channels, (y * width + right) * channels)
  }
}
