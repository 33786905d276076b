import { z } from 'zod'
import type { Json } from '../../common/json.ts'
import { describeCall } from '../executor/describe-call.ts'
import { BY_OPERATOR } from '../store/run-policy.ts'
import type { Declaration } from './declaration.ts'

/** One tool call by the operator, as a run, so that it is recorded and resumed like any other. */
export const operatorCall: Declaration<{ tool: string; input: Json }, null> = {
  name: 'call',
  description: 'One tool call by the operator.',
  policy: BY_OPERATOR,
  version: 1,
  input: z.strictObject({ tool: z.string(), input: z.json() }),
  state: z.null(),
  title: ({ tool, input }) => describeCall(tool, input),
  start: () => null,
}
