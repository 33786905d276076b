/** How sharp the recent frames were, as long as they are of one scene. */
import type { Point } from '../../../common/frames/frame.ts'
import { distance, viewOf } from '../../../common/frames/geometry.ts'
import type { LivePicture } from '../../../common/frames/live-picture.ts'

export type FocusPoint = {
  readonly at: number
  readonly sharpness: number
  /** Where the focus stood, and whether it had done so since the frame before. */
  readonly focus: { readonly id: string; readonly value: number } | undefined
  readonly isAtRest: boolean
}

export type FocusTrace = {
  readonly scene: string
  readonly position: Point | null
  readonly points: readonly FocusPoint[]
}

export const TRACE_MS = 30_000

/** However long they took, as on a slow scanner. */
const LEAST_POINTS = 20

/** A move by this share of the frame's width brings other things into view. */
const NEW_SCENE = 0.05

const FOCUS = /\.(z|focus)$/i
const EXPOSURE = /\.exposure$/i

export function withPicture(trace: FocusTrace | undefined, picture: LivePicture): FocusTrace {
  const { frame, sharpness, position } = picture
  const scene = sceneOf(picture)
  const isSame = trace?.scene === scene && !hasMoved(trace.position, picture)
  const base = isSame ? trace : { scene, position, points: [] }
  if (sharpness === null || base.points.at(-1)?.at === frame.at) return base

  const focus = focusOf(picture)
  const isAtRest = !picture.isStreamed || base.points.at(-1)?.focus?.value === focus?.value
  const all = [...base.points, { at: frame.at, sharpness: Math.max(sharpness, 0), focus, isAtRest }]
  const isRecent = ({ at }: FocusPoint, index: number) =>
    frame.at - at <= TRACE_MS || all.length - index <= LEAST_POINTS
  return { ...base, points: all.filter(isRecent) }
}

export function bestOf(points: readonly FocusPoint[]): FocusPoint | undefined {
  return points.reduce<FocusPoint | undefined>((best, point) => {
    return best && best.sharpness >= point.sharpness ? best : point
  }, undefined)
}

/** Any choice, such as a filter or an objective, changes what is seen. */
function sceneOf({ frame, patch, channels, parameters }: LivePicture): string {
  const optics = Object.entries(parameters).filter(([id, value]) => {
    return typeof value === 'string' || EXPOSURE.test(id)
  })
  const { x, y, width, height } = patch
  return JSON.stringify([frame.width, frame.height, x, y, width, height, channels[0]?.name, optics])
}

function hasMoved(from: Point | null, { position, frame }: LivePicture): boolean {
  if (!from || !position || !frame.geometry) return false
  return distance(from, position) > NEW_SCENE * viewOf(frame, frame.geometry).width
}

function focusOf({ parameters }: LivePicture): FocusPoint['focus'] {
  const [id, value] = Object.entries(parameters).find(([name]) => FOCUS.test(name)) ?? []
  return id && typeof value === 'number' ? { id, value } : undefined
}
