import { rgb } from 'd3-color'
import {
  interpolateCividis,
  interpolateInferno,
  interpolateMagma,
  interpolateRdBu,
  interpolateViridis,
} from 'd3-scale-chromatic'
import { clamp } from '../../common/numbers.ts'

/** 256 opaque colours from the lowest value to the highest, each as an ImageData holds a pixel. */
export type Colours = Uint32Array

export const COLOUR_MAPS = {
  grey: rampTo('white'),
  viridis: tabulate(interpolateViridis),
  inferno: tabulate(interpolateInferno),
  magma: tabulate(interpolateMagma),
  cividis: tabulate(interpolateCividis),
}

export type ColourMapName = keyof typeof COLOUR_MAPS

/** Blue below the middle and red above it. */
export const DIVERGING = tabulate((share) => interpolateRdBu(1 - share))

export const PRIMARIES = ['red', 'lime', 'blue'].map(rampTo)

/** The first two add up to white, and can be told apart without seeing red and green. */
export const TINTS = ['lime', 'magenta', 'cyan', 'yellow', 'red', 'blue'].map(rampTo)

/** The colour at a share of the way along, from 0 to 1, for CSS. */
export function cssColour(colours: Colours, share: number): string {
  const packed = colours[Math.round(clamp(share, 0, 1) * 255)] ?? 0
  return `rgb(${packed & 255} ${(packed >> 8) & 255} ${(packed >> 16) & 255})`
}

export function cssGradient(colours: Colours, toward: 'top' | 'right'): string {
  const stops = Array.from({ length: 17 }, (_, stop) => cssColour(colours, stop / 16))
  return `linear-gradient(to ${toward}, ${stops.join()})`
}

export function rampTo(colour: string): Colours {
  const { r, g, b } = rgb(colour)
  return tabulate((share) => rgb(r * share, g * share, b * share).formatRgb())
}

function tabulate(colourAt: (share: number) => string): Colours {
  return Uint32Array.from({ length: 256 }, (_, level) => {
    const { r, g, b } = rgb(colourAt(level / 255))
    return 0xff000000 | (b << 16) | (g << 8) | r
  })
}
