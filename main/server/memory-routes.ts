import { implement } from '@orpc/server'
import type { Knowledge } from '../assistant/knowledge/knowledge.ts'
import { memoryContract } from './memory-contract.ts'

const api = implement(memoryContract)

/** Long enough to find that nothing has changed. */
const STATUS_WAIT_MS = 500

export function memoryRoutes({ memory, library }: Knowledge) {
  return {
    list: api.list.handler(({ input }) => memory.list(input.query, input.count)),
    edit: api.edit.handler(({ input }) => memory.edit(input.id, input.text)),
    restore: api.restore.handler(({ input }) => memory.restore(input.id)),
    delete: api.delete.handler(({ input }) => memory.delete(input.id)),
    adopt: api.adopt.handler(({ input }) => memory.adopt(input.namespace)),
    documents: api.documents.handler(() => library?.status(STATUS_WAIT_MS) ?? null),
  }
}
