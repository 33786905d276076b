/** The input and the result of `NAME.ask`. */
import { randomUUID } from 'node:crypto'
import { z } from 'zod'
import { imageIn, isFile, MOST_IMAGES, pictureParts, textPart } from '../../common/a2a/parts.ts'
import { messageOf } from '../../common/errors.ts'
import { form } from '../../common/form-hints.ts'
import { renderPreview } from '../../common/frames/preview.ts'
import { readImage } from '../../common/frames/read-image.ts'
import type { JsonObject } from '../../common/json.ts'
import { type Hide, startOf } from '../../common/secrets.ts'
import type { ToolOperation } from '../contract.ts'
import type { RemoteTask } from './remote-task.ts'
import { Message, type Part, TaskState } from './sdk.ts'

const MAX_TEXT_CHARACTERS = 200_000

const FAILURES: Partial<Record<TaskState, string>> = {
  [TaskState.TASK_STATE_CANCELED]: 'The remote task was cancelled.',
  [TaskState.TASK_STATE_REJECTED]: 'The remote agent declined the task.',
}

const FrameId = z
  .int()
  .positive()
  .meta(form({ names: 'frame' }))

export const Question = z.strictObject({
  message: z
    .string()
    .min(1)
    .max(MAX_TEXT_CHARACTERS)
    .describe('All that it needs to know. It sees nothing else of this lab')
    .meta(form({ multiline: true })),
  frames: z.array(FrameId).max(MOST_IMAGES).optional().describe('Frames to send as pictures'),
  context: z.string().optional().describe('From an earlier result, to continue that conversation'),
  task: z.string().optional().describe('From an earlier result that asked for more, to answer it'),
})

export type Question = z.infer<typeof Question>

export async function messageFor(question: Question, { load }: ToolOperation): Promise<Message> {
  const parts = [textPart(question.message)]
  for (const frame of question.frames ?? []) {
    parts.push(...pictureParts(await renderPreview(await load(frame)), frame))
  }

  const ids = { messageId: randomUUID(), contextId: question.context, taskId: question.task }
  return { ...Message.fromJSON({ ...ids, role: 'ROLE_USER' }), parts }
}

/** Throws unless the task has completed, or has asked for more. */
export async function resultOf(task: RemoteTask, operation: ToolOperation, hide: Hide) {
  const reply = startOf(hide(task.words), MAX_TEXT_CHARACTERS)
  const isAsking = task.state === TaskState.TASK_STATE_INPUT_REQUIRED
  if (!isAsking && task.state !== TaskState.TASK_STATE_COMPLETED) {
    const said = reply && ` It says: ${JSON.stringify(startOf(reply, 2000))}`
    throw new Error(`${FAILURES[task.state] ?? 'The remote task failed.'}${said}`)
  }

  const { frames, leftOut } = await keepImages(task.parts.filter(isFile), operation)
  const result: JsonObject = {
    reply,
    ...(task.context && { context: task.context }),
    ...(isAsking && { task: task.id }),
    ...(frames.length > 0 && { frames }),
    ...(leftOut.length > 0 && { leftOut: leftOut.map(hide) }),
  }
  return result
}

/** The work has been done, so a file that can't be kept doesn't fail the call. */
async function keepImages(files: readonly Part[], { keep }: ToolOperation) {
  const frames: number[] = []
  const leftOut = files.length > MOST_IMAGES ? [`The files after the first ${MOST_IMAGES}.`] : []

  for (const file of files.slice(0, MOST_IMAGES)) {
    try {
      frames.push(await keep((await readImage(await imageIn(file))).frame))
    } catch (error) {
      leftOut.push(messageOf(error))
    }
  }
  return { frames, leftOut }
}
