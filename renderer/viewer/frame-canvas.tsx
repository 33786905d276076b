import { useLayoutEffect, useRef } from 'react'
import { thin, thinnedSizeOf } from '../../common/frames/thin.ts'
import type { Shown } from './layers.ts'
import { paint } from './paint.ts'
import { showOn } from './picture.ts'
import type { Placement } from './placement.ts'

/** The part of a frame that is in view. The browser scales it. */
export function FrameCanvas({ shown, placement }: { shown: Shown; placement: Placement }) {
  const canvas = useRef<HTMLCanvasElement>(null)
  const { frame, layers } = shown
  const { whole } = placement
  const { x, y, width, height, stride } = shown.patch ?? placement.patch
  const isCut = shown.patch !== undefined

  useLayoutEffect(() => {
    const patch = { x, y, width, height, stride }
    const parts = layers.map((layer) => ({
      ...layer,
      pixels: isCut ? layer.pixels : thin(layer.pixels, frame.width, patch),
    }))
    showOn(canvas.current, new ImageData(paint(parts), thinnedSizeOf(patch).width))
  }, [frame, layers, isCut, x, y, width, height, stride])

  const pixel = { width: whole.width / frame.width, height: whole.height / frame.height }
  // A mosaic's last pieces are filled out with blanks.
  const beyond = {
    x: Math.max(x + width - frame.width, 0) * pixel.width,
    y: Math.max(y + height - frame.height, 0) * pixel.height,
  }
  const style = {
    left: whole.x + x * pixel.width,
    top: whole.y + y * pixel.height,
    width: width * pixel.width,
    height: height * pixel.height,
    // Enlarged pixels stay square, since smoothing would show detail that was never measured.
    imageRendering: pixel.width * devicePixelRatio >= 1 ? 'pixelated' : 'auto',
    clipPath: `inset(0 ${beyond.x}px ${beyond.y}px 0)`,
  } as const

  return <canvas ref={canvas} style={style} />
}
