import { z } from 'zod'
import { roughDuration } from '../../../common/duration.ts'
import { formatNumber } from '../../../common/frames/units.ts'
import { counted } from '../../../common/text/counted.ts'
import { isTarget } from '../../executor/lab-parameter.ts'
import { MINUTE_MS } from '../../executor/tool.ts'
import { defineWorkflow, done, next, type StepResult } from '../../tasks/workflow.ts'
import { estimateSurvey } from './estimate.ts'
import {
  checkMeasured,
  givenPoints,
  onPlane,
  planeResultOf,
  probesOf,
  probingOf,
  withPlanePoints,
} from './focus-plane.ts'
import { type Mosaic, stitchRound } from './mosaic.ts'
import { withPositions } from './named-sites.ts'
import {
  countPasses,
  countVisits,
  earlierVisits,
  exposuresOf,
  hasRoundsWithinSites,
  type Place,
  type Plan,
  planOf,
  visitAt,
} from './plan.ts'
import { presentSurvey } from './presentation.ts'
import { movedBy } from './setting-terms.ts'
import { baseOf, heightParameterOf } from './settings.ts'
import { changedSite, changeSite, countDropped } from './site-changes.ts'
import { checkCover, countSites, coverOf, expectedTile, siteAt } from './sites.ts'
import { withSources } from './sources/with-sources.ts'
import { surveyGrant } from './survey-grant.ts'
import { holdingOf, isPlain, minutesAfter, SurveyInput } from './survey-input.ts'
import { visit } from './visit.ts'
import { memoryOf, movesIn, recordProbe, recordVisit, SERIES, type SurveyRun } from './visit-log.ts'

/** A round is a step to open it, one for each visit, and one to close it. */
const STEPS_BESIDE_VISITS = 2

/** A round that starts later than this share of the interval moves all those after it. */
const PUNCTUAL_SHARE = 0.05

/** To wake and read the instruments may take this long, which must not make a short interval drift. */
const WAKING_MS = 500

const State = z.object({
  /** Fixed at the start, so that a new calibration can't move the tiles of a survey under way. */
  cover: z.object({ width: z.number(), height: z.number() }).nullable(),
  /** The round, from 0. It counts on where the order has the rounds begin again, as for each site. */
  pass: z.int(),
  /** How many steps of the round are done. */
  done: z.int(),
  /** When the next round may start. */
  due: z.number(),
  images: z.int(),
  marked: z.int(),
  failuresInARow: z.int(),
  lastFailure: z.string(),
  missing: z.int().default(0),
  late: z.int().default(0),
  longestDelay: z.number().default(0),
  /** That of the last site, if planes or offsets have left it. */
  focus: z.number().nullable().default(null),
  /** How many of the focus plane's points it has tried to measure, and those that it has. */
  probed: z.int().default(0),
  points: z.array(z.object({ x: z.number(), y: z.number(), z: z.number() })).default([]),
})

const Version1 = State.omit({ pass: true }).extend({ round: z.int() })

type State = z.infer<typeof State>
type Planned = State & { readonly cover: NonNullable<State['cover']> }
type Step = Promise<StepResult<State>>

export const survey = defineWorkflow({
  name: 'survey',
  description:
    'Takes an image at each tile of an area or each of a list of sites, once or every few minutes. ' +
    'It can take channels and z-stacks, track drift, autofocus, and stitch the tiles. A site that fails is marked and skipped.',
  version: 2,
  input: SurveyInput,
  state: State,
  migrate(saved) {
    const { round, ...rest } = Version1.parse(saved)
    return { ...rest, pass: round - 1 }
  },
  title: describeSurvey,
  async fillIn(input, { toolbox, folder }) {
    const listed = await withSources(input, toolbox, folder)
    return withPositions(withPlanePoints(listed, toolbox), toolbox)
  },
  grant: surveyGrant,
  estimate: estimateSurvey,
  presentation: presentSurvey,
  amend: changeSite,
  during: ({ during }) => during,
  start: () => {
    const tally = { images: 0, marked: 0, failuresInARow: 0, lastFailure: '' }
    return State.parse({ cover: null, pass: 0, done: 0, due: 0, ...tally })
  },

  async step(saved, run) {
    const imager = run.lab.imager(run.input.imager)
    const cover = saved.cover ?? coverOf(expectedTile(run.input, imager))
    const plan = planOf(run.input, countSites(run.input, cover))
    const probes = saved.pass === 0 && saved.done === 0 ? probesOf(run.input, cover) : []
    if (saved.probed < probes.length) return probeNext({ ...saved, cover }, run, plan, probes)
    if (probes.length > 0) checkMeasured(saved.points, probes.length)
    if (saved.done > countVisits(plan)) return closeRound({ ...saved, cover }, run, plan)

    const state = { ...saved, cover, failuresInARow: await askIfFailing(saved, run) }
    return state.done === 0 ? openRound(state, run, plan) : visitNext(state, run, plan)
  },
})

