import type { ReactNode } from 'react'
import { statisticsOf } from '../../common/frames/statistics.ts'
import type { Range } from '../../instruments/contract.ts'
import { quantity } from '../ui/wording.ts'
import { COLOUR_MAPS, cssGradient } from '../viewer/colour-maps.ts'

type Props = { extent: Range; unit: string; children?: ReactNode }

export const PLOT_COLOURS = COLOUR_MAPS.viridis

const gradient = cssGradient(PLOT_COLOURS, 'top')

export function ColourKey({ extent: [low, high], unit, children }: Props) {
  return (
    <div className="colour-key small figures">
      <span>{low <= high && quantity(high, unit)}</span>
      <div className="colour-bar" style={{ background: gradient }} />
      <span>{low <= high && quantity(low, unit)}</span>
      <span className="muted">{children}</span>
    </div>
  )
}

/** The least and the greatest finite value, or NaN if there is none. */
export function extentOf(values: ArrayLike<number>): Range {
  const { min, max } = statisticsOf([Float64Array.from(values)])
  return [min ?? Number.NaN, max ?? Number.NaN]
}
