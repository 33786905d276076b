/** A site may be given as a named position. The run records where that was when it was made. */
import { InputError } from '../../../common/errors.ts'
import { AXES, type Axis, type LabImager } from '../../executor/lab-imager.ts'
import { goodReading, valuesOfPosition } from '../../executor/named-position.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import type { Values } from '../../store/records.ts'
import { focusParameterOf, type Site, type SurveyInput } from './survey-input.ts'

export async function withPositions(survey: SurveyInput, lab: Toolbox): Promise<SurveyInput> {
  const { sites: given = [] } = survey
  if (typeof given === 'string' || given.every((site) => typeof site !== 'string')) return survey

  const imager = lab.imager(survey.imager)
  const sites = given.map((site) => (typeof site === 'string' ? siteOf(site, imager, lab) : site))
  const named = sites.filter((_, index) => typeof given[index] === 'string')

  // A site that gives no z would otherwise inherit that of the position before it.
  const present: Record<string, Values[string]> = {}
  for (const id of new Set(named.flatMap(({ set = {} }) => Object.keys(set)))) {
    const isLacking = id !== focusParameterOf(survey) && sites.some(({ set = {} }) => !(id in set))
    if (isLacking) present[id] = await goodReading(lab, lab.parameter(id))
  }
  return { ...survey, sites: sites.map((site) => ({ ...site, set: { ...present, ...site.set } })) }
}

function siteOf(given: string, imager: LabImager, lab: Toolbox): Site {
  const { name, values } = valuesOfPosition(lab, given)
  const axes = AXES.map((axis) => imager.axes?.[axis].id)
  const others = Object.entries(values).filter(([id]) => !axes.includes(id))

  function along(axis: Axis): number {
    const id = imager.axes?.[axis].id
    const value = id && values[id]
    if (typeof value === 'number') return value
    throw new InputError(`The position "${name}" has no ${id ?? axis} to aim ${imager.name} by.`)
  }
  return { name, x: along('x'), y: along('y'), set: Object.fromEntries(others) }
}
