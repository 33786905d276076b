import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { LibraryStatus } from '../assistant/knowledge/documents/library.ts'
import type { Listing } from '../assistant/knowledge/memory/memory.ts'
import { NoteText } from '../assistant/knowledge/memory/note-text.ts'

const OneNote = z.object({ id: z.int().positive() })

/** The operator's care of the notes. Saving one is the tool `memory.save`. */
export const memoryContract = {
  /** The newest notes, or with a `query` the best. */
  list: oc
    .input(z.object({ query: z.string().max(10_000), count: z.int().min(1).max(5000) }))
    .output(type<Listing>()),

  edit: oc.input(OneNote.extend({ text: NoteText })).output(type<void>()),

  /** Makes a superseded note hold again. */
  restore: oc.input(OneNote).output(type<void>()),

  delete: oc.input(OneNote).output(type<void>()),

  /** Moves another namespace's notes into this lab's. */
  adopt: oc.input(z.object({ namespace: z.string() })).output(type<void>()),

  /** Looks for changed files first. Null if the lab has no folder of documents. */
  documents: oc.output(type<LibraryStatus | null>()),
}
