/** `returnToStart` puts back all that a run moved: its axes, and the stage that its exposures aimed. */
import type { Point } from '../../common/frames/frame.ts'
import { AXES } from '../executor/lab-imager.ts'
import { agrees, isWritable, type LabParameter } from '../executor/lab-parameter.ts'
import type { Toolbox } from '../executor/toolbox.ts'
import type { GrantTerm } from '../store/records.ts'
import { sets } from '../tasks/grant-terms.ts'
import type { RunContext } from '../tasks/run-context.ts'
import { exposureOf } from './image-measure.ts'
import { isImageMeasure, type Measure } from './measure.ts'

export type Exposure = { readonly imager: string; readonly input: Partial<Point> }

export function exposuresOf(measures: readonly Measure[]): Exposure[] {
  return measures.filter(isImageMeasure).map(exposureOf)
}

export function grantToAimBack(lab: Toolbox, exposures: readonly Exposure[]): GrantTerm[] {
  return [...aimedBy(lab, exposures)].map(([stage, at]) => {
    return sets(stage, [at, at], { times: 1, returns: true })
  })
}

/** `staying` are axes that the run has put where they are to be. */
export async function goBack(
  run: RunContext,
  axes: readonly string[],
  exposures: readonly Exposure[],
  staying: readonly string[] = [],
) {
  for (const id of axes) await run.set(id, run.origin(id))

  for (const stage of aimedBy(run.lab, exposures).keys()) {
    if (staying.includes(stage.id)) continue

    const origin = run.origin(stage.id)
    if (!agrees(stage, await run.position(stage.id), origin)) await run.set(stage.id, origin)
  }
}

/** Each stage axis that an exposure gives a place on, with that place. */
function aimedBy(lab: Toolbox, exposures: readonly Exposure[]): Map<LabParameter, number> {
  const aims = exposures.flatMap(({ imager, input }) =>
    AXES.flatMap((axis) => {
      const [stage, at] = [lab.imager(imager).axes?.[axis], input[axis]]
      return stage && isWritable(stage) && at !== undefined ? [[stage, at] as const] : []
    }),
  )
  return new Map(aims)
}
