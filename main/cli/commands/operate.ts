/** The commands that start, resume or end a run. */

import type { Json, JsonObject } from '../../../common/json.ts'
import { readText } from '../../../common/yaml/read-text.ts'
import { parseTypedInput, type Recipient } from '../../../common/yaml/typed-input.ts'
import { resolvePath } from '../../lab/locations.ts'
import type { Api } from '../../server/contract.ts'
import { MAX_REQUEST_BYTES } from '../../server/limits.ts'
import type { Run } from '../../store/records.ts'
import { type CommonOptions, withEngine } from '../connection.ts'
import { EXIT, exitCodeOfStatus, noteUnsafe } from '../exit-codes.ts'
import { type FollowFlags, follow } from '../follow/follow.ts'
import { print, printJson, tell } from '../output.ts'
import { unlessInterrupted, untilReady } from '../progress.ts'
import { reportOf } from '../run-report.ts'
import { destinationOf, type ExportFlags, untilSaved } from '../saving.ts'
import { adviceLines, heldLine } from '../text/advice.ts'
import { endingLines } from '../text/runs.ts'

type Options = CommonOptions & FollowFlags & { readonly input?: string; readonly from?: number }

export async function call(tool: string, options: Options): Promise<number> {
  const inputFor = await readInput(options.input)
  return operate(options, [tool, inputFor()], async (api) => {
    const input = inputFor({ name: tool, lab: await api.lab() })
    return api.call({ tool, input, folder: process.cwd() })
  })
}

export async function run(workflow: string, options: Options & ExportFlags): Promise<number> {
  const saveTo = destinationOf(options)
  const inputFor = await readInput(options.input)
  return operate(options, inputFor(), async (api) => {
    const input = inputFor({ name: workflow, lab: await api.lab() })
    return api.start({ workflow, input, queue: options.queue, saveTo, folder: process.cwd() })
  })
}

export function resume(id: number | undefined, options: Options): Promise<number> {
  return operate(options, null, (api) => api.resume({ run: id, from: options.from }))
}

export function cancel(id: number, options: CommonOptions): Promise<void> {
  return withEngine(options, 'read', async (api) => {
    const run = await api.cancel({ run: id })

    if (options.json) printJson(reportOf(run))
    else print(endingLines(run))
  })
}

export function amend(id: number, change: JsonObject, options: CommonOptions): Promise<void> {
  return withEngine(options, 'read', async (api) => {
    const { body } = await api.amend({ run: id, change })
    const text = body.role === 'notice' ? body.text : ''

    if (options.json) printJson({ run: id, text })
    else print([`${text} It counts from that site's next visit.`])
  })
}

export function withdraw(id: number, options: CommonOptions): Promise<void> {
  return withEngine(options, 'read', async (api) => {
    const grant = await api.withdraw({ grant: id })

    if (options.json) printJson(grant)
    else print([`Grant ${id} is withdrawn. Run ${grant.run} will ask again.`])
  })
}

/** `request` shows which instruments it needs. */
function operate(
  options: Options,
  request: Json,
  begin: (api: Api) => Promise<Run>,
): Promise<number> {
  return withEngine(options, 'act', async (api) => {
    await unlessInterrupted(untilReady(api, request))
    const { run, questions, lastCall, stoppedChild } = await follow(api, () => begin(api), options)
    const outcome = run.policy.ledBy === 'operator' ? (lastCall?.status ?? null) : undefined
    const unsafe = await api.unsafe().catch(() => [])
    noteUnsafe(unsafe)

    if (!options.json) print(endingLines(run))
    const saved = outcome === undefined ? await untilSaved(api, run) : undefined
    if (options.json) printJson({ ...reportOf(run), outcome, questions, unsafe, export: saved })
    else if (saved && !saved.problem) print([`Saved to ${saved.folder}`])
    if (saved?.problem) tell(saved.problem, 'red')

    const isLinedUp = ['queued', 'running'].includes(run.status) && questions.length === 0
    if (isLinedUp) return leaveInQueue(api)

    for (const line of adviceLines(stoppedChild ?? run, questions, options)) tell(line)
    const code = exitCodeOfStatus(run.status)
    return saved?.problem && code === EXIT.completed ? EXIT.failed : code
  })
}

/** Whoever lines a run up and walks away must hear if it isn't going to begin. */
async function leaveInQueue(api: Api): Promise<number> {
  const { first, heldBecause } = await api.queue.state()
  if (!first || !heldBecause) return EXIT.completed

  tell(heldLine(heldBecause, first), 'yellow')
  return EXIT.waiting
}

/** The value of `--input`: JSON or YAML text, or `@file`. Only the lab can tell which are texts. */
export async function readInput(argument = '{}'): Promise<(recipient?: Recipient) => JsonObject> {
  const file = argument.startsWith('@') ? resolvePath(argument.slice(1)) : undefined
  const text = file ? await readText(file, MAX_REQUEST_BYTES) : argument
  return (recipient) => parseTypedInput(text, file ?? '--input', recipient)
}
