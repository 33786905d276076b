import { z } from 'zod'
import { describeCall } from '../executor/describe-call.ts'
import { defineWorkflow, done } from './workflow.ts'

/** One tool call by the operator, as a run, so that it is recorded and resumed like any other. */
export const operatorCall = defineWorkflow({
  name: 'call',
  description: 'One tool call by the operator.',
  version: 1,
  input: z.strictObject({ tool: z.string(), input: z.json() }),
  state: z.null(),
  title: ({ tool, input }) => describeCall(tool, input),
  start: () => null,

  async step(_state, run) {
    const { result } = await run.call(run.input.tool, run.input.input, { askedBy: 'operator' })
    return done(result)
  },
})
