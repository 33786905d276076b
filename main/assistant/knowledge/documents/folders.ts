import { readdir, realpath, stat } from 'node:fs/promises'
import { basename, join } from 'node:path'

export type DocumentFile = {
  readonly path: string
  /** As it is cited: from its folder's own name down, with forward slashes. */
  readonly name: string
  readonly size: number
  /** Differs once the file, or who may read it, has changed. */
  readonly version: string
}

export type Unread = { readonly name: string; readonly path: string; readonly problem: string }

export type Survey = { readonly files: DocumentFile[]; readonly unread: Unread[] }

const MOST_FILES = 10_000

const READABLE = /\.(pdf|md|markdown|mdx|txt|text|rst)$/i
const OTHER_DOCUMENT = /\.(docx?|odt|rtf|pptx?|html?|epub|chm|djvu)$/i

/** What a model wrote in a workspace must not come back as a manual. */
const HIDDEN = /^(\.|~\$|node_modules$)|\.workspaces$/

/** Finds the documents in and below these folders. A link is followed, but nothing is seen twice. */
export async function surveyFolders(folders: readonly string[], signal: AbortSignal) {
  const survey: Survey = { files: [], unread: [] }
  const seen = new Set<string>()

  async function visit(path: string, name: string): Promise<void> {
    const stats = await stat(path)
    const isWanted = stats.isDirectory() || (stats.isFile() && READABLE.test(name))
    if (!isWanted && OTHER_DOCUMENT.test(name)) throw new Error('Save it as PDF or text.')

    const real = isWanted ? await realpath(path) : undefined
    if (!real || seen.has(real)) return
    seen.add(real)

    if (stats.isFile()) {
      const version = `${stats.size}/${stats.mtimeMs}/${stats.ctimeMs}`
      survey.files.push({ path, name, size: stats.size, version })
      return
    }

    for (const entry of (await readdir(path)).filter((each) => !HIDDEN.test(each)).sort()) {
      signal.throwIfAborted()
      if (survey.files.length >= MOST_FILES) {
        throw new Error(`The rest of it is past the limit of ${MOST_FILES} files.`)
      }
      await tryToVisit(join(path, entry), `${name}/${entry}`)
    }
  }

  function tryToVisit(path: string, name: string): Promise<void> {
    return visit(path, name).catch((error: NodeJS.ErrnoException) => {
      signal.throwIfAborted()
      const problem = error.code === 'ENOENT' ? `There is nothing at ${path}.` : error.message
      survey.unread.push({ name, path, problem })
    })
  }

  for (const folder of folders) await tryToVisit(folder, basename(folder))
  return survey
}
