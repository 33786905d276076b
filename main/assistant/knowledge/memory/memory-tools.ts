import { z } from 'zod'
import { defineTool, MINUTE_MS, type Tool } from '../../../executor/tool.ts'
import type { Place } from '../../../store/table.ts'
import type { AskAside } from '../../effects/ask-aside.ts'
import { QueryText } from '../search/settings.ts'
import type { Memory } from './memory.ts'
import { NoteText } from './note-text.ts'

/** The lab's model, at the expense of the run at `place`. Undefined if there is none to ask. */
export type AsideFor = (place: Place, signal: AbortSignal) => AskAside | undefined

export function memoryTools(memory: Memory, asideFor: AsideFor): Tool[] {
  return [saveTool(memory, asideFor), searchTool(memory)]
}

function saveTool(memory: Memory, asideFor: AsideFor): Tool {
  return defineTool({
    name: 'memory.save',
    description: 'Saves a lasting fact about this lab as a note, for later experiments.',
    effect: 'act',
    isClerical: true,
    instruments: [],
    input: z.strictObject({ text: NoteText.describe('One fact, clear without this conversation') }),

    plan: async ({ text }) => ({
      sent: { text },
      summary: `Save the note “${text}”`,
      moves: [],
      timeoutMs: 2 * MINUTE_MS,
      run: ({ signal, place }) => memory.save(text, signal, asideFor(place, signal)),
    }),
  })
}

function searchTool(memory: Memory): Tool {
  return defineTool({
    name: 'memory.search',
    description: 'Searches the notes that were saved in this and earlier experiments.',
    effect: 'read',
    instruments: [],
    input: z.strictObject({ query: QueryText, limit: z.int().min(1).max(50).default(10) }),

    plan: async ({ query, limit }) => ({
      sent: { query, limit },
      summary: `Search the notes for “${query}”`,
      moves: [],
      timeoutMs: MINUTE_MS,
      async run({ signal }) {
        const { notes, warning } = await memory.search({ text: query, count: limit }, signal)
        const hits = notes.map(({ id, text, at }) => {
          return { id, text, savedAt: new Date(at).toISOString() }
        })
        return { hits, ...(warning && { warning }) }
      },
    }),
  })
}
