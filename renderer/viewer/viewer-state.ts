/** Where the viewer is looking, and with which tools. */
import { create } from 'zustand'
import type { FrameShape } from '../../common/frames/frame.ts'
import type { FrameRecord } from '../../main/store/records.ts'
import { axesOf } from './frame-axes.ts'
import type { Segment } from './line-profile.ts'
import type { View } from './view.ts'

export const COMPARISONS = ['side by side', 'blink', 'difference'] as const

type ViewerState = {
  /** By `shapeKey`. A frame with none is fitted. */
  readonly views: Readonly<Record<string, View | null>>
  /** By `shapeKey`, in pixels. */
  readonly lines: Readonly<Record<string, Segment>>
  /** Likewise, by two opposite corners. */
  readonly boxes: Readonly<Record<string, Segment>>
  readonly showsBox: boolean
  readonly showsContrast: boolean
  readonly showsProfile: boolean
  /** Of a run with axes: all its channels at once, its planes' maximum, and its aids too. */
  readonly overlays: boolean
  readonly projects: boolean
  readonly showsAids: boolean
  /** The frame on screen, whether it was picked or is the latest of its reel. */
  readonly current: FrameRecord | undefined
  /** The frame that the one on screen is compared with. */
  readonly reference: FrameRecord | null
  readonly comparison: (typeof COMPARISONS)[number]
}

export const useViewer = create<ViewerState>(() => ({
  views: {},
  lines: {},
  boxes: {},
  showsBox: false,
  showsContrast: false,
  showsProfile: false,
  overlays: false,
  projects: false,
  showsAids: false,
  current: undefined,
  reference: null,
  comparison: 'side by side',
}))

/** The same for frames that differ only in where and when they were taken. */
export function shapeKey(frame: FrameShape): string {
  return `${frame.width} ${frame.height} ${axesOf(frame).aspect.toPrecision(4)}`
}

export function setView(frame: FrameShape, view: View | null): void {
  useViewer.setState(({ views }) => ({ views: { ...views, [shapeKey(frame)]: view } }))
}

export function setLine(frame: FrameShape, line: Segment): void {
  useViewer.setState(({ lines }) => ({ lines: { ...lines, [shapeKey(frame)]: line } }))
}

export function setBox(frame: FrameShape, box: Segment): void {
  useViewer.setState(({ boxes }) => ({ boxes: { ...boxes, [shapeKey(frame)]: box } }))
}
