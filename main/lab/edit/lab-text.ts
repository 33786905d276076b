import { createHash } from 'node:crypto'
import * as fs from 'node:fs'
import { dirname } from 'node:path'
import { InputError, messageOf } from '../../../common/errors.ts'
import { whenFreeSync } from '../../../common/when-free.ts'
import { readText } from '../../../common/yaml/read-text.ts'
import { canonical, MAX_LAB_FILE_BYTES } from '../locations.ts'

export const CHANGED_MEANWHILE =
  'The lab file was changed elsewhere since this form was opened, so nothing was written. ' +
  'Go back to see it as it is now.'

/** A lab file to the byte, with any BOM, or null if there is none. */
export async function readLabText(file: string): Promise<string | null> {
  if (!fs.existsSync(file)) return null

  await readText(file, MAX_LAB_FILE_BYTES) // Refuses what isn't UTF-8, which a write would mangle.
  return textOf(file)
}

export function revisionOf(file: string, text: string | null): string {
  return createHash('sha256')
    .update(JSON.stringify([file, text]))
    .digest('hex')
}

/**
 * Puts `text` in place of `expected` all at once, through any link and with the same permissions.
 * Null is no file. False, with nothing written, if the file holds anything else by now.
 */
export function replaceLabText(file: string, expected: string | null, text: string | null) {
  const target = canonical(file)
  const draft = `${target}.draft`

  try {
    if (text !== null) writeDraft(draft, target, text)
    if (textOf(target) !== expected) return false

    if (text === null) fs.rmSync(target)
    else whenFreeSync(() => fs.renameSync(draft, target))
    return true
  } catch (error) {
    throw new InputError(`${file} can't be written: ${messageOf(error)}.`)
  } finally {
    fs.rmSync(draft, { force: true })
  }
}

function writeDraft(draft: string, target: string, text: string): void {
  const mode = fs.statSync(target, { throwIfNoEntry: false })?.mode
  // A rename would get past a file that its owner has made read-only.
  if (mode !== undefined) fs.accessSync(target, fs.constants.W_OK)

  fs.mkdirSync(dirname(target), { recursive: true })
  fs.writeFileSync(draft, text, { mode, flush: true })
  if (mode !== undefined) fs.chmodSync(draft, mode)
}

function textOf(file: string): string | null {
  return fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : null
}
