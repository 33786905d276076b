/** Where in a stack the viewer is, and how the operator moves it. */
import { type KeyboardEvent, useEffect, useEffectEvent, useRef } from 'react'
import { clamp } from '../../../common/numbers.ts'
import type { FrameRecord } from '../../../main/store/records.ts'
import { showPlace, useScreen } from '../../screen.ts'
import { useViewer } from '../viewer-state.ts'
import {
  type Axis,
  axisNamed,
  moved,
  nextToPlay,
  projectedAxis,
  type Stack,
  sliderAxes,
} from './stack.ts'
import { useSlice } from './use-slice.ts'

const PLAY_MS = 100

/** Back and on, along the first of these axes that the stack has. */
const STEP_KEYS = [
  { keys: ['[', ']'], axes: ['plane', 'repeat', 'point', 'frame'] },
  { keys: [',', '.'], axes: ['round', 'point', 'frame'] },
  { keys: ['C', 'c'], axes: ['channel'] },
  { keys: ['S', 's'], axes: ['site'] },
]

export type Place = ReturnType<typeof usePlace>

/** It is that of `anchor`, the latest frame or the one that was picked, until a slider is moved. */
export function usePlace(stack: Stack | undefined, anchor: FrameRecord | undefined) {
  const chosen = useScreen((screen) => screen.index)
  const playing = useScreen((screen) => screen.playing)
  const index = chosen ?? anchor?.index ?? {}
  const played = stack && playing !== null ? axisNamed(stack, playing) : undefined
  const slice = useSlice(
    stack && { stack, index, picked: chosen ? undefined : anchor },
    played !== undefined,
  )

  // The anchor is kept, so that a newer series doesn't take the place of this one.
  const show = (place: typeof index, axis: string | null) =>
    showPlace(anchor?.id ?? null, place, axis)

  function goTo({ name, size }: Axis, to: number) {
    const next = stack && moved(stack, index, name, clamp(to, 0, size - 1))
    separate(name)
    if (next) show(next, name === playing ? null : playing)
  }

  function togglePlay({ name }: Axis) {
    separate(name)
    show(index, name === playing ? null : name)
  }

  /** To move along an axis is to look at one place of it. */
  function separate(axis: string) {
    if (axis === 'channel') useViewer.setState({ overlays: false })
    if (stack && axis === projectedAxis(stack)?.name) useViewer.setState({ projects: false })
  }

  usePlayer(played !== undefined && !slice.isLoading, index, () => {
    if (stack && played) show(nextToPlay(stack, index, played), played.name)
  })

  function onKeyDown(event: KeyboardEvent) {
    const isTyping = (event.target as Element).matches(
      'input:not([type]), select, textarea, .dialog *',
    )
    const isChord = event.metaKey || (event.ctrlKey && !event.altKey)
    if (!stack || isTyping || isChord) return

    const { key } = event
    const step = STEP_KEYS.find(({ keys }) => keys.includes(key))
    const [axis] = step?.axes.flatMap((name) => axisNamed(stack, name) ?? []) ?? []
    const playable = played ?? axisNamed(stack, 'round') ?? sliderAxes(stack).at(-1)

    if (axis) goTo(axis, (index[axis.name] ?? 0) + (key === step?.keys[0] ? -1 : 1))
    if (key === 'p' && playable) togglePlay(playable)
    if (key === 'o' && axisNamed(stack, 'channel')) toggleOverlay()
    if (key === 'm' && projectedAxis(stack)) toggleProjection()
  }

  return { index, playing, slice, goTo, togglePlay, onKeyDown }
}

export function toggleOverlay(): void {
  useViewer.setState(({ overlays }) => ({ overlays: !overlays }))
}

export function toggleProjection(): void {
  useViewer.setState(({ projects }) => ({ projects: !projects }))
}

/** It goes on only once a frame is on screen, so that none is dropped. */
function usePlayer(isDue: boolean, place: object, step: () => void): void {
  const steppedAt = useRef(0)
  const goOn = useEffectEvent((_from: object) => {
    steppedAt.current = performance.now()
    step()
  })

  useEffect(() => {
    if (!isDue) return
    const timer = setTimeout(() => goOn(place), steppedAt.current + PLAY_MS - performance.now())
    return () => clearTimeout(timer)
  }, [isDue, place])
}
