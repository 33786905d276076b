import { z } from 'zod'

const DEVICE = /^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[\d¹²³]) *(\.|$)/i

/** Windows' rules hold everywhere, so that a workspace can be copied to any machine. */
const UNPORTABLE = /[<>:"|?*\p{Cc}\p{Cf}]|[. ]$/u

/** The folders on the way, then the last name. Either slash separates them. */
export function namesIn(path: string): string[] {
  return path.split(/[\\/]/).filter((name) => name !== '' && name !== '.')
}

function problemWith(path: string): string | undefined {
  const names = namesIn(path)
  if (/^([\\/]|~([\\/]|$)|[a-z]:)/i.test(path) || names.includes('..')) {
    return 'must stay inside the workspace: give a relative path, without ".."'
  }
  if (names.some((name) => DEVICE.test(name))) return 'is the name of a device on Windows'
  if (names.some((name) => UNPORTABLE.test(name))) {
    return 'may not hold < > : " | ? * or an invisible character, nor end in a dot or a space'
  }
  return undefined
}

export const FolderPath = z
  .string()
  .max(240)
  .superRefine((path, context) => {
    const message = problemWith(path)
    if (message) context.addIssue({ code: 'custom', message })
  })

export const FilePath = FolderPath.refine((path) => namesIn(path).length > 0, 'names no file')
