import type { Point } from '../../../common/frames/frame.ts'
import type { Values } from '../../store/records.ts'
import { CallFailed } from '../../tasks/calls.ts'
import { summariser } from '../summariser.ts'
import { ensure, findAgain, refocus, type Trouble } from './align.ts'
import { channelAt, heightOf, type Index, type Plan, searchHeightOf } from './plan.ts'
import { heightParameterOf, raised, type Spot, stagesSetBy, valuesAt } from './settings.ts'
import { type Focusing, frameChannelOf, isPlain, type Site } from './survey-input.ts'
import type { Labels, SiteMemory, SurveyRun, Visit } from './visit-log.ts'

/** What is to be done at a site before the stage leaves it. */
export interface Errand {
  readonly plan: Plan
  readonly site: Site
  readonly labels: Labels
  readonly exposures: readonly Index[]
  /** It has been tracked and focused already in this round. */
  readonly isAligned: boolean
}

/**
 * Sets, tracks, focuses and acquires at one site. Only a call that the instrument tried and failed
 * is put down to the site. A refusal would meet every site, so it ends the run, as Stop does.
 */
export async function visit(run: SurveyRun, errand: Errand, memory: SiteMemory): Promise<Visit> {
  const visitor = new Visitor(run, errand, memory)
  try {
    await visitor.carryOut()
  } catch (error) {
    if (!(error instanceof CallFailed && error.call.status === 'failed')) throw error
    visitor.troubles.push(error.message)
  }

  await run.putBack()
  return visitor.report()
}

class Visitor {
  readonly troubles: Trouble[] = []

  readonly #run: SurveyRun
  readonly #errand: Errand
  readonly #summariser: ReturnType<typeof summariser>
  readonly #frames: number[] = []
  #memory: SiteMemory
  /** Why the focus is only an estimate. */
  #doubt: Trouble | undefined
  #centre: Point
  /** The frames by which the camera lags. */
  #lag = 0
  /** The frame of the lead channel that is nearest to the focus. */
  #keyFrame: number | undefined

  constructor(run: SurveyRun, errand: Errand, memory: SiteMemory) {
    this.#run = run
    this.#errand = errand
    this.#memory = memory
    this.#summariser = summariser(run, frameChannelOf(run.input))
    this.#centre = { x: errand.site.x + memory.drift.x, y: errand.site.y + memory.drift.y }
  }

