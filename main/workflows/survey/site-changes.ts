/** The operator may move or drop a site during a pause. It counts from the site's next visit. */
import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import { formatValue } from '../../../common/frames/units.ts'
import type { Json } from '../../../common/json.ts'
import { suggestName } from '../../../common/nearest-name.ts'
import { rangeOf } from '../../../common/numbers.ts'
import { AXES, limitsAlong } from '../../executor/lab-imager.ts'
import { checkLimit } from '../../executor/limits.ts'
import { goodReading } from '../../executor/named-position.ts'
import { parseInput } from '../../executor/parse-input.ts'
import type { Toolbox } from '../../executor/toolbox.ts'
import type { Amending, Amendment } from '../../tasks/declaration.ts'
import { heightsOf, type Plan } from './plan.ts'
import { heightParameterOf, raised } from './settings.ts'
import { expectedPlan } from './sites.ts'
import {
  focusParameterOf,
  isPlain,
  listedSites,
  type Site,
  type SurveyInput,
} from './survey-input.ts'
import type { SurveyRun } from './visit-log.ts'

const Place = z.strictObject({ x: z.number(), y: z.number(), z: z.number() }).partial()

/** `site` is a name, or a number from 1. `here` is where the instrument is, but for what is given. */
const Request = Place.extend({
  site: z.union([z.string().trim(), z.int()]),
  here: z.boolean().optional(),
  keepFocus: z.boolean().optional(),
  drop: z.boolean().optional(),
}).refine(({ site, drop, here, keepFocus, ...to }) => {
  const isMove = here || Object.values(to).some((value) => value !== undefined)
  return drop ? !isMove : isMove || drop === false
}, 'give a place, or here, or else drop')

/** `site` counts from 0. */
const Change = Place.extend({ site: z.int(), drop: z.boolean() })

type Place = z.infer<typeof Place>

export async function changeSite(
  survey: SurveyInput,
  asked: unknown,
  run: Amending,
): Promise<Amendment> {
  const { toolbox: lab } = run
  const {
    site: name,
    here,
    keepFocus,
    drop = false,
    ...given
  } = parseInput('The change', Request, asked)
  const plan = expectedPlan(survey, lab.imager(survey.imager))
  const site = findSite(survey, plan, name)
  const to = { ...(here && (await presentPlace(survey, lab, keepFocus))), ...given }
  const said = [...checkPlace(survey, to, run), ...checkFocus(survey, plan, to.z, run)].join(', ')

  const label = `site ${listedSites(survey)[site]?.name ?? site + 1}`
  const deed = said ? `moved ${label} to ${said}` : `${drop ? 'dropped' : 'brought back'} ${label}`
  return {
    text: `You ${deed}.`,
    change: { site, drop, ...to },
    setsAnew: setAtEachExposure(survey, lab),
  }
}

/** The site as the operator has left it, and how often it has been moved. */
export async function changedSite(run: SurveyRun, index: number, site: Site) {
  const changes = await run.amendments((all) => changesIn(all).filter((it) => it.site === index))
  const moves = changes.filter(({ x, y, z }) => (x ?? y ?? z) !== undefined)
  const { x = site.x, y = site.y, z }: Place = Object.assign({}, ...moves)

  const id = zParameterOf(run.input, run.lab)
  const focused = id && z !== undefined && { set: { ...site.set, [id]: z } }
  const isDropped = changes.at(-1)?.drop === true
  return { site: { ...site, x, y, ...focused }, moves: moves.length, isDropped }
}

/** How many sites it has ended without. */
export function countDropped(run: SurveyRun): Promise<number> {
  return run.amendments((all) => {
    const latest = new Map(changesIn(all).map(({ site, drop }) => [site, drop]))
    return [...latest.values()].filter(Boolean).length
  })
}

function changesIn(amendments: readonly Json[]) {
  return amendments.map((each) => Change.parse(each))
}

function findSite(survey: SurveyInput, { sizes }: Plan, given: string | number): number {
  const names = listedSites(survey).map(({ name }) => name)
  if (names.includes(String(given))) return names.indexOf(String(given))

  const number = Number(given)
  if (Number.isInteger(number) && number >= 1 && number <= sizes.site) return number - 1

  const known = names.filter((name) => name !== undefined)
  const advice =
    known.length > 0 ? suggestName(String(given), known) : `They are numbered 1 to ${sizes.site}.`
  throw new InputError(`There is no site "${given}". ${advice}`)
}

/** What a site's z is. Undefined if the survey leaves the focus alone. */
function zParameterOf(survey: SurveyInput, lab: Toolbox): string | undefined {
  const own = `${survey.imager}.z`
  const isGiven = listedSites(survey)[0]?.set?.[own] !== undefined
  const stacked = survey.stack?.absolute ? undefined : heightParameterOf(survey, lab)
  return focusParameterOf(survey) ?? stacked ?? (isGiven ? own : undefined)
}

async function presentPlace(survey: SurveyInput, lab: Toolbox, keepFocus = false): Promise<Place> {
  const { axes } = lab.imager(survey.imager)
  if (!axes) throw new InputError(`${survey.imager} has no stage to read. Give x and y.`)

  const id = keepFocus ? undefined : zParameterOf(survey, lab)
  const [x, y] = [await goodReading(lab, axes.x), await goodReading(lab, axes.y)]
  return {
    x: Number(x),
    y: Number(y),
    ...(id && { z: Number(await goodReading(lab, lab.parameter(id))) }),
  }
}

/** Returns each coordinate in words. */
function checkPlace(survey: SurveyInput, to: Place, run: Amending): string[] {
  const imager = run.toolbox.imager(survey.imager)

  return AXES.flatMap((axis) => {
    const [value, limited] = [to[axis], limitsAlong(imager, axis)]
    if (value === undefined) return []

    checkLimit(limited, value)
    if (imager.axes) run.checkGranted(`${imager.name}.acquire_image`, limited.id, [value, value])
    return `${axis} ${formatValue(value, limited.unit)}`
  })
}

function checkFocus(
  survey: SurveyInput,
  plan: Plan,
  z: number | undefined,
  run: Amending,
): string[] {
  if (z === undefined) return []

  const id = zParameterOf(survey, run.toolbox)
  if (!id) throw new InputError('This survey does not set the focus, so its sites have no z.')

  const { instrument, unit } = run.toolbox.parameter(id)
  const heights = id === heightParameterOf(survey, run.toolbox) ? heightsOf(plan) : []
  run.checkGranted(`${instrument}.set`, id, rangeOf([0, ...heights].map((it) => raised(z, it))))
  return [`z ${formatValue(z, unit)}`]
}

/** A plain survey sets its focus only as a visit begins, so it must still ask if that has moved. */
function setAtEachExposure(survey: SurveyInput, lab: Toolbox): string[] {
  const stages = Object.values(lab.imager(survey.imager).axes ?? {}).map(({ id }) => id)
  const focus = isPlain(survey) ? undefined : zParameterOf(survey, lab)
  return focus ? [...stages, focus] : stages
}
