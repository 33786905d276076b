/** One page that stands alone: it has no script, and asks for nothing from outside itself. */
import { join } from 'node:path'
import { REPORT_FILE } from '../file-names.ts'
import { type Content, Markup, markup, sourceOf } from '../formats/markup.ts'
import type { Snapshot } from '../snapshot.ts'
import { writeText } from '../text-file.ts'
import { blackboard } from './blackboard.ts'
import { decisions } from './decisions.ts'
import { files } from './files.ts'
import { pictures } from './pictures.ts'
import { plots } from './plots.ts'
import { sites } from './sites.ts'
import { spectra } from './spectra.ts'
import { STYLE } from './style.ts'
import { goal, heading, notes, otherRuns, result } from './summary.ts'
import { tasks } from './tasks.ts'

/** Gives its content piece by piece. One that gives nothing is left out, with its title. */
type Section = (snapshot: Snapshot) => Iterable<Content> | AsyncIterable<Content>

const SECTIONS: Readonly<Record<string, Section>> = {
  Goal: goal,
  Result: result,
  Tasks: tasks,
  Notes: notes,
  Blackboard: blackboard,
  'Over time': sites,
  Plots: plots,
  Spectra: spectra,
  Frames: pictures,
  'Related runs': otherRuns,
  Decisions: decisions,
  Files: files,
}

const POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"

export function writeReport(snapshot: Snapshot, folder: string): Promise<void> {
  return writeText(join(folder, REPORT_FILE), page(snapshot))
}

async function* page(snapshot: Snapshot): AsyncGenerator<string> {
  const { id, title } = snapshot.run
  yield sourceOf(markup`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Run ${id}${snapshot.isSimulated && ' (simulated)'}: ${title}</title>
<style>${new Markup(STYLE)}</style>
<main>${heading(snapshot)}`)

  for (const [title, section] of Object.entries(SECTIONS)) yield* titled(title, section(snapshot))
  yield '\n</main>\n</html>\n'
}

async function* titled(title: string, pieces: ReturnType<Section>): AsyncGenerator<string> {
  let hasBegun = false
  for await (const piece of pieces) {
    if (!hasBegun) yield sourceOf(markup`\n<section aria-label="${title}"><h2>${title}</h2>`)
    hasBegun = true
    yield `\n${sourceOf(piece)}`
  }
  if (hasBegun) yield '</section>'
}
