/** Which channels of a frame are shown, and how each is painted. */
import { COLOUR_CHANNELS } from '../../common/frames/channels.ts'
import {
  autoContrast,
  type Contrast,
  fixedContrastOf,
  sharedContrast,
} from '../../common/frames/contrast.ts'
import type { Channel, FrameShape, Pixels, Point } from '../../common/frames/frame.ts'
import type { LivePicture } from '../../common/frames/live-picture.ts'
import { type Patch, thinnedSizeOf, wholeOf } from '../../common/frames/thin.ts'
import type { FrameRecord } from '../../main/store/records.ts'
import { COLOUR_MAPS, DIVERGING, PRIMARIES, rampTo, TINTS } from './colour-maps.ts'
import type { Display } from './display.ts'
import type { Layer } from './paint.ts'

export type Mix = 'single' | 'colour' | 'overlay' | 'difference'

/** What a stored frame and one of live view have in common. */
export type FrameFacts = LivePicture['frame'] & {
  readonly id?: number
  readonly index?: Readonly<Record<string, number>>
  readonly labels?: FrameRecord['labels']
  /** A colour for each channel, as RRGGBB, where those are a run's channels and not one frame's. */
  readonly tints?: readonly string[]
}

/** Pixels together with the frame that they are of, so that axes never label another's image. */
export type Planes<Facts extends FrameFacts = FrameRecord> = {
  readonly frame: Facts
  readonly mix: Mix
  readonly patch?: Patch
  readonly channels: readonly Plane[]
}

/** In a stack it brings its `lock`, and its limits for while that is open. */
type Plane = Channel & { readonly lock?: string; readonly auto?: Contrast }

/** Layers with the same `lock` share their limits once those are locked. */
export type NamedLayer = Layer & {
  readonly name: string
  readonly lock: string
  readonly isLocked: boolean
  /** For its histogram, if `pixels` are not the whole frame's. */
  readonly sample?: Pixels
}

export type Shown = {
  readonly title: string
  readonly frame: FrameFacts
  readonly mix: Mix
  readonly layers: readonly NamedLayer[]
  /** The layers hold only this part of the frame: in live view, or while a stack is in motion. */
  readonly patch?: Patch
}

/** Where a pixel's value is in each layer. Undefined if they don't hold it. */
export function indexOf(
  { frame, patch = wholeOf(frame) }: { frame: FrameShape; patch?: Patch },
  pixel: Point,
) {
  const [x, y] = [pixel.x - patch.x, pixel.y - patch.y]
  if (x < 0 || y < 0 || x >= patch.width || y >= patch.height) return undefined
  return Math.floor(y / patch.stride) * thinnedSizeOf(patch).width + Math.floor(x / patch.stride)
}

export function isInColour({ channels }: FrameFacts): boolean {
  return channels.join() === COLOUR_CHANNELS.join()
}

export function chooseChannels(
  frame: FrameFacts,
  { channel, overlay, hidden }: Display,
): { mix: Mix; names: readonly string[] } {
  const chosen = frame.channels.filter((name) => name === channel)
  const ticked = frame.channels.filter((name) => !hidden.includes(name))

  if (chosen.length > 0) return { mix: 'single', names: chosen }
  if (isInColour(frame)) return { mix: 'colour', names: frame.channels }
  if (overlay && frame.channels.length > 1) {
    return { mix: 'overlay', names: ticked.length > 0 ? ticked : frame.channels }
  }
  return { mix: 'single', names: frame.channels.slice(0, 1) }
}

export function layersOf(planes: Planes<FrameFacts>, display: Display): NamedLayer[] {
  const { frame, mix, channels } = planes

  return channels.map((channel) => {
    const lock =
      mix === 'colour' ? lockOf(frame, mix) : (channel.lock ?? lockOf(frame, channel.name))
    return {
      ...channel,
      lock,
      isLocked: display.locked[lock] !== undefined,
      contrast: display.locked[lock] ?? automatic(planes, channel),
      log: display.log && mix !== 'difference',
      colours: coloursOf(planes, channel, display),
    }
  })
}

/** Each of a run's channels has limits of its own, though one camera takes them all. */
export function lockOf({ dtype, labels }: FrameFacts, channel: string): string {
  return [dtype, labels?.channel, channel].filter(Boolean).join(' ')
}

/** Two frames can be compared only if one grey means one value in both. */
export function withContrastOf(model: readonly NamedLayer[], layers: readonly NamedLayer[]) {
  return layers.map((layer) => {
    const { contrast } = model.find(({ lock }) => lock === layer.lock) ?? layer
    return { ...layer, contrast }
  })
}

/** The first channel on screen, less that of the reference, pixel by pixel. */
export function differenceOf(
  { frame, patch, channels: [channel] }: Planes,
  reference: Planes,
): Planes {
  const other = reference.channels.find(({ name }) => name === channel?.name)
  const { id, width, height } = reference.frame
  const advice = 'Compare them side by side.'

  if (width !== frame.width || height !== frame.height) {
    throw new Error(`Frames ${frame.id} and ${id} differ in size, so have no difference. ${advice}`)
  }
  if (!channel || !other) throw new Error(`Frame ${id} has no channel ${channel?.name}. ${advice}`)

  const isNarrow = channel.pixels.BYTES_PER_ELEMENT + other.pixels.BYTES_PER_ELEMENT <= 4
  const pixels = new (isNarrow ? Int32Array : Float64Array)(channel.pixels.length)
  for (let i = 0; i < pixels.length; i++) {
    pixels[i] = (channel.pixels[i] ?? 0) - (other.pixels[i] ?? 0)
  }
  return { frame, patch, mix: 'difference', channels: [{ name: `Δ ${channel.name}`, pixels }] }
}

export function tintOf(frame: FrameFacts, channel: string) {
  const own = frame.tints?.[frame.channels.indexOf(channel)]
  if (own) return rampTo(`#${own}`)

  const tints = isInColour(frame) ? PRIMARIES : TINTS
  return tints[frame.channels.indexOf(channel) % tints.length] ?? COLOUR_MAPS.grey
}

function coloursOf({ frame, mix }: Planes<FrameFacts>, { name }: Channel, { colourMap }: Display) {
  if (mix === 'single') return COLOUR_MAPS[colourMap]
  return mix === 'difference' ? DIVERGING : tintOf(frame, name)
}

function automatic(
  { frame, mix, channels }: Planes<FrameFacts>,
  { pixels, auto }: Plane,
): Contrast {
  if (mix === 'colour') return sharedContrast(channels.map((channel) => channel.pixels))
  if (mix !== 'difference') return fixedContrastOf(frame) ?? auto ?? autoContrast(pixels)

  const { low, high } = autoContrast(pixels)
  const reach = Math.max(-low, high)
  return { low: -reach, high: reach }
}
