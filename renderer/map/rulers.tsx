import { ticksOf } from '../../common/frames/axis.ts'
import type { Size } from '../ui/use-size.ts'
import { axisTitle } from '../ui/wording.ts'
import { fromScreen, type View } from '../viewer/view.ts'

type Props = { view: View; room: Size; unit: string }

/** A grid behind the frames, with its values in the margins. */
export function Rulers({ view, room, unit }: Props) {
  const { width, height } = room
  const first = fromScreen(view, room, { x: 0, y: 0 })
  const last = fromScreen(view, room, { x: width, y: height })
  const x = { title: axisTitle('x', unit), from: first.x, to: last.x }
  const y = { title: axisTitle('y', unit), from: first.y, to: last.y }

  return (
    <svg className="map-rulers" role="img" aria-label={`Map axes: ${x.title} and ${y.title}`}>
      <g textAnchor="middle">
        {ticksOf(x, width).map(({ offset, label }) => (
          <g key={label} transform={`translate(${offset} 0)`}>
            <line y2={height + 4} />
            <text y={height + 16}>{label}</text>
          </g>
        ))}
        <text x={width / 2} y={height + 30}>
          {x.title}
        </text>
      </g>

      <g textAnchor="end">
        {ticksOf(y, height).map(({ offset, label }) => (
          <g key={label} transform={`translate(0 ${offset})`}>
            <line x1={-4} x2={width} />
            <text x={-7} y={4}>
              {label}
            </text>
          </g>
        ))}
        <text textAnchor="middle" transform={`translate(-44 ${height / 2}) rotate(-90)`}>
          {y.title}
        </text>
      </g>
    </svg>
  )
}
