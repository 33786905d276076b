/** The run that holds an outside agent's calls: one run a connection, one step a request. */
import { z } from 'zod'
import { InputError } from '../../../common/errors.ts'
import type { Json } from '../../../common/json.ts'
import { NotSent } from '../../executor/call-request.ts'
import { rootOf } from '../../store/lineage.ts'
import type { Question } from '../../store/records.ts'
import type { Store } from '../../store/store.ts'
import { dropPendingWork, UNFINISHED, windDown } from '../../tasks/run-rows.ts'
import { defineWorkflow, done } from '../../tasks/workflow.ts'

export const BY_AGENT = { askedBy: 'agent' } as const

const AgentRequest = z.object({
  kind: z.enum(['tool', 'workflow']),
  name: z.string(),
  input: z.custom<Json>(),
})

export type AgentRequest = z.infer<typeof AgentRequest>

/**
 * It is in no catalogue, so nothing can resume it from the database or branch from it: a step is
 * entered only by the PendingRequest whose agent is still waiting for the reply.
 */
export const agentRun = defineWorkflow({
  name: 'outside-agent',
  description: "An outside agent's calls.",
  policy: { ledBy: 'outside-agent', approval: 'each-call', lease: 'call' },
  version: 1,
  input: z.strictObject({ client: z.string() }),
  state: AgentRequest.nullable(),
  title: ({ client }) => `${client} (outside agent)`,
  start: () => null,

  async step(request, run) {
    if (request?.kind === 'tool') await run.attempt(request.name, request.input, BY_AGENT)
    if (request?.kind === 'workflow') {
      await run.child(request.name, request.input).catch((error: unknown) => {
        if (!(error instanceof InputError)) throw error
        run.decline(request.name, request.input, new NotSent('refused', error.message), BY_AGENT)
      })
    }
    return done(null)
  },
})

/** Leaves nothing in the run or below it that could be approved, resumed or sent. */
export function dropRequests(store: Store, run: number): void {
  const condition = 'parent = ? AND status IN (SELECT value FROM json_each(?))'
  const unfinished = store.runs.where(condition, run, JSON.stringify(UNFINISHED))

  for (const { id } of unfinished) windDown(store, id, 'cancelled')
  dropPendingWork(store, run)
}

/** The open questions of a run and of those below it. */
export function questionsIn(store: Store, run: number): Question[] {
  return store.questions.open().filter((question) => rootOf(store, question.run).id === run)
}
