/** Where a run has been, and what it found there. */

import type { Point } from '../../common/frames/frame.ts'
import { HITS } from '../../common/presentation.ts'
import type { Measurement } from '../../main/store/records.ts'
import { centreOf } from './area.ts'
import { imagerOf, type Placed, type Runs } from './placed.ts'
import { factorBetween, type Stage } from './stage.ts'

export type Site = Point & { readonly measurement: Measurement }

export type Trail = {
  readonly path: readonly Point[]
  readonly hits: readonly Site[]
  readonly failures: readonly Site[]
}

export function trailOf(
  placed: readonly Placed[],
  measurements: readonly Measurement[],
  stage: Stage,
  runs: Runs,
): Trail {
  const sites = measurements.flatMap((measurement) => siteOf(measurement, stage, runs) ?? [])
  const visits = sites.filter(({ measurement }) => measurement.series !== HITS)

  const imaged = placed
    .filter(({ frame }) => stage.sharers.includes(frame.source))
    .sort((a, b) => a.frame.id - b.frame.id)
    .map(({ frame, bounds }) => ({ ...centreOf(bounds), at: frame.at }))
  const unimaged = visits
    .filter(({ measurement }) => measurement.frame === null)
    .map(({ x, y, measurement }) => ({ x, y, at: measurement.at }))

  return {
    path: [...imaged, ...unimaged].sort((a, b) => a.at - b.at),
    hits: sites.filter(({ measurement }) => measurement.series === HITS),
    failures: visits.filter(({ measurement }) => measurement.mark !== null),
  }
}

/** A position names the stage's own axes, or else plain x and y of its run's imager. */
function siteOf(measurement: Measurement, stage: Stage, runs: Runs): Site | undefined {
  const imager = imagerOf(runs.get(measurement.run))
  const isOurs = stage.sharers.some((name) => name === imager)

  function along(axis: keyof Point): number {
    const found = measurement.position.find(({ name }) => {
      return name === stage.axes?.[axis] || (isOurs && name === axis)
    })
    if (typeof found?.value !== 'number') return Number.NaN
    return found.value * (factorBetween(found.unit, stage.unit) ?? Number.NaN)
  }

  const [x, y] = [along('x'), along('y')]
  return Number.isFinite(x + y) ? { x, y, measurement } : undefined
}
