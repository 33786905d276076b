import { z } from 'zod'
import type { JsonObject } from '../../../common/json.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import { type Flow, FlowFile } from './flow-file.ts'

const Planning = z.object({
  phase: z.literal('planning'),
  drafts: z.int(),
  /** The last draft, and why it was refused. */
  refused: z.object({ text: z.string(), problem: z.string() }).nullable(),
})

const Fixed = z.object({
  flow: FlowFile,
  /** As it was written. */
  text: z.string(),
  /** Where its relative paths begin. */
  folder: z.string(),
})

const Proposed = Fixed.extend({ phase: z.literal('proposed') })

const Running = Fixed.extend({
  phase: z.literal('running'),
  /** The tasks that are still to be done, in the file's order. */
  pending: z.array(z.string()),
  /** The latest of each task. */
  outputs: z.record(z.string(), z.json()),
  /** The task whose output is the flow's, so far. */
  last: z.string().nullable(),
  /** In a parallel flow, the tasks that each task's route has ruled out. */
  ruledOut: z.record(z.string(), z.array(z.string())),
  /** How often each route has led back. */
  returns: z.record(z.string(), z.int()),
  /** From 1. */
  loop: z.int(),
  /** A route has led to `end`. */
  hasEnded: z.boolean(),
})

export const FlowState = z.discriminatedUnion('phase', [Planning, Proposed, Running])

export type Planning = z.infer<typeof Planning>
export type Proposed = z.infer<typeof Proposed>
export type Running = Omit<z.infer<typeof Running>, 'outputs'> & { outputs: JsonObject }
export type FlowState = Planning | Proposed | Running

export function begin({ flow, text, folder }: z.infer<typeof Fixed>): Running {
  const nothingYet = { outputs: {}, last: null, ruledOut: {}, returns: {}, hasEnded: false }
  return { phase: 'running', flow, text, folder, pending: namesIn(flow), loop: 1, ...nothingYet }
}

export function namesIn({ tasks }: Flow): string[] {
  return tasks.map(({ name }) => name)
}

/** What placeholders and tests can name. */
export function valuesOf({ outputs }: Running, run: RunContext): JsonObject {
  return { ...outputs, input: run.input.input }
}
