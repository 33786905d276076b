/** How long a survey will take, going by its exposures and by the calls that this database holds. */
import { medianOf } from '../../../common/numbers.ts'
import type { Value } from '../../../instruments/contract.ts'
import { exposureParameterOf } from '../../executor/budgets.ts'
import type { LabImager } from '../../executor/lab-imager.ts'
import { snapshotOf } from '../../executor/snapshot.ts'
import { MINUTE_MS } from '../../executor/tool.ts'
import type { Call } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import type { Lab } from '../disk-space.ts'
import {
  channelAt,
  countPasses,
  countVisits,
  exposuresOf,
  heightOf,
  type Index,
  type Plan,
  planOf,
  visitAt,
} from './plan.ts'
import { givenBy, heightParameterOf, stagesSetBy } from './settings.ts'
import { listedSites, type SurveyInput } from './survey-input.ts'

/** The images that a visit usually adds. */
const TO_FOCUS = 8
const TO_TRACK = 2

const CALLS_SEARCHED = 10_000
const CALLS_TIMED = 20

/** In ms. Without `typical`, the time of an earlier image, the others are the least possible. */
export type Timing = {
  readonly total: number
  readonly longestRound: number
  readonly typical: number | undefined
  readonly imagesTimed: number
}

/** The latest first. */
export function earlierCalls(store: Store, tool: string): Call[] {
  return store.calls.where(
    `id > (SELECT max(id) FROM calls) - ? AND tool = ? AND status = 'succeeded'
     ORDER BY id DESC LIMIT ?`,
    CALLS_SEARCHED,
    tool,
    10 * CALLS_TIMED,
  )
}

/** Those that tracking and focusing usually add at a site in a round. */
export function aidsPerSite({ focus, track }: SurveyInput): number {
  return (focus ? TO_FOCUS : 0) + (track ? TO_TRACK : 0)
}

/** Those that it usually takes to measure a focus plane. */
export function aidsToProbe({ focusPlane }: SurveyInput): number {
  return typeof focusPlane?.points === 'number' ? focusPlane.points * TO_FOCUS : 0
}

/** `alike` are earlier images of the same size. One round at two sites stands for the rest. */
export async function timingOf(survey: SurveyInput, lab: Lab, plan: Plan, alike: readonly Call[]) {
  const { times, every = 0, later = [] } = survey
  const timed = alike.slice(0, CALLS_TIMED)
  const sample = planOf({ ...survey, times: 1 }, Math.min(plan.sizes.site, 2))
  const imageMs = await imageTimer(survey, lab, timed)
  const changeMs = changeTimer(survey, lab, sample)

  let [busy, longestRound] = [0, 0]
  let before: Index | undefined
  for (let pass = 0; pass < countPasses(sample); pass++) {
    const aligned = new Set<number>()
    let round = 0

    for (const index of exposuresIn(sample, pass)) {
      const channel = channelAt(plan, index.channel)
      const aids = aligned.has(index.site) ? 0 : aidsPerSite(survey)
      const ms =
        changeMs(before, index) + imageMs(channel) + aids * imageMs(channelAt(plan, plan.lead))
      round += ms
      busy += ms * Math.ceil(times / channel.everyNth) * (plan.sizes.site / sample.sizes.site)
      aligned.add(index.site)
      before = index
    }
    longestRound = Math.max(longestRound, (round * countVisits(plan)) / countVisits(sample))
  }

  const usualRound = busy / countPasses(plan)
  const idle = [{ after: 1, every }, ...later].map((pace, at) => {
    const waits = (later[at]?.after ?? times) - pace.after
    return waits * Math.max(pace.every * MINUTE_MS - usualRound, 0)
  })
  const probing = aidsToProbe(survey) * imageMs(channelAt(plan, plan.lead))
  const total = probing + busy + (countPasses(plan) / times) * idle.reduce((sum, ms) => sum + ms)
  const typical = medianOf(timed.map(durationOf))
  return { total, longestRound, typical, imagesTimed: timed.length } satisfies Timing
}

function* exposuresIn(plan: Plan, pass: number): Generator<Index> {
  for (let visit = 0; visit < countVisits(plan); visit++) {
    yield* exposuresOf(plan, visitAt(plan, { pass, visit }))
  }
}

/** An image takes its channel's exposure, and what earlier ones took beyond theirs. */
async function imageTimer(survey: SurveyInput, { toolbox, store }: Lab, timed: readonly Call[]) {
  const imager: LabImager = toolbox.imager(survey.imager)
  const { parameter, msPerUnit = 0 } = exposureParameterOf(toolbox, imager.instruments) ?? {}
  const id = parameter?.id ?? ''
  const inMs = (exposure: Value | undefined) => Number(exposure ?? 0) * msPerUnit

  const beyond = timed.map((call) => {
    const [frame] = call.frames.map((each) => store.frames.get(each))
    return Math.max(durationOf(call) - inMs(frame?.parameters[id]), 0)
  })
  const overhead = medianOf(beyond) ?? 0
  const usual =
    listedSites(survey)[0]?.set?.[id] ?? (await snapshotOf(parameter ? [parameter] : []))[id]
  const exposures = new Map(
    (survey.channels ?? []).map((it) => [it.name, givenBy(it, survey, toolbox)[id]]),
  )

  return ({ name }: { name: string }) => overhead + inMs(exposures.get(name) ?? usual)
}

/** The time that it takes to set what differs between one exposure and the next. */
function changeTimer(survey: SurveyInput, lab: Lab, plan: Plan) {
  const { toolbox } = lab
  const setMs = setTimer(lab)
  const sum = (ids: readonly string[]) => ids.reduce((ms, id) => ms + setMs(id), 0)

  const raising = heightParameterOf(survey, toolbox)
  const light = Object.keys(survey.during ?? {})
  const stages = stagesSetBy(survey, toolbox).map(({ id }) => id)
  const toMove = sum([
    ...Object.keys(listedSites(survey)[0]?.set ?? {}),
    ...stages,
    ...light,
    ...light,
  ])
  const given = plan.channels.map((channel) => givenBy(channel, survey, toolbox))

  return (before: Index | undefined, after: Index): number => {
    const [was = {}, now = {}] = [before && given[before.channel], given[after.channel]]
    const changed = Object.keys({ ...was, ...now }).filter((id) => was[id] !== now[id])
    const isRaised = raising && (!before || heightOf(plan, before) !== heightOf(plan, after))
    return (
      sum(isRaised ? [...changed, raising] : changed) + (before?.site === after.site ? 0 : toMove)
    )
  }
}

/** What it has lately taken to set a parameter, or else its time to settle. */
function setTimer({ toolbox, store }: Lab): (id: string) => number {
  const known = new Map<string, number>()

  function learn(id: string): number {
    const { instrument, driver } = toolbox.parameter(id)
    const durations = earlierCalls(store, `${instrument}.set`)
      .filter(({ moves }) => moves.some(({ parameter }) => parameter === id))
      .map((call) => durationOf(call) / call.moves.length)
    return medianOf(durations.slice(0, CALLS_TIMED)) ?? driver.settleMs ?? 0
  }

  return (id) => {
    const ms = known.get(id) ?? learn(id)
    known.set(id, ms)
    return ms
  }
}

function durationOf({ startedAt, endedAt }: Call): number {
  return Number(endedAt) - Number(startedAt)
}
