/** What is done past the executor is recorded as an operator's call all the same. */
import type { JsonObject } from '../../common/json.ts'
import { freshFields, type RecordedLab } from './fresh-run.ts'
import type { Run } from './records.ts'
import { BY_OPERATOR } from './run-policy.ts'
import type { Store } from './store.ts'

type Request = { readonly tool: string; readonly input: JsonObject; readonly title: string }

/** Something of the operator's that sent no command, such as releasing an instrument. */
export function recordDeed(
  store: Store,
  lab: RecordedLab,
  { instruments, ...request }: Request & { readonly instruments: readonly string[] },
): void {
  const now = store.clock.now()
  const { id } = insertCallRun(store, lab, request, now)
  const result = { instruments }

  store.calls.append(
    { run: id, step: 0 },
    {
      ...callFields(request, instruments),
      status: 'succeeded',
      result,
      startedAt: now,
      endedAt: now,
    },
  )
  store.runs.update(id, { status: 'completed', result })
}

/** The run of one call, as the task manager would have made it. */
export function insertCallRun(store: Store, lab: RecordedLab, request: Request, now: number): Run {
  const { tool, input, title } = request
  const run = store.runs.insert({
    ...freshFields(lab, now),
    workflow: 'call',
    version: 1,
    policy: BY_OPERATOR,
    presentation: {},
    title,
    input: { tool, input },
    folder: lab.folder,
    parent: null,
    branchedFrom: null,
  })
  const blank = { label: null, progress: null, name: null, timeLeft: null, parameters: {} }
  store.checkpoints.append({ run: run.id, step: 0 }, { ...blank, state: null, version: 1 })
  return run
}

/** That call's row, but for its outcome. */
export function callFields({ tool, input, title }: Request, instruments: readonly string[]) {
  return {
    key: 'call:0',
    tool,
    effect: 'act',
    askedBy: 'operator',
    asked: input,
    sent: input,
    edited: false,
    summary: title,
    moves: [],
    instruments,
    authority: 'policy',
    needsResult: false,
    spoiled: false,
    reason: null,
    frames: [],
  } as const
}
