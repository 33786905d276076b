import './figure.css'
import type { PointerEvent, ReactNode } from 'react'
import { type Axis, ticksOf } from '../../common/frames/axis.ts'
import type { Point } from '../../common/frames/frame.ts'
import { type Size, useSize } from '../ui/use-size.ts'

type Props = {
  x: Axis
  y: Axis
  /** How far across and down the picture the pointer is, from 0 to 1. */
  onPoint?(share: Point | null): void
  onPick?(share: Point): void
  children: ReactNode
}

const MARGIN = { side: 62, top: 6, bottom: 42 }

/** A picture, as large as there is room for, with labelled axes. */
export function Figure({ x, y, onPoint, onPick, children }: Props) {
  const [ref, room] = useSize()
  const size = fit(room)
  const left = Math.round((room.width - size.width) / 2)
  const top = Math.round((room.height - size.height + MARGIN.top - MARGIN.bottom) / 2)

  return (
    <div className="figure" ref={ref}>
      {size.width > 0 && (
        <div
          className="picture"
          style={{ ...size, left, top }}
          onPointerMove={(event) => onPoint?.(shareAt(event))}
          onPointerUp={(event) => onPick?.(shareAt(event))}
          onPointerLeave={() => onPoint?.(null)}
        >
          {children}
          <Axes x={x} y={y} size={size} />
        </div>
      )}
    </div>
  )
}

export function Axes({ x, y, size: { width, height } }: { x: Axis; y: Axis; size: Size }) {
  return (
    <svg role="img" aria-label={`Axes: ${x.title} and ${y.title}`}>
      <g textAnchor="middle" transform={`translate(0 ${height})`}>
        {ticksOf(x, width).map(({ offset, label }) => (
          <g key={label} transform={`translate(${offset} 0)`}>
            <line y2={4} />
            <text y={17}>{label}</text>
          </g>
        ))}
        <text x={width / 2} y={33}>
          {x.title}
        </text>
      </g>

      <g textAnchor="end">
        {ticksOf(y, height).map(({ offset, label }) => (
          <g key={label} transform={`translate(0 ${offset})`}>
            <line x2={-4} />
            <text x={-8} y={4}>
              {label}
            </text>
          </g>
        ))}
        <text textAnchor="middle" transform={`translate(-48 ${height / 2}) rotate(-90)`}>
          {y.title}
        </text>
      </g>
    </svg>
  )
}

function shareAt({ currentTarget, clientX, clientY }: PointerEvent): Point {
  const box = currentTarget.getBoundingClientRect()
  return { x: (clientX - box.left) / box.width, y: (clientY - box.top) / box.height }
}

function fit(room: Size): Size {
  const width = Math.max(room.width - 2 * MARGIN.side, 0)
  const height = Math.max(room.height - MARGIN.top - MARGIN.bottom, 0)
  return { width, height }
}
