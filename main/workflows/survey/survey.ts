import { z } from 'zod'
import { MINUTE_MS } from '../../executor/tool.ts'
import { defineWorkflow, done, next, type StepResult } from '../../tasks/workflow.ts'
import { estimateSurvey } from './estimate.ts'
import { stitchRound } from './mosaic.ts'
import { withPositions } from './named-sites.ts'
import { checkCover, countSites, coverOf, expectedTile, siteAt } from './sites.ts'
import { movedBy, surveyGrant } from './survey-grant.ts'
import { SurveyInput } from './survey-input.ts'
import { visit } from './visit.ts'
import { memoryOf, recordVisit, SERIES, type SurveyRun } from './visit-log.ts'

/** A round is a step to open it, one for each site, and one to close it. */
const STEPS_BESIDE_SITES = 2

/** A round that starts later than this share of the interval moves all those after it. */
const PUNCTUAL_SHARE = 0.05

const State = z.object({
  /** Fixed at the start, so that a new calibration can't move the tiles of a survey under way. */
  cover: z.object({ width: z.number(), height: z.number() }).nullable(),
  /** From 1. */
  round: z.int(),
  /** How many steps of the round are done. */
  done: z.int(),
  /** When the next round may start. */
  due: z.number(),
  images: z.int(),
  marked: z.int(),
  failuresInARow: z.int(),
  lastFailure: z.string(),
})

type State = z.infer<typeof State>
type Planned = State & { readonly cover: NonNullable<State['cover']> }
type Step = Promise<StepResult<State>>

export const survey = defineWorkflow({
  name: 'survey',
  description:
    'Takes an image at each tile of an area or each of a list of sites, once or every few minutes. ' +
    'It can track drift, autofocus, and stitch the tiles. A site that fails is marked and skipped.',
  version: 1,
  input: SurveyInput,
  state: State,
  title: describeSurvey,
  fillIn: (input, { toolbox }) => withPositions(input, toolbox),
  grant: surveyGrant,
  estimate: estimateSurvey,
  presentation: () => ({
    drift: { kind: 'sites' },
    frames: { role: 'data', axes: ['round', 'site'] },
  }),
  start: () => {
    const tally = { images: 0, marked: 0, failuresInARow: 0, lastFailure: '' }
    return { cover: null, round: 1, done: 0, due: 0, ...tally }
  },

  async step(saved, run) {
    const imager = run.lab.imager(run.input.imager)
    const cover = saved.cover ?? coverOf(expectedTile(run.input, imager))
    const sites = countSites(run.input, cover)
    if (saved.done > sites) return closeRound({ ...saved, cover }, run, sites)

    const state = { ...saved, cover, failuresInARow: await askIfFailing(saved, run) }
    return state.done === 0 ? openRound(state, run) : visitNext(state, run, sites)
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
async function openRound(state: Planned, run: SurveyRun): Step {
  const interval = (run.input.every ?? 0) * MINUTE_MS
  await run.sleepUntil(state.due, interval)

  // Reading a position waits until the instruments are this run's again.
  const [parameter] = run.lab.imager(run.input.imager).parameters
  if (parameter) await run.position(parameter.id)

  const now = await run.now()
  const began = Math.abs(now - state.due) < PUNCTUAL_SHARE * interval ? state.due : now
  return next({ ...state, done: 1, due: began + interval }, noteOf(state, run, 'begins'))
}

async function visitNext(state: Planned, run: SurveyRun, sites: number): Step {
  const site = siteAt(run.input, state.cover, state.done - 1)
  const labels = { site: site.name ?? state.done, round: state.round }
  const index = { round: state.round - 1, site: state.done - 1 }
  const last = run.recorded(SERIES, sites + STEPS_BESIDE_SITES)

  const visited = await visit(run, site, { labels, index }, memoryOf(last))
  const { image, mark } = visited
  if (image && state.images === 0) {
    checkCover(run.input, run.lab.imager(run.input.imager), state.cover, run.frame(image.frame))
  }
  recordVisit(run, site, labels, visited)

  // A tile that has never had anything to align by says nothing about the instrument.
  const hasFailed = mark !== null && (!image || last?.mark === null)
  const failuresInARow = mark === null ? 0 : state.failuresInARow + Number(hasFailed)
  const tally = {
    images: state.images + Number(image !== null),
    marked: state.marked + Number(mark !== null),
    failuresInARow,
    lastFailure: hasFailed ? `site ${labels.site}: ${mark}` : state.lastFailure,
  }

  const what = `site ${labels.site}${mark ? ', marked' : ''}`
  return next({ ...state, ...tally, done: state.done + 1 }, noteOf(state, run, what))
}

async function closeRound(state: Planned, run: SurveyRun, sites: number): Step {
  const { times, stitch, returnToStart, every } = run.input
  const mosaic = stitch ? await stitchRound(run, sites, state.round) : null

  if (state.round < times) {
    const due = new Date(state.due).toLocaleTimeString()
    const what = every ? `done. The next is due at ${due}` : 'done'
    return next({ ...state, round: state.round + 1, done: 0 }, noteOf(state, run, what))
  }

  for (const { id } of returnToStart ? movedBy(run.input, run.lab) : []) {
    await run.set(id, run.origin(id))
  }
  const { images, marked } = state
  const empty = images === 0 && {
    warning: `No image was taken. It failed last at ${state.lastFailure}`,
  }
  return done({ sites, rounds: times, images, marked, ...mosaic, ...empty })
}

function noteOf({ round, done, cover }: Planned, { input }: SurveyRun, what: string) {
  const sites = countSites(input, cover)
  const progress = (round - 1 + Math.min(done, sites) / sites) / input.times
  // A time-lapse spends its time between the rounds, which the pace of its sites doesn't tell.
  const pace = input.every ? undefined : 'even'
  return { label: `Round ${round} of ${input.times}: ${what}`, progress, pace } as const
}

function describeSurvey({ imager, area, sites = [], times, every }: SurveyInput): string {
  const listed = sites.length === 1 ? 'one site' : `${sites.length} sites`
  const rounds = times > 1 ? `, ${times} times` : ''
  const interval = every ? `, every ${every} min` : ''
  return `Survey ${area ? 'an area' : listed} with ${imager}${rounds}${interval}`
}