/** Returns the number of failures in a row that still count. */
async function askIfFailing({ failuresInARow, lastFailure }: State, run: SurveyRun) {
  if (failuresInARow < run.input.askAfter) return failuresInARow

  await run.ask(
    `Visits that failed in a row: ${failuresInARow}. The last was ${lastFailure} ` +
      'Check the instrument, then give any answer to go on, or cancel the run.',
  )
  return 0
}

/** A late round starts at once, and the next a whole interval later: none is made up for. */
async function openRound(state: Planned, run: SurveyRun, plan: Plan): Step {
  const round = roundOf(state, plan)
  const interval = minutesAfter(run.input, round - 1) * MINUTE_MS
  const isTimed = interval > 0 && round > 1 && !(await isEmpty(state, run, plan))
  const wasEarly = isTimed && (await run.named('before').now()) <= state.due
  await run.sleepUntil(isTimed ? state.due : 0, interval)

  // Reading a position waits until the instruments are this run's again.
  const [parameter] = run.lab.imager(run.input.imager).parameters
  if (parameter) await run.position(parameter.id)

  const now = await run.now()
  const slack = Math.max(
    PUNCTUAL_SHARE * interval,
    wasEarly ? Math.min(WAKING_MS, interval / 2) : 0,
  )
  const isPunctual = isTimed && Math.abs(now - state.due) < slack
  const delay = isTimed && !isPunctual ? Math.max(now - state.due, 0) : 0
  const timing = {
    due: (isPunctual ? state.due : now) + minutesAfter(run.input, round) * MINUTE_MS,
    late: state.late + Number(delay > 0),
    longestDelay: Math.max(state.longestDelay, delay),
  }
  return next({ ...state, ...timing, done: 1 }, noteOf(state, run, plan, 'begins'))
}

/** A round that is of one site alone, which has been dropped. */
async function isEmpty({ pass, cover }: Planned, run: SurveyRun, plan: Plan): Promise<boolean> {
  if (!hasRoundsWithinSites(plan)) return false

  const { site } = visitAt(plan, { pass, visit: 0 })
  return (await changedSite(run, site, siteAt(run.input, cover, site))).isDropped
}

/** Autofocuses at one of the focus plane's points. One at which that fails is left out. */
async function probeNext(state: Planned, run: SurveyRun, plan: Plan, probes: number[]): Step {
  const index = probes[state.probed] ?? 0
  const site = siteAt(run.input, state.cover, index)
  const labels = { site: site.name ?? index + 1, round: 1 }
  const align = { focus: probingOf(run.input) }
  const { memory, mark } = await visit(
    run,
    { plan, site, labels, exposures: [], align },
    memoryOf(undefined),
  )
  recordProbe(run, site, memory.focus, mark)

  const found = memory.focus === null ? [] : [{ x: site.x, y: site.y, z: memory.focus }]
  const changes = { probed: state.probed + 1, points: [...state.points, ...found] }
  return next(
    { ...state, ...changes },
    { label: `Focus plane: point ${changes.probed} of ${probes.length}` },
  )
}

async function visitNext(state: Planned, run: SurveyRun, plan: Plan): Step {
  const { input } = run
  const place = { pass: state.pass, visit: state.done - 1 }
  const index = visitAt(plan, place)
  const exposures = exposuresOf(plan, index)
  const changed = await changedSite(run, index.site, siteAt(input, state.cover, index.site))
  const { site, doubt } = onPlane(input, pointsOf(state, input), changed.site)
  const labels = { site: site.name ?? index.site + 1, round: index.round + 1 }
  const goOn = (changes: Partial<State>, what: string) => {
    const note = noteOf(state, run, plan, `site ${labels.site}${what}`)
    return next({ ...state, ...changes, done: state.done + 1 }, note)
  }
  if (changed.isDropped) return goOn({}, ', dropped')
  if (exposures.length === 0) return goOn({}, ', nothing to take')

  const last = lastVisit(run, plan, place)
  const remembered = memoryOf(last?.point, changed.moves)
  const isAligned =
    last?.pass === place.pass && last.point.mark === null && movesIn(last.point) === changed.moves
  const align = isAligned ? {} : { track: Boolean(input.track), focus: input.focus }
  const errand = { plan, site, labels, exposures, align, doubt, focusBefore: state.focus }

  const visited = await visit(run, errand, remembered)
  const { frames, memory, mark } = visited
  if (frames[0] !== undefined && state.images === 0) {
    checkCover(run.input, run.lab.imager(run.input.imager), state.cover, run.frame(frames[0]))
  }
  recordVisit(run, site, labels, visited)

  // A tile that has never had anything to align by says nothing about the instrument.
  const missing = exposures.length - frames.length
  const hasFailed = mark !== null && (missing > 0 || last?.point.mark === null)
  const raising = heightParameterOf(run.input, run.lab)
  const changes = {
    images: state.images + frames.length,
    missing: state.missing + missing,
    marked: state.marked + Number(mark !== null),
    failuresInARow: mark === null ? 0 : state.failuresInARow + Number(hasFailed),
    lastFailure: hasFailed ? `site ${labels.site}: ${mark}` : state.lastFailure,
    focus: raising ? Number(baseOf(run, { site, focus: memory.focus }, raising)) : null,
  }
  return goOn(changes, mark ? ', marked' : '')
}

