/** What a scan says of itself: its title, what it will cost, and how it is shown. */
import { formatNumber, formatValue } from '../../../common/frames/units.ts'
import type { GridAxis, Presentation } from '../../../common/presentation-schema.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { arraysOf, callsFor, describeDisk, framesOf, type Lab } from '../disk-space.ts'
import { FRAMES_BY_POINT } from '../point.ts'
import { type Axis, extentOf, hasOwnTimes, placeAlong, pointsAlong, secondsAlong } from './axis.ts'
import type { ScanInput } from './scan-input.ts'
import { mainSignalOf, signalsIn } from './scan-signals.ts'
import { countPoints, type Dimension, dimensionsOf } from './snake.ts'

/** No map has more cells along a side. A longer axis is drawn as if its steps were even. */
const MOST_PLACES = 4096

export function titleOf({ axes, sample }: ScanInput): string {
  const grid = dimensionsOf(axes).map(describeDimension).join(' × ')
  return sample ? `Scan ${sample}: ${grid}` : `Scan ${grid}`
}

/** Also refuses a scan whose frames can't fit on the disk. */
export async function estimateScan(input: ScanInput, lab: Lab): Promise<string[]> {
  const { imager, field = {}, axes, repeats = 1 } = input
  const { measures } = signalsIn(input, lab.toolbox)
  const calls = measures.flatMap(callsFor)
  if (imager) calls.push({ tool: `${imager}.acquire_image`, input: field })

  const times = countPoints(axes) * repeats
  const frames = [...framesOf(lab, calls, times), ...arraysOf(lab, measures, times)]
  const run = { name: 'scan', input }
  const disk = frames.length > 0 ? [await describeDisk(lab.store, run, frames)] : []
  return [...describeCounting(input), ...describeCentring(input, lab.toolbox), ...disk]
}

export function presentationOf(input: ScanInput, lab: Toolbox): Presentation {
  const { axes, sample, fit, repeats = 1 } = input
  const hasMain = fit || signalsIn(input, lab).derived.length > 0

  return {
    grid: dimensionsOf(axes).map(([first]) => gridAxisOf(first)),
    frames:
      repeats > 1
        ? { ...FRAMES_BY_POINT, axes: ['point', 'repeat'], sizes: { repeat: repeats } }
        : FRAMES_BY_POINT,
    plotted: ['data', 'errors', 'curve'],
    ...(hasMain && { signal: mainSignalOf(input, lab).name }),
    ...(sample && { sample }),
    ...(fit && presentationOfFit(input, lab)),
  }
}

function presentationOfFit(input: ScanInput, lab: Toolbox): Presentation {
  const axis = lab.parameter(String(input.axes[0]?.parameter))
  const { unit } = axis
  const height = mainSignalOf(input, lab).unit

  return {
    units: {
      centre: { unit, tolerance: 0 },
      centreError: unit,
      fwhm: unit,
      fwhmError: unit,
      height,
    },
    summary: `The ${input.fit?.shape} is at {fit.centre}, and {fit.fwhm} wide`,
  }
}

function gridAxisOf(axis: Axis): GridAxis {
  const { parameter, relative } = axis
  const points = pointsAlong(axis)
  const [from, to] = [placeAlong(axis, 0), placeAlong(axis, points - 1)]
  const even = { parameter, from, to, points, ...(relative && { relative }) }
  if (axis.points !== undefined) return even

  const [low, high] = extentOf(axis)
  if (points > MOST_PLACES)
    return from <= to ? { ...even, from: low, to: high } : { ...even, from: high, to: low }
  return { ...even, values: Array.from({ length: points }, (_, index) => placeAlong(axis, index)) }
}

function describeDimension(dimension: Dimension): string {
  return `${dimension.map(describeAxis).join(' with ')} (${pointsAlong(dimension[0])} points)`
}

function describeAxis(axis: Axis): string {
  const [first, last] = [placeAlong(axis, 0), placeAlong(axis, pointsAlong(axis) - 1)]
  const [low, high] = extentOf(axis)
  const ends =
    axis.points === undefined ? (first <= last ? [low, high] : [high, low]) : [first, last]
  return `${axis.parameter} ${axis.relative ? 'by ' : ''}${ends.map(formatNumber).join(' → ')}`
}

function describeCounting({ axes, countTime, repeats = 1 }: ScanInput): string[] {
  const timed = axes.find(hasOwnTimes)
  const each = timed ? secondsAlong(timed, countTime ?? Number.NaN) / pointsAlong(timed) : countTime
  const seconds = Number(each) * countPoints(axes) * repeats
  const isPlain = !timed && repeats === 1
  return isPlain || !seconds ? [] : [`It counts for ${formatValue(seconds, 's')} in all.`]
}

function describeCentring(input: ScanInput, lab: Toolbox): string[] {
  if (!input.fit?.moveTo) return []

  const { name } = mainSignalOf(input, lab)
  return [`It ends on the centre of the ${input.fit.shape} in ${name}, if the fit is reliable.`]
}
