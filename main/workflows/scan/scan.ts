import { z } from 'zod'
import { formatValue } from '../../../common/frames/units.ts'
import { defineWorkflow, done, next } from '../../tasks/workflow.ts'
import { goBack } from '../way-back.ts'
import { hasOwnTimes, secondsAlong } from './axis.ts'
import { dataOf } from './scan-data.ts'
import { estimateScan, presentationOf, titleOf } from './scan-description.ts'
import { fitScan } from './scan-fit.ts'
import { exposuresIn, scanGrant } from './scan-grant.ts'
import { ScanInput } from './scan-input.ts'
import { measureAt, moveTo, type ScanRun } from './scan-point.ts'
import { countPoints, dimensionsOf } from './snake.ts'

export const scan = defineWorkflow({
  name: 'scan',
  description:
    'Steps one to three axes over a grid, in snake order, and measures or takes an image at each ' +
    'point. It can derive signals, fit a peak, dip or edge, and end on its centre.',
  version: 1,
  input: ScanInput,
  state: z.object({ index: z.int() }),
  title: titleOf,
  grant: scanGrant,
  estimate: estimateScan,
  presentation: presentationOf,
  start: () => ({ index: 0 }),

  async step({ index }, run) {
    const points = countPoints(run.input.axes)
    if (index === points) return finish(run, points)

    const position = await moveTo(run, index)
    await measureAt(run, index, position)

    const label = position.map(
      ({ name, unit, value }) => `${name} ${formatValue(value ?? '', unit)}`,
    )
    const progress = shareDone(run.input, index + 1)
    return next({ index: index + 1 }, { label: label.join(', '), progress, pace: 'even' })
  },
})

/** A spectrum's time goes where its regions count longest, and the time left is told from this. */
function shareDone({ axes, countTime }: ScanInput, taken: number): number {
  const timed = dimensionsOf(axes).length === 1 && axes.find(hasOwnTimes)
  const usual = countTime ?? Number.NaN
  const byTime = timed && secondsAlong(timed, usual, taken) / secondsAlong(timed, usual)
  return byTime || taken / countPoints(axes)
}

async function finish(run: ScanRun, points: number) {
  const { axes, fit, returnToStart } = run.input
  const fitted = fit && (await fitScan(run, fit))
  const centre = (fit?.moveTo && fitted?.fit.at) || {}

  const movedTo = new Map<string, number>()
  for (const [id, target] of Object.entries(centre)) {
    movedTo.set(id, Number(await run.set(id, target)))
  }

  const returning = axes
    .filter(({ parameter, relative }) => (returnToStart || relative) && !movedTo.has(parameter))
    .map(({ parameter }) => parameter)
  const aimed = returnToStart ? exposuresIn(run.input) : []
  await goBack(run, returning, aimed, [...movedTo.keys()])

  const moved = movedTo.size > 0 && { movedTo: Object.fromEntries(movedTo) }
  return done<never>({ points, ...fitted, ...moved, ...(await dataOf(run)) })
}
