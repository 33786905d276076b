import type { Point } from '../../../common/frames/frame.ts'
import type { Values } from '../../store/records.ts'
import { CallFailed } from '../../tasks/calls.ts'
import { summariser } from '../summariser.ts'
import { ensure, findAgain, refocus, type Trouble } from './align.ts'
import { isStillLocked, lock, release } from './hold.ts'
import { channelAt, heightOf, type Index, type Plan, searchHeightOf } from './plan.ts'
import { heightParameterOf, raised, type Spot, stagesSetBy, valuesAt } from './settings.ts'
import {
  type Focusing,
  frameChannelOf,
  type Holding,
  holdingOf,
  isPlain,
  type Site,
} from './survey-input.ts'
import type { Labels, SiteMemory, SurveyRun, Visit } from './visit-log.ts'

/** What is to be done at a site before the stage leaves it. */
export interface Errand {
  readonly plan: Plan
  readonly site: Site
  readonly labels: Labels
  readonly exposures: readonly Index[]
  /** Whether to track it and how to focus, unless that has been done in this round. */
  readonly align: { readonly track?: boolean; readonly focus?: Focusing }
  /** Why its given focus may be wrong. */
  readonly doubt?: Trouble
  /** The focus of the site before it, from which a lock begins for want of its own. */
  readonly focusBefore?: number | null
}

/**
 * Sets, tracks, focuses and acquires at one site. Only a call that the instrument tried and failed
 * is put down to the site. A refusal would meet every site, so it ends the run, as Stop does.
 */
export async function visit(run: SurveyRun, errand: Errand, memory: SiteMemory): Promise<Visit> {
  const visitor = new Visitor(run, errand, memory)

  // The run may have found it on, or the operator may have left it so.
  await run.putBack()
  try {
    await visitor.carryOut()
  } catch (error) {
    if (!(error instanceof CallFailed && error.call.status === 'failed')) throw error
    visitor.troubles.push(error.message)
  }

  await run.putBack()
  await visitor.release()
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
  /** What the hardware autofocus is doing, or has done. */
  #lock: 'none' | 'engaged' | 'released' | 'failed' = 'none'
  /** The frames by which the camera lags. */
  #lag = 0
  /** The frame of the lead channel that is nearest to the focus. */
  #keyFrame: number | undefined

  constructor(run: SurveyRun, errand: Errand, memory: SiteMemory) {
    this.#run = run
    this.#errand = errand
    this.#memory = memory
    this.#doubt = errand.doubt
    this.#summariser = summariser(run, frameChannelOf(run.input))
    this.#centre = { x: errand.site.x + memory.drift.x, y: errand.site.y + memory.drift.y }
  }

  async carryOut(): Promise<void> {
    const { track, focus } = this.#errand.align
    const hold = holdingOf(this.#run.input)
    const { reference } = this.#memory
    if (isPlain(this.#run.input)) await this.#setOneByOne()

    if (hold) await this.#engage(hold)
    if (track && reference !== null) await this.#inLeadChannel(() => this.#track(reference))
    if (focus && this.#goesOn) await this.#inLeadChannel(() => this.#focus(focus))
    if (!this.#goesOn) return

    for (const index of this.#errand.exposures) {
      await this.#expose(index)
      if (hold && this.#lock === 'engaged' && !this.#doubt) await this.#checkLock(hold)
    }
    if (this.#doubt) this.troubles.push(this.#doubt)
  }

  async release(): Promise<void> {
    const hold = holdingOf(this.#run.input)
    if (!hold || this.#lock !== 'engaged') return

    await release(this.#run, hold)
    this.#lock = 'released'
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
    const { site, focusBefore = null } = this.#errand
    const hold = holdingOf(this.#run.input)
    const borrowed = hold && site.set?.[hold.parameter] === undefined ? focusBefore : null
    return { site, centre: this.#centre, focus: this.#memory.focus ?? borrowed }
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

    const run = this.#run
    const values = valuesAt(run, this.#spot, channelAt(this.#errand.plan, channel), height)
    const hold = holdingOf(run.input)
    if (!hold) return values

    // Where the lock has put the focus counts for more than the site's own.
    const { [hold.parameter]: _given, ...others } = values
    const isRaised = hold.parameter === heightParameterOf(run.input, run.lab)
    const isLeft = this.#lock === 'engaged' || (this.#lock === 'released' && !isRaised)
    return {
      ...(isLeft ? others : values),
      [hold.switch]: this.#lock === 'engaged' ? hold.on : hold.off,
    }
  }

  /** It stays engaged, unless it would undo the planes and offsets. Without a lock, the site is still taken. */
  async #engage(hold: Holding): Promise<void> {
    const run = this.#run
    await release(run, hold)
    await run.ensure(
      this.#valuesAt(this.#errand.exposures[0]?.channel ?? 0, this.#errand.plan.centre),
    )

    this.#lock = 'engaged'
    const found = await lock(run, hold)
    if (typeof found === 'string' || heightParameterOf(run.input, run.lab)) await this.release()

    if (typeof found === 'number') this.#memory = { ...this.#memory, focus: found }
    else [this.#doubt, this.#lock] = [found, 'failed']
  }

  async #checkLock(hold: Holding): Promise<void> {
    if (await isStillLocked(this.#run, hold)) return

    const which = this.#errand.exposures.length > 1 ? ` by its image ${this.#frames.length}` : ''
    this.#doubt = `The focus lock was lost${which}.`
  }

  /** What a search moves is only set beforehand. The rest is kept in force throughout. */
  async #inLeadChannel(search: () => Promise<void>): Promise<void> {
    const run = this.#run
    const { plan } = this.#errand
    if (isPlain(run.input)) return search()

    const values = this.#valuesAt(plan.lead, searchHeightOf(plan))
    const moved = [
      this.#errand.align.focus?.parameter,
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
