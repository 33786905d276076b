/** How this window shows frames. None of it changes what is stored. */
import { create } from 'zustand'
import type { Contrast } from '../../common/frames/contrast.ts'
import type { ColourMapName } from './colour-maps.ts'

export type Display = {
  /** The channel to show alone, in any frame that has it. */
  readonly channel: string | null
  /** Whether to add all the channels up, but for the `hidden`. */
  readonly overlay: boolean
  readonly hidden: readonly string[]
  readonly colourMap: ColourMapName
  readonly log: boolean
  /** By a layer's `lock`. Any other layer is stretched anew for each frame. */
  readonly locked: Readonly<Record<string, Contrast | undefined>>
}

export const useDisplay = create<Display>(() => ({
  channel: null,
  overlay: false,
  hidden: [],
  colourMap: 'grey',
  log: false,
  locked: {},
}))

/** With no limits, back to the automatic ones. */
export function lockContrast(lock: string, limits: Contrast | undefined): void {
  useDisplay.setState(({ locked }) => ({ locked: { ...locked, [lock]: limits } }))
}
