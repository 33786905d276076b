import type { Point } from '../../../common/frames/frame.ts'
import type { FrameTags } from '../../store/frame-table.ts'
import { CallFailed } from '../../tasks/calls.ts'
import { summariser } from '../summariser.ts'
import { ensure, findAgain, refocus, type Trouble } from './align.ts'
import type { Site } from './survey-input.ts'
import type { SiteMemory, SurveyRun, Visit } from './visit-log.ts'

/**
 * Sets, tracks, focuses and acquires at one site. Only a call that the instrument tried and failed
 * is put down to the site. A refusal would meet every site, so it ends the run, as Stop does.
 */
export async function visit(
  run: SurveyRun,
  site: Site,
  { labels, index }: Required<Pick<FrameTags, 'labels' | 'index'>>,
  remembered: SiteMemory,
): Promise<Visit> {
  const { imager, field, track, focus, area, channel } = run.input
  const troubles: Trouble[] = []
  let memory = remembered
  let doubt: Trouble | undefined
  let lag = 0
  let centre: Point = { x: site.x + memory.drift.x, y: site.y + memory.drift.y }

  // A tile of bare background has nothing to align by, and still belongs in the picture.
  const goesOn = () => troubles.length === 0 || area !== undefined
  const ended = (image: Visit['image']) => ({ memory, image, mark: troubles.join(' ') || null })

  try {
    await setUp(run, site, memory)

    const { reference } = memory
    if (track && reference !== null) {
      const found = await findAgain(run, site, centre, reference)
      if (typeof found === 'string') troubles.push(found)
      else centre = found
      memory = { ...memory, drift: { x: centre.x - site.x, y: centre.y - site.y } }
    }

    if (focus && goesOn()) {
      const last = memory.focus ?? site.set?.[focus.parameter]
      const found = await refocus(run, focus, { centre, last, follow: reference !== null })
      if (typeof found === 'string') troubles.push(found)
      else {
        centre = found.centre
        doubt = found.doubt
        lag = found.lag
        memory = { ...memory, focus: found.value }
      }
    }
    if (!goesOn()) return ended(null)

    // A camera that lags still holds the last frames of the search.
    const aimed = { ...field, ...centre }
    for (let stale = 0; stale < lag; stale++) await run.acquire(imager, aimed, {}, { role: 'aid' })

    const { onFrame, summaryOf } = summariser(run, channel)
    const { id } = await run.acquire(imager, aimed, labels, { index, onFrame })
    if (track && troubles.length === 0) memory = { ...memory, reference: reference ?? id }
    if (doubt) troubles.push(doubt)

    return ended({ frame: id, ...(await summaryOf(id)) })
  } catch (error) {
    if (!(error instanceof CallFailed && error.call.status === 'failed')) throw error
    troubles.push(error.message)
    return ended(null)
  }
}

/** The site's own values, with its last focus in place of the one that was given. */
async function setUp(run: SurveyRun, site: Site, memory: SiteMemory): Promise<void> {
  const { focus } = run.input
  const lastFocus = focus && memory.focus !== null ? { [focus.parameter]: memory.focus } : {}

  for (const [id, value] of Object.entries({ ...site.set, ...lastFocus })) {
    await ensure(run, id, value)
  }
}
