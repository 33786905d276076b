import { mkdirSync, renameSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import { InputError, messageOf } from '../../common/errors.ts'
import { whenFreeSync } from '../../common/when-free.ts'

export const DATA_FOLDER_ADVICE =
  'Fiducial needs a data folder that it can write in, with some room. FIDUCIAL_HOME names another.'

/** Writes a file of the data folder, whole or not at all, for its user's eyes only. */
export function replaceFile(file: string, text: string): void {
  const draft = `${file}.${process.pid}.draft`

  try {
    mkdirSync(dirname(file), { recursive: true })
    writeFileSync(draft, text, { mode: 0o600, flush: true })
    whenFreeSync(() => renameSync(draft, file))
  } catch (error) {
    throw new InputError(`${file} can't be written: ${messageOf(error)}. ${DATA_FOLDER_ADVICE}`)
  }
}