/** What was recorded when this site was last visited. */
function lastVisit(run: SurveyRun, plan: Plan, place: Place) {
  const stepOf = ({ pass, visit }: Place) =>
    pass * (countVisits(plan) + STEPS_BESIDE_VISITS) + visit

  for (const earlier of earlierVisits(plan, place)) {
    const point = run.recorded(SERIES, stepOf(place) - stepOf(earlier))
    if (point) return { pass: earlier.pass, point }
  }
  return undefined
}

async function closeRound(state: Planned, run: SurveyRun, plan: Plan): Step {
  const { times, stitch, returnToStart } = run.input
  const round = roundOf(state, plan)

  // Whoever looks next, or surveys from here, finds the site in focus and not at its last plane.
  const raising = heightParameterOf(run.input, run.lab)
  if (raising && state.focus !== null) await run.ensure({ [raising]: state.focus })

  const mosaic = stitch ? await stitchRound(run, countVisits(plan), round) : null
  if (state.pass + 1 < countPasses(plan)) {
    const due = new Date(state.due).toLocaleTimeString()
    const waits = round < times && minutesAfter(run.input, round) > 0
    const what = waits ? `done. The next is due at ${due}` : 'done'
    return next({ ...state, pass: state.pass + 1, done: 0 }, noteOf(state, run, plan, what))
  }

  for (const parameter of returnToStart ? movedBy(run.input, run.lab) : []) {
    const origin = run.origin(parameter.id)
    if (isTarget(parameter, origin)) await run.set(parameter.id, origin)
  }

  const hold = holdingOf(run.input)
  if (hold && run.origin(hold.switch) === hold.on) await run.ensure({ [hold.switch]: hold.on })

  const dropped = await countDropped(run)
  return done({ ...resultOf(state, run, plan, mosaic), ...(dropped > 0 && { dropped }) })
}

function pointsOf({ points }: State, survey: SurveyInput) {
  return points.length > 0 ? points : givenPoints(survey)
}

function resultOf(state: State, { input }: SurveyRun, plan: Plan, mosaic: Mosaic | null) {
  const { images, marked, missing, late, longestDelay, lastFailure } = state
  const delays = `${counted(late, 'round')} started late, by up to ${roughDuration(longestDelay)}`
  const interval = input.later ? 'intervals' : `interval of ${formatNumber(input.every ?? 0)} min`
  const warning = [
    images === 0
      ? `No image was taken.${lastFailure && ` It failed last at ${lastFailure}`}`
      : mosaic?.warning,
    late > 0 && `It could not keep its ${interval}: ${delays}.`,
  ].filter(Boolean)

  return {
    ...{ sites: plan.sizes.site, rounds: input.times, images, marked },
    ...(missing > 0 && !isPlain(input) && { missing }),
    ...(late > 0 && { late }),
    ...(input.focusPlane && { focusPlane: planeResultOf(pointsOf(state, input)) }),
    ...mosaic,
    ...(warning.length > 0 && { warning: warning.join(' ') }),
  }
}

/** From 1. */
function roundOf({ pass }: State, plan: Plan): number {
  return visitAt(plan, { pass, visit: 0 }).round + 1
}

function noteOf(state: State, { input }: SurveyRun, plan: Plan, what: string) {
  const visits = countVisits(plan)
  const progress = (state.pass + Math.min(state.done, visits) / visits) / countPasses(plan)
  // A time-lapse spends its time between the rounds, which the pace of its sites doesn't tell.
  const pace = input.every || input.later ? undefined : 'even'
  return {
    label: `Round ${roundOf(state, plan)} of ${input.times}: ${what}`,
    progress,
    pace,
  } as const
}

function describeSurvey(survey: SurveyInput): string {
  const { imager, area, sites = [], times, every } = survey
  const { channels, planes } = planOf(survey, sites.length)
  const listed = sites.length === 1 ? 'one site' : `${sites.length} sites`
  const parts = [
    `Survey ${area ? 'an area' : listed} with ${imager}`,
    survey.channels && counted(channels.length, 'channel'),
    survey.stack && counted(planes.length, 'plane'),
    times > 1 && `${times} times`,
    every && `every ${formatNumber(every)} min${survey.later ? ' at first' : ''}`,
  ]
  return parts.filter(Boolean).join(', ')
}
