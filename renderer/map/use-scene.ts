import { useMemo } from 'react'
import { useShallow } from 'zustand/react/shallow'
import type { Point } from '../../common/frames/frame.ts'
import { pixelSizeOf } from '../../common/frames/geometry.ts'
import { transform } from '../../common/frames/matrix.ts'
import type { ListedPosition } from '../../main/executor/named-position.ts'
import { useEngine } from '../engine/state.ts'
import { useScreen } from '../screen.ts'
import type { Size } from '../ui/use-size.ts'
import { areaAround, cornersOf, widened } from './area.ts'
import { useMap } from './map-state.ts'
import { type Placed, placeFrames } from './placed.ts'
import { placeFrom, type Stage } from './stage.ts'
import { trailOf } from './trail.ts'
import type { useMapRows } from './use-map-rows.ts'
import { presentPlace, type Waiting } from './use-waiting.ts'

export type Scene = ReturnType<typeof useScene>

/** All that one stage's map shows. */
export function useScene(
  stage: Stage,
  { frames, byHand, measurements, runs }: ReturnType<typeof useMapRows>,
  positions: readonly ListedPosition[],
  waiting: readonly Waiting[],
) {
  const placed = useMemo(() => placeFrames(frames, stage, runs), [frames, stage, runs])
  const trail = useMemo(() => {
    const ofRun = placed.filter(({ frame }) => !byHand.has(frame.id))
    return trailOf(ofRun, measurements, stage, runs)
  }, [placed, byHand, measurements, stage, runs])

  const here = useEngine(useShallow(({ readbacks }) => presentPlace(stage, readbacks)))
  const outline = useMemo(() => fieldOutline(stage, placed), [stage, placed])
  const shownId = useScreen((screen) => screen.frame)

  return {
    stage,
    placed,
    trail,
    here,
    outline,
    field: here && outline?.map(({ x, y }) => ({ x: here.x + x, y: here.y + y })),
    shown: placed.find(({ frame }) => frame.id === shownId),
    showsPath: useMap((map) => map.showsPath),
    waiting: waiting.filter((each) => each.stage === stage),
    pins: positions.flatMap(({ name, values }) => {
      const place = placeFrom(stage, (id) => values[id])
      return place ? [{ name, place }] : []
    }),
  }
}

/** What Acquire would take, about (0, 0). The last image tells how the imager is turned. */
function fieldOutline({ name, imager }: Stage, placed: readonly Placed[]): Point[] | undefined {
  if (!imager) return undefined

  const about = (size: Size) => cornersOf(widened(areaAround([{ x: 0, y: 0 }]), size))
  const images = placed.filter(({ frame }) => frame.source === name && frame.height > 1)
  const last = images.sort((a, b) => a.frame.id - b.frame.id).at(-1)
  if (!last) return about(imager.defaultField)

  const pixel = pixelSizeOf(last.geometry)
  const { width, height } = imager.defaultField
  const inPixels = imager.isCamera
    ? last.frame
    : { width: width / pixel.x, height: height / pixel.y }
  return about(inPixels).map((corner) => transform(last.geometry, corner))
}
