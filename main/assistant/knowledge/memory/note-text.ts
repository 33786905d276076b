import { z } from 'zod'
import { form } from '../../../../common/form-hints.ts'

const LONGEST_NOTE = 4000

export const NoteText = z
  .string()
  .trim()
  .refine((text) => text !== '', 'is empty')
  .max(LONGEST_NOTE, `a note has a limit of ${LONGEST_NOTE} characters`)
  .meta(form({ multiline: true }))
