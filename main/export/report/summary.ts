/** What the run was for, and how it came out. */

import { displayAmount, displayUnit } from '../../../common/frames/units.ts'
import { isJsonObject, type Json, valueAt } from '../../../common/json.ts'
import { resultWithUnits, summaryOf, warningOf } from '../../../common/presentation.ts'
import { countedWithCommas } from '../../../common/text/counted.ts'
import { damageLines } from '../../../common/text/damage-lines.ts'
import { historyOf } from '../../store/history.ts'
import type { Run } from '../../store/records.ts'
import { FRAME_LIST_FILE } from '../file-names.ts'
import { type Content, markup } from '../formats/markup.ts'
import type { Snapshot } from '../snapshot.ts'
import { facts, inWords, moment } from './wording.ts'

export function heading(snapshot: Snapshot): Content {
  const { run, store, at } = snapshot
  const { name, sample } = store.experiment ?? {}
  const about = {
    Experiment: name,
    Sample: run.presentation.sample ?? sample ?? undefined,
    Status: run.ending ?? run.status,
    Started: `${moment(run.createdAt)} UTC`,
    Ended: run.status === 'completed' ? `${moment(run.updatedAt)} UTC` : undefined,
    Exported: `${moment(at)} UTC`,
    Units: unitsOf(snapshot) || undefined,
  }

  return markup`<header>
<p class="muted">Fiducial · run ${run.id} · ${run.workflow}${originOf(run, snapshot)}</p>
<h1>${run.title}</h1>
${snapshot.isSimulated && simulatedBanner()}
${run.status !== 'completed' && unfinishedBanner(run.status)}
${snapshot.damaged.size > 0 && damageBanner(snapshot)}
${facts(about)}
</header>`
}

function damageBanner({ damaged }: Snapshot) {
  const lines = damageLines([...damaged.values()]).map((line) => markup`<br>${line}`)
  const frames = countedWithCommas(damaged.size, 'frame')
  const text = `${frames} could not be read. ${FRAME_LIST_FILE} marks each.`
  return markup`<p class="banner bad"><b>Incomplete.</b> ${text}${lines}</p>`
}

function simulatedBanner() {
  return markup`<p class="banner simulated"><b>Simulated.</b> This run's lab has a simulated instrument.
What came from it is no measurement of a real sample.</p>`
}

function unfinishedBanner(status: string) {
  return markup`<p class="banner attention"><b>Unfinished.</b> This run's status was “${status}” when it was exported.
These are its data up to then.</p>`
}

export function* goal({ run, store }: Snapshot): Generator<Content> {
  const opening =
    run.policy.ledBy === 'model' ? historyOf(store, run.id).opening()?.body.text : undefined
  if (opening) yield markup`<blockquote>${opening}</blockquote>`

  const input = without(run.input, (value) => value === opening || isEmpty(value))
  if (input !== null) yield facts(input)
}

export function* result({ run }: Snapshot): Generator<Content> {
  if (run.error) yield markup`<p class="banner bad">${run.error}</p>`
  if (run.ending === 'warning')
    yield markup`<p class="banner attention">${warningOf(run.result)}</p>`

  const reply =
    run.policy.ledBy === 'model' && isJsonObject(run.result) ? run.result.reply : undefined
  if (typeof reply === 'string') {
    yield markup`<p class="muted">The model's last reply:</p><blockquote>${reply}</blockquote>`
  }

  const summary = summaryOf(run, displayAmount)
  if (summary) yield markup`<h3>${summary}</h3>`

  // A flow's tasks have a section of their own.
  const shown = resultWithUnits(run, displayAmount)
  const tasks = run.presentation.shownAs === 'flow' ? valueAt(shown, 'tasks') : undefined
  const rest = without(shown, (value) => value === (reply ?? tasks))
  if (rest !== null) yield facts(rest)
  if (run.result === null) yield markup`<p class="muted">The run has no result.</p>`
}

export function* notes(snapshot: Snapshot): Generator<Content> {
  for (const { at, run, text } of snapshot.rows(snapshot.store.remarks)) {
    yield markup`<p class="muted">${moment(at)} UTC, on run ${run}</p><blockquote>${text}</blockquote>`
  }
}

/** The runs that this one started, and those that it branched from. */
export function* otherRuns(snapshot: Snapshot): Generator<Content> {
  for (const run of snapshot.runs) {
    if (run.id === snapshot.run.id) continue

    yield markup`<h3>Run ${run.id}: ${run.title}</h3>
<p class="muted">${run.workflow}${originOf(run, snapshot)} · ${run.ending ?? run.status}</p>
<p class="text">${run.error ?? (run.result !== null && inWords(resultWithUnits(run, displayAmount)))}</p>`
  }
}

/** An input gives a position as a bare number: "µm for scope.x, scope.y". */
function unitsOf({ units }: Snapshot): string {
  const byUnit = Map.groupBy(units.keys(), (name) => displayUnit(units.get(name) ?? ''))
  byUnit.delete('')
  return [...byUnit].map(([unit, names]) => `${unit} for ${names.join(', ')}`).join('; ')
}

function originOf({ parent, branchedFrom }: Run, { store }: Snapshot): string {
  if (parent !== null) return ` · started by run ${parent}`
  if (branchedFrom === null) return ''

  const { run, name } = store.checkpoints.get(branchedFrom)
  return ` · a branch of run ${run}, from checkpoint ${name ? `“${name}”` : branchedFrom}`
}

/** Null if nothing is left. */
function without(value: Json, isLeftOut: (member: Json | undefined) => boolean): Json {
  if (!isJsonObject(value)) return value

  const kept = Object.entries(value).filter(([, member]) => !isLeftOut(member))
  return kept.length > 0 ? Object.fromEntries(kept) : null
}

function isEmpty(value: Json | undefined): boolean {
  return typeof value === 'object' && Object.keys(value ?? {}).length === 0
}
