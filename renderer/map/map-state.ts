/** How this window looks at the map. It is kept while the map is out of sight. */
import { create } from 'zustand'
import type { Point } from '../../common/frames/frame.ts'
import type { View } from '../viewer/view.ts'
import type { Area } from './area.ts'

export type Layout = 'Image' | 'Map' | 'Both'

/** What has a meaning only in one stage's coordinates. */
type Look = {
  /** An area is fitted to the room. Null fits all that there is. */
  readonly view: View | Area | null
  readonly selection: Area | null
}

/** A crop to search for or track. Its id holds only in its own database. */
export type Target = {
  readonly frame: number
  readonly database: string
  readonly imager: string
  readonly centre: Point
  /** False if its frame held only a part of the area that was selected. */
  readonly isWhole: boolean
}

type MapState = {
  /** Where there is no room for both, that is the image. */
  readonly layout: Layout
  readonly drag: 'Select' | 'Pan'
  readonly showsPositions: boolean
  /** Null follows the work. */
  readonly stage: string | null
  readonly looks: Readonly<Record<string, Look>>
  readonly channel: string | undefined
  readonly hasOwnContrast: boolean
  readonly showsPath: boolean
  readonly target: Target | null
}

const FRESH: Look = { view: null, selection: null }

export const useMap = create<MapState>(() => ({
  layout: 'Both',
  drag: 'Select',
  showsPositions: false,
  stage: null,
  looks: {},
  channel: undefined,
  hasOwnContrast: false,
  showsPath: true,
  target: null,
}))

export function useLook(stage: string): Look {
  return useMap(({ looks }) => looks[stage] ?? FRESH)
}

export function changeLook(stage: string, change: Partial<Look>): void {
  useMap.setState(({ looks }) => ({
    looks: { ...looks, [stage]: { ...FRESH, ...looks[stage], ...change } },
  }))
}

/** A stage with a selection stays on screen, though a run goes on to use another. */
export function select(stage: string, selection: Area | null): void {
  changeLook(stage, { selection })
  if (selection) useMap.setState({ stage })
}
