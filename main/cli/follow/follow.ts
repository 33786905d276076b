import { messageOf } from '../../../common/errors.ts'
import type { Api, EngineEvent } from '../../server/contract.ts'
import type { Message } from '../../store/message-records.ts'
import type { Call, Question, Run, RunStatus } from '../../store/records.ts'
import { type Line, tell, toned } from '../output.ts'
import { interruption } from '../signals.ts'
import { stopAndTell } from '../stopping.ts'
import { callLine, messageLines } from '../text/history.ts'
import { type AnswerFlags, flagAnswers } from './flag-answers.ts'
import { Questioner } from './questioner.ts'
import { RunTree } from './run-tree.ts'

/** How often to look whether a console that could answer is still there. */
const RECOUNT_MS = 500

const LIVE: readonly RunStatus[] = ['queued', 'running', 'waiting', 'paused']

export interface FollowFlags extends AnswerFlags {
  /** Stays only until the run has all the approval that this command can give it. */
  readonly queue?: boolean
}

export interface Ending {
  readonly run: Run
  /** Those still open, of the run and its children. */
  readonly questions: readonly Question[]
  readonly lastCall: Call | undefined
  readonly stoppedChild: Run | undefined
}

/** Begins a run, and stays with it until it ends or needs someone who isn't there. */
export async function follow(
  api: Api,
  begin: () => Promise<Run>,
  flags: FollowFlags,
): Promise<Ending> {
  const { seq, calls } = await api.overview()
  const answers = flagAnswers(flags, { at: Date.now(), seq, calls })

  const interrupted = interruption()
  const tree = new RunTree(await begin())
  const questioner = new Questioner(api, tree, answers)
  const over = new AbortController()
  let stopping: Promise<void> | undefined
  void interrupted.then(() => {
    if (!over.signal.aborted) stopping = stopAndTell(api).then(() => giveUpIfRunning(api, tree))
  })

  try {
    tree.apply(await api.overview())
    const mayLeave = flags.queue === true && !staysToAnswer(tree.root, flags)
    const isLeft = () => mayLeave && (tree.questions.length === 0 || questioner.isStuck)
    await watch(api, seq, tree, questioner, isLeft, over.signal)
  } catch (error) {
    const isUnderWay = tree.root.status === 'queued' || tree.root.status === 'running'
    tree.root = {
      ...tree.root,
      status: isUnderWay ? 'interrupted' : tree.root.status,
      error: `Contact with the engine was lost (${messageOf(error)}).`,
    }
  } finally {
    over.abort()
    questioner.close()
    await stopping
  }

  const { root: run, questions, lastCall, stoppedChild } = tree
  return { run, questions, lastCall, stoppedChild }
}

/** A flow or a chat asks as it goes, and `--approve` answers only while its command is there. */
function staysToAnswer(run: Run, { approve = 'ask' }: AnswerFlags) {
  if (approve === 'ask' || run.policy.approval === 'up-front') return false

  tell(`Run ${run.id} asks for approval as it goes, so this command stays to answer.`, 'dim')
  return true
}

/** A run outlasts Stop if its end can't be recorded, as on a full disk. Ctrl-C must still get out. */
async function giveUpIfRunning(api: Api, tree: RunTree): Promise<void> {
  const { runs } = await api.overview().catch(() => ({ runs: [] }))
  if (!runs.some(({ id, status }) => id === tree.root.id && status === 'running')) return

  tree.root = { ...tree.root, status: 'interrupted', error: 'Its end has not been recorded.' }
}

async function watch(
  api: Api,
  after: number,
  tree: RunTree,
  questioner: Questioner,
  isLeft: () => boolean,
  signal: AbortSignal,
): Promise<void> {
  let news = Promise.withResolvers<unknown>()
  let failure: unknown
  const wake = (error?: unknown) => {
    failure ??= error
    news.resolve(undefined)
  }

  feed(api, after, tree, wake, signal).catch(wake)
  const recount = setInterval(wake, RECOUNT_MS)
  let hasToldOfConsole = false

  try {
    while (true) {
      await news.promise
      news = Promise.withResolvers()

      if (!LIVE.includes(tree.root.status) || isLeft()) return
      if (failure) throw failure

      questioner.attend(wake)
      const needsConsole = () => tree.isHeld || (tree.isAsking && questioner.isStuck)
      if (!needsConsole()) continue

      const isAlone = (await api.consoles()) === 0
      if (isAlone && !(await isUpToDate(api, tree))) continue
      if (isAlone && needsConsole()) return
      if (!hasToldOfConsole)
        tell(`${whyWaiting(tree)}Waiting for the operator at the console.`, 'dim')
      hasToldOfConsole = true
    }
  } finally {
    clearInterval(recount)
  }
}

function whyWaiting({ root, isHeld, queueHold }: RunTree): string {
  if (!isHeld) return ''
  return root.status === 'paused' ? 'The run is paused. ' : `The queue is held. ${queueHold} `
}

/** A reload pauses a monitor for a moment, and the news of its resuming may still be on the way. */
async function isUpToDate(api: Api, { root }: RunTree): Promise<boolean> {
  if (root.status !== 'paused') return true

  const { runs } = await api.overview()
  return runs.some(({ id, status }) => id === root.id && status === 'paused')
}

async function feed(
  api: Api,
  after: number,
  tree: RunTree,
  changed: () => void,
  signal: AbortSignal,
): Promise<never> {
  for await (const event of await api.events({ after, attends: true }, { signal })) {
    if (event.kind === 'changes') tree.apply(event)
    if (event.kind === 'queue') tree.queueHold = event.text
    showProgress(event, tree)
    changed()
  }

  throw new Error('it closed')
}

/** Tells what a run does as it goes: each call as it ends, and what a model says on the way. */
function showProgress(event: EngineEvent, tree: RunTree): void {
  const isOfRun = event.kind === 'delay' || event.kind === 'pausing'
  if (isOfRun && event.text && tree.includes(event.run)) tell(event.text, 'yellow')
  if (event.kind === 'interlock' && event.problem) tell(event.problem, 'red')
  if (event.kind === 'unsafe' && event.text) tell(event.text, 'red')
  if (event.kind !== 'changes') return

  const rows = [...event.calls, ...event.messages].filter((row) => tree.includes(row.run))
  for (const row of rows.toSorted((a, b) => a.seq - b.seq)) {
    for (const line of linesOf(row, tree)) tell(line)
  }
}

function linesOf(row: Call | Message, { root }: RunTree): Line[] {
  if ('tool' in row) return row.endedAt === null ? [] : [callLine(row)]
  if (row.body.role === 'notice' && row.body.forOperator) {
    return [[toned(row.body.flow || row.body.isRoutine ? 'dim' : 'yellow', row.body.text)]]
  }
  if (row.body.role !== 'assistant') return []

  const warnings = (row.body.warnings ?? []).map((warning) => [toned('yellow', warning)])
  // A reply with no requests ends a chat, and is printed as its result. Not so these children's.
  const isAside = root.policy.background
  return row.body.requests.length > 0 || isAside
    ? [...warnings, ...messageLines(row.body)]
    : warnings
}
