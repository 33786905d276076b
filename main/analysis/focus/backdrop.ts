/**
 * Dust, a field stop and a sensor's pattern are as sharp in every frame, and may outshine the sample.
 * The most blurred frame holds little else, so it serves as a backdrop to subtract from the others.
 */
import type { Frame } from '../../../common/frames/frame.ts'
import { offThread } from '../../../common/worker/off-thread.ts'
import type { Plane } from '../fft.ts'
import { clean, fillStuckPatches, meanOf, planeOf } from './blemishes.ts'
import { frameOf, middleOf } from './crop.ts'
import { binned, isMosaic } from './mosaic.ts'

/** `detail` orders the frames of one field by their blur, whatever the camera adds to them all. */
export type Appearance = {
  readonly mean: number
  readonly detail: number
  readonly isMosaic: boolean
}

/** Detail is averaged over patches of this many binned pixels a side. */
const PATCH = 4

/** In radians a pixel. Coarser bands hold the sample even in a blurred frame. */
const FINE_K = 0.6

/** Beside the sample's power in a band, less than this share does no harm. */
const HARMLESS = 0.05

/** A ratio of powers in a band that neither noise nor a small shift gives. */
const CLEARLY = 3

export const appearanceOf = offThread(import.meta.url, measureAppearance)

export function measureAppearance(frame: Frame): Appearance {
  const whole = middleOf(planeOf(frame))
  const plane = clean(binned(whole))
  const mean = meanOf(plane.values.length > 0 ? plane : whole)
  const detail = logRoughness(plane) + logRoughness(binned(plane)) - 4 * Math.log(Math.abs(mean))
  return {
    mean: mean || 0,
    detail: Number.isFinite(detail) ? detail : 0,
    isMosaic: isMosaic(whole),
  }
}

/** A mean of logarithms, so that the few patches with an edge or a speck have little say. */
function logRoughness({ width, height, values }: Plane): number {
  const at = (index: number) => Number(values[index])
  const energies: number[] = []

  for (let top = 1; top + PATCH < height; top += PATCH) {
    for (let left = 1; left + PATCH < width; left += PATCH) {
      let energy = 0
      for (let y = top; y < top + PATCH; y++) {
        for (let i = y * width + left; i < y * width + left + PATCH; i++) {
          energy += (4 * at(i) - at(i - 1) - at(i + 1) - at(i - width) - at(i + width)) ** 2
        }
      }
      energies.push(energy)
    }
  }
  const floor = (1e-4 * energies.reduce((sum, energy) => sum + energy, 0)) / energies.length
  return energies.reduce((sum, energy) => sum + Math.log(energy + floor), 0) / energies.length
}

/** Whether the two most blurred frames share fine detail that rivals what focusing brings out. */
export const showsCamera = offThread(import.meta.url, showsCameraHere)

export async function showsCameraHere(
  frames: Record<'blurriest' | 'next' | 'sharpest', Frame>,
  isMosaic: boolean,
): Promise<boolean> {
  const { radialSpectrumOf } = await import('./radial-spectrum.ts')
  const plain = (frame: Frame) => plainOf(frame, isMosaic)
  const [backdrop, sharpest] = [plain(frames.blurriest), plain(frames.sharpest)]
  const blurred = plain(frames.next)
  fillStuckPatches({ ...backdrop, values: backdrop.values.slice() }, sharpest)
  fillStuckPatches(backdrop, blurred)

  const sample = radialSpectrumOf(subtract(sharpest, backdrop)).bands
  const unshared = radialSpectrumOf(subtract(blurred, backdrop)).bands
  const rounding = 1e-9 * meanOf(backdrop) ** 2

  const bands = radialSpectrumOf(backdrop).bands
  if (outdoes(bands, radialSpectrumOf(sharpest).bands, meanOf(backdrop) / meanOf(sharpest)))
    return false

  return bands.some(({ k2, power, modes }, band) => {
    const noise = Number(unshared[band]?.power) / 2
    const byChance = noise * (0.5 + 8 / Math.sqrt(modes) + 16 / modes) + rounding
    const harmless = HARMLESS * Number(sample[band]?.power)
    return k2 > FINE_K ** 2 && power - noise > Math.max(byChance, harmless)
  })
}

type Bands = readonly { readonly power: number }[]

/**
 * Whether a frame has clearly more of some detail than another, which is `gain` times dimmer. It is
 * then no backdrop for that one. Sparse fluorescence looks smoothest in focus, where its ground is darkest.
 */
function outdoes(bands: Bands, others: Bands, gain: number): boolean {
  return bands.some(({ power }, band) => power > CLEARLY * gain ** 2 * Number(others[band]?.power))
}

/** The sample alone, in the middle of a large frame. A mosaic comes back at half the size. */
export const withoutCamera = offThread(import.meta.url, withoutCameraHere)

export function withoutCameraHere(frame: Frame, isMosaic: boolean, backdrop?: Frame): Frame {
  const plane = plainOf(frame, isMosaic)
  if (!backdrop) return frameOf(plane)

  const camera = plainOf(backdrop, isMosaic)
  fillStuckPatches(plane, camera)
  return frameOf(subtract(plane, camera))
}

function plainOf(frame: Frame, isMosaic: boolean): Plane {
  const plane = middleOf(planeOf(frame))
  return clean(isMosaic ? binned(plane) : plane)
}

/** Takes away the backdrop's pattern, at the plane's own brightness, which is kept. */
function subtract(plane: Plane, backdrop: Plane): Plane {
  const [mean, level] = [meanOf(plane), meanOf(backdrop)]
  const gain = mean > 0 && level > 0 ? mean / level : 1
  const values = plane.values.map((value, i) => value - gain * (Number(backdrop.values[i]) - level))
  return { ...plane, values }
}
