import { homedir } from 'node:os'
import { basename, dirname, resolve } from 'node:path'
import { z } from 'zod'
import { form } from '../../../common/form-hints.ts'
import { valueAt } from '../../../common/json.ts'
import { readText } from '../../../common/yaml/read-text.ts'
import { THROUGH_CHILDREN } from '../../tasks/declaration.ts'
import type { RunContext } from '../../tasks/run-context.ts'
import { done, next, type StepResult } from '../../tasks/workflow.ts'
import { defineAssisted } from '../assisted-workflow.ts'
import { MessageText, titleOf } from '../conversation/message-text.ts'
import { holds } from './conditions.ts'
import { EXAMPLES, locateExample } from './examples.ts'
import { takePendingTasks } from './parallel.ts'
import { draft } from './planner.ts'
import { readFlow } from './read-flow.ts'
import { takeNextTask } from './sequential.ts'
import { begin, FlowState, namesIn, type Planning, type Running, valuesOf } from './state.ts'

const MAX_BYTES = 2 ** 18
const MOST_LOOPS = 5

const UNPLANNED: Planning = { phase: 'planning', drafts: 0, refused: null }

const FlowInput = z
  .strictObject({
    file: z.string().min(1).optional().describe('The path of a flow in YAML, or example:NAME'),
    goal: MessageText.refine((goal) => goal.trim() !== '', 'is empty')
      .optional()
      .describe('Instead of a file: what a model should write a flow for'),
    input: z.json().optional().describe('What {input} stands for in the flow'),
  })
  .refine(({ file, goal }) => !file !== !goal, 'give either a file or a goal')
  .meta(form({ either: ['file', 'goal'], examples: EXAMPLES }))

export const flow = defineAssisted<z.infer<typeof FlowInput>, FlowState>({
  name: 'flow',
  description: 'Runs the agents and workflows of a flow file, or of a flow planned for a goal.',
  policy: THROUGH_CHILDREN,
  version: 1,
  input: FlowInput,
  state: FlowState,
  title: ({ file, goal = '' }) => titleOf(`Flow: ${file ? basename(file) : goal}`),
  needsModel: ({ goal }) => goal !== undefined,
  presentation: () => ({ shownAs: 'flow' }),
  start: () => UNPLANNED,
  // A planner has none, or it could leave its agents words that the operator never read.
  blackboard: (state) => (state.phase === 'planning' ? undefined : state.flow.blackboard),

  async load({ file, input }, services, base) {
    if (!file) return UNPLANNED

    const path = locateExample(file) ?? resolve(base, file.replace(/^~(?=$|[\\/])/, homedir))
    const text = await readText(path, MAX_BYTES)
    const folder = dirname(path)
    return begin({ flow: await readFlow(text, path, { services, folder, input }), text, folder })
  },

  async step(state, run) {
    if (state.phase === 'planning') {
      const drafted = await draft(state, run.input.goal ?? '', run)
      return next(drafted, { label: drafted.phase === 'proposed' ? 'Planned' : 'Draft refused' })
    }
    if (state.phase === 'proposed') {
      await run.requireApproval('Run this flow, which a model wrote?', state.text, { isCode: true })
      return next(begin(state), { label: 'Approved' })
    }

    const take = state.flow.mode === 'parallel' ? takePendingTasks : takeNextTask
    return goOn(await take(state, run), run)
  },
})

function goOn(state: Running, run: RunContext): StepResult<Running> {
  const { flow, pending, loop, hasEnded } = state
  if (pending.length > 0) return next(state, { label: `Before ${pending[0]}` })
  if (flow.mode !== 'loop') return done(resultOf(state))

  const isMet = hasEnded || (flow.until !== undefined && holds(flow.until, valuesOf(state, run)))
  if (isMet || loop >= (flow.maxLoops ?? MOST_LOOPS)) {
    return done({ ...resultOf(state), outcome: isMet ? 'finished' : 'max-loops', loops: loop })
  }
  return next({ ...state, pending: namesIn(flow), loop: loop + 1 }, { label: `Loop ${loop + 1}` })
}

function resultOf({ outputs, last }: Running) {
  return { output: valueAt(outputs, last ?? '') ?? null, tasks: outputs }
}
