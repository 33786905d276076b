/** The fit in a run's result, for whatever shows it. */
import type { Point } from './frames/frame.ts'
import { displayUnit, formatNumber } from './frames/units.ts'
import { valueAt } from './json.ts'
import type { Presented } from './presentation.ts'

type Figures = {
  readonly reliable: boolean
  readonly signal: string
  readonly shape: string
  readonly centre: number | null
  readonly centreError: number | null
  readonly fwhm: number | null
  readonly fwhmError?: number
  readonly height?: number
  readonly reason?: string
  /** Where the centre puts each axis. */
  readonly at?: Readonly<Record<string, number>>
}

type Fitted = {
  readonly fit: Figures
  readonly curve?: { readonly x: readonly number[]; readonly y: readonly number[] }
}

export type ScanFit = Figures & { readonly curve: readonly Point[] }

/** Undefined unless it has a fit of the signal that it is shown by. */
export function fitIn({ result, presentation: { signal } }: Presented): ScanFit | undefined {
  if (signal === undefined || valueAt(result, 'fit.signal') !== signal) return undefined

  const { fit, curve } = result as Fitted
  return { ...fit, curve: curve?.x.map((x, index) => ({ x, y: Number(curve.y[index]) })) ?? [] }
}

/** "Peak at 0.1203 ± 0.0004 deg, FWHM 0.118 ± 0.001 deg" */
export function fitInWords(fit: ScanFit, unit: string): string {
  const { shape, centre, centreError, fwhm, fwhmError, reason = '' } = fit
  if (centre === null || fwhm === null) return `No reliable ${shape}. ${reason}`.trim()

  const amount = (value: number, error?: number | null) => {
    return `${withError(value, error ?? 0, fwhm)} ${displayUnit(unit)}`.trim()
  }
  const kind = shape.replace(/^./, (first) => first.toUpperCase())
  return `${kind} at ${amount(centre, centreError)}, FWHM ${amount(fwhm, fwhmError)}`
}

/** Both to the error's second figure. An error that is nothing beside `scale` is left out. */
function withError(value: number, error: number, scale: number): string {
  const least = scale * 1e-6
  const decimals = Math.max(1 - Math.floor(Math.log10(Math.max(error, least))), 0)
  if (decimals > 20) return `${formatNumber(value)} ± ${error.toPrecision(2)}`

  const rounded = Number(value.toFixed(decimals))
  return error < least ? `${rounded}` : `${rounded.toFixed(decimals)} ± ${error.toFixed(decimals)}`
}
