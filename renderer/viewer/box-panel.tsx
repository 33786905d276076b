import './box-panel.css'
import { useDeferredValue, useMemo } from 'react'
import type { FrameShape } from '../../common/frames/frame.ts'
import { PIXEL_GEOMETRY, pixelSizeOf, pixelToStage } from '../../common/frames/geometry.ts'
import { isPyramid } from '../../common/frames/pyramid.ts'
import { figuresOf, type Region, tallyOf } from '../../common/frames/region.ts'
import { addRows, noTop, saturationFrom } from '../../common/frames/saturation.ts'
import { displayUnit, formatNumber } from '../../common/frames/units.ts'
import { callToEnd } from '../engine/move-to.ts'
import { useCanOperate } from '../engine/state.ts'
import { useLatest } from '../engine/use-latest.ts'
import { rounded } from '../map/area.ts'
import { Problem } from '../ui/problem.tsx'
import { useIsSteady } from '../ui/stray-clicks.ts'
import { quantity } from '../ui/wording.ts'
import type { Shown } from './layers.ts'
import type { Segment } from './line-profile.ts'

type Figures = ReturnType<typeof figuresOf>

const REST_MS = 500

const ROWS = ['mean', 'sd', 'min', 'max', 'saturated'] as const

/** The stored values in a box, whose corners are the ends of `box`, for each channel on screen. */
export function BoxPanel({ shown, box }: { shown: Shown; box: Segment }) {
  const drawn = useDeferredValue(box)
  const region = regionOnStage(shown.frame, drawn)
  const measured = useMeasured(shown, region)
  const columns = useFigures(shown, drawn) ?? measured.figures
  const { width, height } = region
  const inPixels = regionInPixels(drawn)
  const centre = rounded(region, width / inPixels.width / 2)
  const unit = shown.frame.geometry?.unit ?? 'px'

  return (
    <section className="box-panel small figures" aria-label="Box">
      <p>
        {formatNumber(width)} × {quantity(height, unit)}
        {shown.frame.geometry && ` (${inPixels.width} × ${inPixels.height} px)`}
      </p>
      <p className="muted">
        at ({centre.x}, {centre.y}) {displayUnit(unit)}. Drag to redraw.
      </p>
      <table>
        <thead>
          <tr>
            <td />
            {shown.layers.map(({ name }) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {ROWS.map((row) => (
            <tr key={row}>
              <th scope="row" className="muted">
                {row}
              </th>
              {shown.layers.map(({ name }, layer) => (
                <Figure key={name} row={row} figures={columns?.[layer]} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <Problem text={measured.problem} />
    </section>
  )
}

function Figure({ row, figures }: { row: (typeof ROWS)[number]; figures: Figures | undefined }) {
  const value = figures?.[row]
  if (value === undefined) return <td>…</td>
  if (value === null) return <td>—</td>
  if (row !== 'saturated') return <td>{Number.isInteger(value) ? value : formatNumber(value)}</td>
  return (
    <td className={value > 0 ? 'is-saturated' : undefined}>
      {Number((100 * value).toPrecision(3))}%
    </td>
  )
}

/** Undefined while the pixels at hand are not the stored ones. */
function useFigures({ frame, layers, mix, patch }: Shown, box: Segment): Figures[] | undefined {
  const levels = useMemo(() => {
    return layers.map(({ pixels }) => {
      if (patch || mix === 'difference') return null
      const top = noTop()
      addRows(top, pixels, frame.width)
      return saturationFrom(top, frame.dtype, null).level
    })
  }, [frame, layers, mix, patch])

  const { x, y, width, height } = regionInPixels(box)
  return useMemo(() => {
    if (patch) return undefined
    return layers.map(({ pixels }, layer) => {
      const tally = tallyOf(pixels, { ...frame, geometry: null }, { x, y, width, height })
      return figuresOf(tally, levels[layer] ?? null)
    })
  }, [frame, layers, patch, levels, x, y, width, height])
}

/** The window has only an overview of a large mosaic, so the engine measures it once the box rests. */
function useMeasured({ frame, layers, mix }: Shown, region: Region) {
  const isAsked = useCanOperate() && isPyramid(frame) && mix !== 'difference'
  const inputs = layers.map(({ name }) => ({ image: frame.id, channel: name, region }))
  const wanted = isAsked ? JSON.stringify(inputs) : ''
  const key = useIsSteady(wanted, REST_MS) ? wanted : ''

  const answer = useLatest(key, async () => {
    if (!key) return undefined
    const runs = await Promise.all(inputs.map((input) => callToEnd('image.measure', input)))
    return runs.map(({ result }) => result as Figures)
  })
  return answer.key === wanted ? { figures: answer.value, problem: answer.problem } : {}
}

/** It takes in both corners' pixels. */
function regionInPixels({ from, to }: Segment): Region {
  const [width, height] = [Math.abs(to.x - from.x) + 1, Math.abs(to.y - from.y) + 1]
  return { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2, width, height }
}

function regionOnStage(frame: FrameShape, box: Segment): Region {
  const geometry = frame.geometry ?? PIXEL_GEOMETRY
  const { width, height, ...centre } = regionInPixels(box)
  const pixel = pixelSizeOf(geometry)
  const angle = (Math.atan2(geometry.perColumn.y, geometry.perColumn.x) * 180) / Math.PI
  return {
    ...pixelToStage(geometry, centre),
    width: width * pixel.x,
    height: height * pixel.y,
    angle,
  }
}
