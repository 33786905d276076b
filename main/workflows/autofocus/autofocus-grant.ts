import { InputError } from '../../../common/errors.ts'
import type { Point } from '../../../common/frames/frame.ts'
import { rangeAround } from '../../../common/numbers.ts'
import type { Range } from '../../../instruments/contract.ts'
import { AXES, type Axis, aim, type LabImager } from '../../executor/lab-imager.ts'
import { isWritable } from '../../executor/lab-parameter.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import { fieldSizeOf } from '../../executor/tools/acquire-image.ts'
import { extentOf } from '../../executor/tools/line-scan.ts'
import type { GrantTerm } from '../../store/records.ts'
import { type Area, centresWithin, images, type Size, sets } from '../../tasks/grant-terms.ts'
import { type AutofocusInput, follows } from './autofocus-input.ts'

export async function autofocusGrant(input: AutofocusInput, lab: Toolbox, folder: string) {
  const { parameter, range, budget } = input
  const imager = lab.imager(input.imager)
  if (AXES.some((axis) => imager.axes?.[axis].id === parameter)) {
    throw new InputError(`${parameter} moves the field of ${imager.name}, so it can't focus it.`)
  }

  // Each acquisition, and the end, may take a run-up and a move.
  const focusing = sets(lab.parameter(parameter), range, { times: 2 * budget + 2, returns: true })

  const { tool, view, size } = acquisitionOf(input, imager)
  await lab.plan(tool, view, folder)
  const { centre } = await aim(imager, view, { x: size.width, y: size.height })
  const centres = centresAround(centre, input, imager)

  const terms: GrantTerm[] = [
    focusing,
    { ...images(imager, { size, centres }, { times: budget }), tool },
  ]

  // The stage is centred once at the end, and again if Stop cuts that move short.
  for (const { axis, stage } of follows(input) ? stagesOf(imager) : []) {
    terms.push(sets(stage, centres[axis], { times: 2 }))
  }
  return terms
}

/** The tool that acquires, its input, and how much of the sample it covers. */
export function acquisitionOf(
  { method, field = {}, line = {} }: AutofocusInput,
  imager: LabImager,
) {
  const { name, driver } = imager
  if (method !== 'line-width') {
    const size: Size = fieldSizeOf(imager, field)
    return { tool: `${name}.acquire_image`, view: field, size }
  }

  if (!driver.lineScan) throw new InputError(`${name} can't scan a line.`)
  const { x, y } = extentOf(line.length ?? driver.defaultField.width, line.angle ?? 0)
  return { tool: `${name}.line_scan`, view: line, size: { width: x, height: y } }
}

/** The field may follow the image by its own size each way, as far as the limits allow. */
export function centresAround(centre: Point, input: AutofocusInput, imager: LabImager): Area {
  const { size } = acquisitionOf(input, imager)
  const allowed = centresWithin(imager, size)

  function along(axis: Axis, length: number): Range {
    const reach = follows(input) ? length : 0
    return rangeAround(centre[axis], reach, allowed[axis])
  }
  return { x: along('x', size.width), y: along('y', size.height) }
}

/** The imager's axes that can be set without acquiring. */
export function stagesOf({ axes }: LabImager) {
  return AXES.flatMap((axis) => (axes && isWritable(axes[axis]) ? { axis, stage: axes[axis] } : []))
}
