import { useLayoutEffect, useMemo, useRef, useState } from 'react'
import { type Axis, shareAlong } from '../../common/frames/axis.ts'
import type { Pixels, Point } from '../../common/frames/frame.ts'
import { formatNumber } from '../../common/frames/units.ts'
import type { Range } from '../../instruments/contract.ts'
import type { Quantity } from '../../main/store/records.ts'
import { axisTitle, quantity } from '../ui/wording.ts'
import { paint } from '../viewer/paint.ts'
import { showOn } from '../viewer/picture.ts'
import { ColourKey, extentOf, PLOT_COLOURS } from './colour-key.tsx'
import { Figure } from './figure.tsx'
import type { Grid } from './grid.ts'
import type { Measured, Series } from './series.ts'

type Props = {
  grid: Grid
  shown: Quantity
  /** The latest names the units and the slice. */
  points: Series
  /** The parameter of which one slice is shown. */
  slicedBy?: string
  showsPoints?: boolean
  picked: Measured | undefined
  onPick(point: Measured | undefined): void
}

export function HeatMap(props: Props) {
  const { grid, shown, points, slicedBy, showsPoints, picked, onPick } = props
  const [pointer, setPointer] = useState<Point | null>(null)
  const extent = useMemo(() => extentOf(grid.values), [grid])

  const position = points.at(-1)?.position ?? []
  const held = position.find(({ name }) => name === slicedBy)
  const hovered = pointer ? valueAt(grid, pointer) : Number.NaN
  const [x, y] = [axisOf(grid.x, position), axisOf(grid.y, position)]

  const indices = () => Array.from({ length: points.length }, (_, index) => index)
  const pickedIndex = points.indexOf(picked?.id)

  const shareOf = (index: number): Point => ({
    x: shareAlong(x, points.placeAt(index, grid.x.parameter)),
    y: shareAlong(y, points.placeAt(index, grid.y.parameter)),
  })

  /** Of points at one place, the latest is in the slice on screen. */
  function pickNearest({ x, y }: Point) {
    const distance = (index: number) => Math.hypot(shareOf(index).x - x, shareOf(index).y - y)
    onPick(points.at(indices().reduce((a, b) => (distance(a) < distance(b) ? a : b))))
  }

  function mark(index: number, className: string) {
    const { x, y } = shareOf(index)
    return <circle key={index} className={className} cx={`${100 * x}%`} cy={`${100 * y}%`} />
  }

  return (
    <div className="heat-map">
      <Figure x={x} y={y} onPoint={setPointer} onPick={pickNearest}>
        <Cells values={grid.values} width={grid.x.points} extent={extent} />
        <svg className="marks" aria-hidden="true">
          {showsPoints && indices().map((index) => mark(index, 'measured'))}
          {pickedIndex >= 0 && mark(pickedIndex, 'ringed')}
        </svg>
      </Figure>

      <ColourKey extent={extent} unit={shown.unit}>
        {Number.isFinite(hovered) && `here ${formatNumber(hovered)}`}
        {!pointer && held?.value != null && `${held.name} ${quantity(held.value, held.unit)}`}
      </ColourKey>
    </div>
  )
}

type CellsProps = { values: Pixels; width: number; extent: Range; isLog?: boolean }

export function Cells({ values, width, extent: [low, high], isLog = false }: CellsProps) {
  const canvas = useRef<HTMLCanvasElement>(null)

  useLayoutEffect(() => {
    const margin = low < high ? 0 : Math.abs(low) || 1
    const contrast = { low: low - margin, high: high + margin }
    const rgba = paint([{ pixels: values, contrast, log: isLog, colours: PLOT_COLOURS }])
    showOn(canvas.current, new ImageData(rgba, width))
  }, [values, width, low, high, isLog])

  return <canvas ref={canvas} />
}

/** Each point is at the centre of its cell. */
function axisOf({ parameter, from, to, points }: Grid['x'], position: readonly Quantity[]): Axis {
  const half = (points > 1 && Math.abs(to - from) / (2 * (points - 1))) || 0.5
  const title = axisTitle(parameter, position.find(({ name }) => name === parameter)?.unit ?? '')
  const first = points > 1 ? Math.min(from, to) : from
  return { title, from: first - half, to: first + (2 * points - 1) * half }
}

function valueAt({ x, y, values }: Grid, share: Point): number {
  const index = Math.floor(share.y * y.points) * x.points + Math.floor(share.x * x.points)
  return values[index] ?? Number.NaN
}