  async carryOut(): Promise<void> {
    const { track, focus } = this.#run.input
    const { reference } = this.#memory
    if (isPlain(this.#run.input)) await this.#setOneByOne()

    if (!this.#errand.isAligned) {
      if (track && reference !== null) await this.#inLeadChannel(() => this.#track(reference))
      if (focus && this.#goesOn) await this.#inLeadChannel(() => this.#focus(focus))
    }
    if (!this.#goesOn) return

    for (const index of this.#errand.exposures) await this.#expose(index)
    if (this.#doubt) this.troubles.push(this.#doubt)
  }

  async report(): Promise<Visit> {
    const key = this.#keyFrame
    return {
      memory: this.#memory,
      frames: this.#frames,
      image: key === undefined ? null : { frame: key, ...(await this.#summariser.summaryOf(key)) },
      mark: [...this.troubles, ...this.#whatIsMissing()].join(' ') || null,
    }
  }

  /** A tile of bare background has nothing to align by, and still belongs in the picture. */
  get #goesOn(): boolean {
    return this.troubles.length === 0 || this.#run.input.area !== undefined
  }

  get #spot(): Spot {
    return { site: this.#errand.site, centre: this.#centre, focus: this.#memory.focus }
  }

  /** The site's own values, with its last focus in place of the one that was given. */
  async #setOneByOne(): Promise<void> {
    const { focus } = this.#run.input
    const last = this.#memory.focus
    const lastFocus = focus && last !== null ? { [focus.parameter]: last } : {}

    for (const [id, value] of Object.entries({ ...this.#errand.site.set, ...lastFocus })) {
      await ensure(this.#run, id, value)
    }
  }

  #valuesAt(channel: number, height: number): Values {
    if (isPlain(this.#run.input)) return {}
    return valuesAt(this.#run, this.#spot, channelAt(this.#errand.plan, channel), height)
  }

  /** What a search moves is only set beforehand. The rest is kept in force throughout. */
  async #inLeadChannel(search: () => Promise<void>): Promise<void> {
    const run = this.#run
    const { plan } = this.#errand
    if (isPlain(run.input)) return search()

    const values = this.#valuesAt(plan.lead, searchHeightOf(plan))
    const moved = [
      run.input.focus?.parameter,
      ...stagesSetBy(run.input, run.lab).map(({ id }) => id),
    ]
    const kept = Object.entries(values).filter(([id]) => !moved.includes(id))

    await run.ensure(values)
    await run.under(Object.fromEntries(kept), search)
  }

  async #track(reference: number): Promise<void> {
    const { site } = this.#errand
    const found = await findAgain(this.#run, site, this.#centre, reference)
    if (typeof found === 'string') this.troubles.push(found)
    else this.#centre = found

    const drift = { x: this.#centre.x - site.x, y: this.#centre.y - site.y }
    this.#memory = { ...this.#memory, drift }
  }

  /** The lead channel is sharpest at its own offset from the site's focus. */
  async #focus(focus: Focusing): Promise<void> {
    const { input, lab } = this.#run
    const { plan, site } = this.#errand
    const isRaised = heightParameterOf(input, lab) === focus.parameter
    const offset = isRaised ? channelAt(plan, plan.lead).offset : 0

    const known = this.#memory.focus ?? site.set?.[focus.parameter]
    const last = known === undefined ? known : raised(known, offset)
    const follow = this.#memory.reference !== null
    const found = await refocus(this.#run, focus, { centre: this.#centre, last, follow })
    if (typeof found === 'string') return void this.troubles.push(found)

    this.#centre = found.centre
    this.#doubt = found.doubt
    this.#lag = found.lag
    this.#memory = { ...this.#memory, focus: raised(found.value, -offset) }
  }

  async #expose(index: Index): Promise<void> {
    const run = this.#run
    const { imager, field, track } = run.input
    const { plan } = this.#errand
    const { onlyPlane = plan.middle } = channelAt(plan, index.channel)
    const isKey = index.channel === plan.lead && index.plane === onlyPlane
    const aimed = { ...field, ...this.#centre }

    const { id } = await run.under(
      this.#valuesAt(index.channel, heightOf(plan, index)),
      async () => {
        // A camera that lags still holds the last frames of the search.
        for (; this.#lag > 0; this.#lag--) await run.acquire(imager, aimed, {}, { role: 'aid' })

        const { labels, ...tags } = this.#tagsOf(index)
        const onFrame = isKey ? this.#summariser.onFrame : undefined
        return run.acquire(imager, aimed, labels, { ...tags, onFrame })
      },
    )

    this.#frames.push(id)
    if (!isKey) return

    this.#keyFrame = id
    const isReference = track && this.troubles.length === 0 && this.#memory.reference === null
    if (isReference) this.#memory = { ...this.#memory, reference: id }
  }

  #tagsOf({ round, site, channel, plane }: Index) {
    const { channels, stack } = this.#run.input
    const { plan, labels } = this.#errand
    return {
      labels: { ...labels, ...(channels && { channel: channelAt(plan, channel).name }) },
      index: { round, site, ...(channels && { channel }), ...(stack && { plane }) },
    }
  }

  #whatIsMissing(): string[] {
    const [taken, planned] = [this.#frames.length, this.#errand.exposures.length]
    return taken < planned && planned > 1 ? [`It has ${taken} of its ${planned} images.`] : []
  }
}
