import { z } from 'zod'
import { defineTool, MINUTE_MS, type Tool } from '../../../executor/tool.ts'
import { QueryText } from '../search/settings.ts'
import { type DocumentSources, searchDocuments } from './documents.ts'

/** None if the lab has no documents. */
export function documentTools(sources: DocumentSources): Tool[] {
  return sources.library || sources.retrievers.length > 0 ? [searchTool(sources)] : []
}

function searchTool(sources: DocumentSources): Tool {
  return defineTool({
    name: 'documents.search',
    description:
      "Searches this lab's manuals. When you use a passage, cite its file and page as its " +
      '`cite` gives them. If none answers the question, say so.',
    effect: 'read',
    instruments: [],
    input: z.strictObject({ query: QueryText, limit: z.int().min(1).max(20).default(5) }),

    plan: async (input) => ({
      sent: input,
      summary: `Search the documents for “${input.query}”`,
      moves: [],
      timeoutMs: 2 * MINUTE_MS,
      async run({ signal }) {
        const { hits, warnings } = await searchDocuments(sources, input, signal)
        return { hits, ...(warnings.length > 0 && { warnings }) }
      },
    }),
  })
}
