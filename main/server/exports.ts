/** Exports that a console asks for, and their way to a browser on another computer. */
import { randomUUID } from 'node:crypto'
import { createReadStream, existsSync } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { hostname } from 'node:os'
import { basename, dirname, extname, join, relative, sep } from 'node:path'
import { Hono } from 'hono'
import type { Destination, ExportFormat } from '../../common/export-formats.ts'
import { type Export, exportByHand, exportRun, formatFor } from '../export/export-run.ts'
import { RECORD_FILE, unusedPath } from '../export/file-names.ts'
import { resolvePath } from '../lab/locations.ts'
import type { Store } from '../store/store.ts'
import { refuse } from './refusal.ts'

/** A folder on the engine's computer, which may not be the browser's. */
export type ExportPlace = {
  readonly computer: string
  readonly folder: string
  /** The one that suits the run. */
  readonly format: ExportFormat
  /** Where a relative folder lies. */
  readonly within: string
}

type Made = Omit<Export, 'report'> & { readonly report: string | null }

/** `download` is the address of the folder as a zip file, for as long as the engine runs. */
export type ServedExport = Made & { readonly download: string }

/** By a name that can't be guessed, so that no request ever names a path to be read. */
const served = new Map<string, Made>()

/** A folder beside the database that isn't there yet. */
export function suggestPlace(store: Store, run: number | undefined): ExportPlace {
  const database = store.file
  const wanted = join(
    exportsBeside(database),
    `${basename(database, extname(database))}-${nameOf(run)}`,
  )

  const format = run ? formatFor(store, run) : 'frames'
  return {
    computer: hostname(),
    folder: unusedPath(wanted),
    format,
    within: exportsBeside(database),
  }
}

export async function serveExport(database: string, run: number | undefined, asked: Destination) {
  const { folder, ...how } = resolved(database, asked)
  const made = await (run
    ? exportRun(database, run, folder, how)
    : exportByHand(database, folder, how))
  const name = randomUUID()
  served.set(name, made)
  return { ...made, download: `/exports/${name}` } satisfies ServedExport
}

/** A folder that is relative lies among the exports beside the database. */
export function resolved(database: string, { folder, format }: Destination): Destination {
  return { folder: resolvePath(folder, exportsBeside(database)), format }
}

export function exportRoutes(): Hono {
  return new Hono().get('/:name', async (context) => {
    const made = served.get(context.req.param('name'))
    if (!made || !existsSync(join(made.folder, RECORD_FILE))) {
      return refuse(context, 404, 'This export is no longer there. Export the run again.')
    }

    const { makeZip } = await import('client-zip')
    return context.body(makeZip(filesOf(made)), 200, {
      'Content-Type': 'application/zip',
      'Content-Disposition': `attachment; filename="${nameOf(made.run)}.zip"`,
    })
  })
}

async function* filesOf({ folder, run }: Made) {
  for (const entry of await readdir(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue

    const path = join(entry.parentPath, entry.name)
    const name = [nameOf(run), ...relative(folder, path).split(sep)].join('/')
    yield { name, input: createReadStream(path) }
  }
}

function nameOf(run: number | undefined): string {
  return run ? `run-${run}` : 'by-hand'
}

function exportsBeside(database: string): string {
  return join(dirname(database), 'exports')
}
