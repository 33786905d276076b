import { z } from 'zod'
import { formatNumber, formatValue } from '../../../common/frames/units.ts'
import { agrees, nearestTurn } from '../../executor/lab-parameter.ts'
import type { Quantity } from '../../store/records.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import { defineWorkflow, done, next } from '../../tasks/workflow.ts'
import { arraysOf, callsFor, describeDisk, framesOf, type Lab } from '../disk-space.ts'
import { FRAMES_BY_POINT, type PointOptions, takePoint } from '../point.ts'
import { summariser } from '../summariser.ts'
import { goBack } from '../way-back.ts'
import { exposuresIn, fieldAt, scanGrant } from './scan-grant.ts'
import { type Axis, countPoints, measuresOf, ScanInput } from './scan-input.ts'
import { snakePoint } from './snake.ts'

type ScanRun = RunContext<ScanInput>

export const scan = defineWorkflow({
  name: 'scan',
  description:
    'Steps one to three parameters over a grid, in snake order, and measures or takes an image ' +
    'at each point.',
  version: 1,
  input: ScanInput,
  state: z.object({ index: z.int() }),
  title: ({ axes }) => `Scan ${axes.map(describeAxis).join(' × ')}`,
  grant: scanGrant,
  estimate: estimateScan,
  presentation: ({ axes }) => ({ grid: axes, frames: FRAMES_BY_POINT }),
  start: () => ({ index: 0 }),

  async step({ index }, run) {
    const points = countPoints(run.input.axes)
    if (index === points) return finish(run, points)

    const position = await moveTo(run, index)
    await measureAt(run, index, position)

    const label = position.map(
      ({ name, unit, value }) => `${name} ${formatValue(value ?? '', unit)}`,
    )
    const progress = (index + 1) / points
    return next({ index: index + 1 }, { label: label.join(', '), progress, pace: 'even' })
  },
})

/** Also refuses a scan whose frames can't fit on the disk. */
async function estimateScan(input: ScanInput, lab: Lab): Promise<string[]> {
  const { imager, field = {}, axes } = input
  const calls = measuresOf(input).flatMap(callsFor)
  if (imager) calls.push({ tool: `${imager}.acquire_image`, input: field })

  const points = countPoints(axes)
  const frames = [...framesOf(lab, calls, points), ...arraysOf(lab, measuresOf(input), points)]
  return frames.length > 0 ? [await describeDisk(lab.store, { name: 'scan', input }, frames)] : []
}

/** An axis that keeps its target is left alone, unless it has been moved off it. */
async function moveTo(run: ScanRun, index: number): Promise<Quantity[]> {
  const { axes } = run.input
  const targets = snakePoint(axes, index)
  const earlier = index > 0 ? snakePoint(axes, index - 1) : []
  const position: Quantity[] = []

  for (const [depth, axis] of axes.entries()) {
    const parameter = run.lab.parameter(axis.parameter)
    const target = Number(targets[depth])
    const present = target === earlier[depth] ? await run.position(parameter.id) : Number.NaN

    const value = agrees(parameter, present, target)
      ? nearestTurn(parameter, Number(present), target)
      : await run.set(parameter.id, target)
    position.push({ name: parameter.id, unit: parameter.unit, value })
  }
  return position
}

async function measureAt(run: ScanRun, index: number, position: Quantity[]): Promise<void> {
  const { onFrame, summaryOf } = summariser(run)
  const exposure = imageAt(run, index)
  const options = {
    point: index,
    countTime: run.input.countTime,
    image: exposure && { ...exposure, onFrame },
  }
  const { measured, frame: image } = await takePoint(run, measuresOf(run.input), options)

  const quantities = measured.map(({ flaw, frame, ...quantity }) => quantity)
  const summary = image === undefined ? [] : Object.entries(await summaryOf(image))
  const values = [...quantities, ...summary.map(([name, value]) => ({ name, unit: '', value }))]
  const frame = image ?? measured.find((each) => each.frame)?.frame ?? null
  const flaws = [...measured.flatMap(({ flaw }) => flaw ?? []), ...(await strayed(run, position))]
  const mark = flaws.join(' ') || null
  run.record({ series: 'scan', position, values, frame, mark })
}

/** The operator may pause between a move and its measurement, move an axis, and keep that. */
async function strayed(run: ScanRun, position: readonly Quantity[]): Promise<string[]> {
  const flaws: string[] = []
  for (const { name, unit, value } of position) {
    const present = await run.position(name)
    if (agrees(run.lab.parameter(name), present, value ?? Number.NaN)) continue
    flaws.push(`${name} was moved to ${formatValue(present, unit)} during this point.`)
  }
  return flaws
}

function imageAt({ input, lab }: ScanRun, index: number): PointOptions['image'] {
  if (!input.imager) return undefined

  const imager = lab.imager(input.imager)
  const field = fieldAt(input, imager, snakePoint(input.axes, index))
  const isAimed = input.field?.x !== undefined || input.field?.y !== undefined
  const isStill = imager.driver.isCamera === true && !isAimed
  return { imager: imager.name, field, isStill }
}

async function finish(run: ScanRun, points: number) {
  const axes = run.input.axes.map(({ parameter }) => parameter)
  if (run.input.returnToStart) await goBack(run, axes, exposuresIn(run.input))
  return done<never>({ points })
}

function describeAxis({ parameter, from, to, points }: Axis): string {
  return `${parameter} ${formatNumber(from)} → ${formatNumber(to)} (${points} points)`
}
