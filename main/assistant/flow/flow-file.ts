/** What a flow's file may say. */
import { z } from 'zod'
import { JsonSchema } from '../../../common/json-schema.ts'
import { BoardKeys } from '../team/board-keys.ts'
import { Condition } from './conditions.ts'

/** As a route's target. */
export const END = 'end'

const MOST_TASKS = 100
const MOST_LOOPS = 1000

const Name = z
  .string()
  .regex(/^\p{L}[\p{L}\p{M}\p{N}_-]*$/u, 'A name begins with a letter, and has no spaces or dots')

const Names = z.preprocess((one) => (typeof one === 'string' ? [one] : one), z.array(z.string()))

const Text = z.string().refine((text) => text.trim() !== '', 'This is empty')

const Agent = z.strictObject({
  role: z.string().optional(),
  model: z.string().optional(),
  temperature: z.number().min(0).optional(),
  tools: Names.optional(),
  skills: Names.optional(),
  maxRounds: z.int().positive().optional(),
  remote: z.string().optional(),
})

const Route = z.strictObject({
  when: Condition.optional(),
  to: z.string(),
  max: z.int().positive().max(MOST_LOOPS).optional(),
  afterMax: z.string().optional(),
})

const Task = z.strictObject({
  name: Name,
  agent: z.string().optional(),
  discussion: z.array(z.string()).min(2, 'A discussion takes at least two agents').optional(),
  workflow: z.string().optional(),
  gate: Text.optional(),
  prompt: Text.optional(),
  input: z.json().optional(),
  output: JsonSchema.optional(),
  rounds: z.int().positive().max(20).optional(),
  retries: z.int().nonnegative().max(10).optional(),
  dependsOn: Names.default([]),
  routes: z.array(Route).default([]),
})

export const FlowFile = z.strictObject({
  agents: z.record(Name, Agent).default({}),
  blackboard: BoardKeys.default({}),
  mode: z.enum(['linear', 'parallel', 'loop']).default('linear'),
  until: Condition.optional(),
  maxLoops: z.int().positive().max(MOST_LOOPS).optional(),
  tasks: z
    .array(Task)
    .min(1, 'A flow needs at least one task')
    .max(MOST_TASKS, `A flow may have ${MOST_TASKS} tasks at most`),
})

/** Once it has been read, a task of a linear or looping flow depends on the one before it. */
export type Flow = z.infer<typeof FlowFile>
export type Agent = z.infer<typeof Agent>
export type Route = z.infer<typeof Route>
export type Task = z.infer<typeof Task>

/** The key that makes each kind of task, and the keys that go with it. */
export const TASK_KINDS = {
  agent: ['prompt', 'output', 'retries'],
  discussion: ['prompt', 'output', 'retries', 'rounds'],
  workflow: ['input', 'retries'],
  gate: [],
} as const
