import { z } from 'zod'
import { form } from '../../../../common/form-hints.ts'

const MOST_CHARACTERS = 30_000

/** All that draws nothing, moves the cursor or reorders text, but tab and line feed. */
const UNSEEN = /[^\P{Cc}\t\n]|[\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u

/** Code that reads on any screen as it will run. */
export const SourceText = z
  .string()
  .max(MOST_CHARACTERS)
  .overwrite((text) => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n'))
  .superRefine((text, context) => {
    const message = text.trim() === '' ? 'is empty' : unseenIn(text)
    if (message) context.addIssue({ code: 'custom', message })
  })
  .meta(form({ multiline: true }))

function unseenIn(text: string): string | undefined {
  const found = UNSEEN.exec(text)
  if (!found) return undefined

  const line = text.slice(0, found.index).split('\n').length
  const point = found[0].codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')
  return `line ${line} has the invisible character U+${point}. Remove it, or write it as an escape`
}
