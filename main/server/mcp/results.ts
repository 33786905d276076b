import { z } from 'zod'
import { messageOf } from '../../../common/errors.ts'
import type { Preview } from '../../../common/frames/preview.ts'
import type { AgentReply } from '../../assistant/outside-agents/reply.ts'
import { jsonSchemaOf } from '../../executor/parse-input.ts'
import type { CallToolResult, ContentBlock } from './sdk.ts'

/** Keeps a result well under the 10 MB at which clients drop a stdio connection. */
const MOST_PICTURES = 4

const Result = z.object({
  outcome: z.enum(['succeeded', 'refused', 'denied', 'skipped', 'failed', 'stopped', 'in-doubt']),
  run: z.number().nullable(),
  result: z.unknown().describe('What the tool or workflow returned'),
  reason: z.string().nullable(),
  frames: z.array(z.number()),
  editedInput: z.unknown().optional().describe('What the operator had sent instead'),
})

export const RESULT_SCHEMA = { ...jsonSchemaOf(Result), type: 'object' } as const

export async function resultOf(
  reply: AgentReply,
  picture: (frame: number) => Promise<Preview>,
): Promise<CallToolResult> {
  const shown = reply.frames.slice(-MOST_PICTURES)
  const pictures = await Promise.all(shown.map((frame) => blocksOf(frame, picture(frame))))
  return withContent(reply, pictures.flat())
}

/** `problems` is what Stop could not reach or do. */
export function resultOfStop(problems: readonly string[]): CallToolResult {
  const outcome = problems.length === 0 ? 'succeeded' : 'failed'
  const reason = problems.join(' ') || null
  return withContent({ outcome, run: null, result: null, reason, frames: [] }, [])
}

function withContent(reply: AgentReply, pictures: readonly ContentBlock[]): CallToolResult {
  return {
    isError: reply.outcome !== 'succeeded',
    structuredContent: reply,
    content: [{ type: 'text', text: JSON.stringify(reply) }, ...pictures],
  }
}

/** An agent that lost the outcome over a picture might ask for the exposure again. */
async function blocksOf(frame: number, drawing: Promise<Preview>): Promise<ContentBlock[]> {
  try {
    const { bytes, mediaType, caption } = await drawing
    return [
      { type: 'text', text: `Frame ${frame}. ${caption}` },
      { type: 'image', mimeType: mediaType, data: Buffer.from(bytes).toString('base64') },
    ]
  } catch (error) {
    return [{ type: 'text', text: `Frame ${frame} can't be shown: ${messageOf(error)}` }]
  }
}
