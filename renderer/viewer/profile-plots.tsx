import { type Curve, LinePlot } from '../plots/line-plot.tsx'
import type { PlotPoint } from '../plots/plot-table.ts'
import { axisTitle, quantity } from '../ui/wording.ts'
import { describe } from './caption.ts'
import type { Shown } from './layers.ts'
import { lengthOf, profileOf, type Segment } from './line-profile.ts'
import { shapeKey } from './viewer-state.ts'

type Props = { shown: Shown; other: Shown | undefined }

export function ProfilePanel({ shown, other, line }: Props & { line: Segment }) {
  const unit = shown.frame.geometry?.unit ?? 'px'
  const length = Number(lengthOf(shown.frame, line).toPrecision(4))

  return (
    <section className="profile-panel" aria-label="Profile">
      <p className="small figures truncate">
        {quantity(length, unit)} long. <span className="muted">Drag on the image to redraw.</span>
      </p>
      <Profiles {...{ shown, other, line }} xTitle={axisTitle('distance', unit)} />
    </section>
  )
}

/** A frame of one row. */
export function LineScan({ shown, other }: Props) {
  const { frame } = shown
  const line = { from: { x: 0, y: 0 }, to: { x: frame.width - 1, y: 0 } }
  const xTitle = axisTitle('from the centre of the line', frame.geometry?.unit ?? 'px')

  return (
    <figure className="line-scan" aria-label={shown.title}>
      <Profiles {...{ shown, other, line, xTitle }} zero={lengthOf(frame, line) / 2} />
      <figcaption className="small figures truncate muted">{describe(shown)}</figcaption>
    </figure>
  )
}

/** `zero` is the distance along the line from which the axis counts. */
type ProfilesProps = Props & { line: Segment; xTitle: string; zero?: number }

function Profiles({ shown, other, line, xTitle, zero = 0 }: ProfilesProps) {
  const isComparable = other && shapeKey(other.frame) === shapeKey(shown.frame)
  const shift = ({ x, y }: PlotPoint) => ({ x: x - zero, y })

  const [first, ...others] = (isComparable ? [shown, other] : [shown]).flatMap(
    ({ title, frame, layers, patch }): Curve[] =>
      layers.map(({ name, pixels }) => ({
        name: isComparable ? `${name}, ${title.toLowerCase()}` : name,
        points: profileOf(frame, pixels, line, patch).map(shift),
      })),
  )
  const yTitle = shown.layers.length > 1 ? 'value' : (shown.layers[0]?.name ?? '')

  return first && <LinePlot {...first} {...{ others, xTitle, yTitle }} />
}
